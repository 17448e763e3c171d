"""Tell another system."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.actions.webhook import WebhookTarget, WebhookUndo
from turnkeeper.flows.fields import Keys, SlotName
from turnkeeper.flows.nodes.acting.effects import ActionNode
from turnkeeper.flows.nodes.canvas import OnCanvas

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow


class Webhook(ActionNode, WebhookTarget):
    canvas = OnCanvas(
        icon="webhook",
        purpose="Tell another system",
        summary=("url",),
        summary_fallback=("url_env",),
        position=70,
        takes_stubs=True,
    )

    type: Literal["webhook"]
    into: SlotName | None = None
    undo: WebhookUndo | None = None
    next: Identifier

    def reads(self, flow: Flow) -> set[str]:
        return self.all_other_slots(flow) if self.body is None else super().reads(flow)

    def takes_null(self, keys: Keys) -> bool:
        return True

    def effect_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"type", "url", "url_env", "into"})
