"""Tell another system."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.nodes.base import EffectNode, Keys
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.outside import Outside, Repetition
from turnkeeper.flows.slots.base import SlotValue
from turnkeeper.flows.webhook_targets import WebhookTarget

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class Webhook(EffectNode, WebhookTarget):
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
    next: Identifier

    def expressions(self) -> dict[Keys, str]:
        return {("body", key): source for key, source in (self.body or {}).items()}

    def reads(self, flow: Flow) -> set[str]:
        return self.all_other_slots(flow) if self.body is None else super().reads(flow)

    def takes_null(self, keys: Keys) -> bool:
        return True

    def arguments(self, ledger: Ledger) -> dict[str, SlotValue]:
        return self.data(ledger)

    def effect_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"type", "url", "url_env", "into"})

    def repetition(self, outside: Outside) -> Repetition:
        return "deduplicated"

    async def perform(self, outside: Outside) -> Returned:
        return await self.send(outside)
