"""Run a tool."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.actions.tool import ToolAction, ToolUndo
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.nodes.acting.effects import ActionNode
from turnkeeper.flows.nodes.canvas import OnCanvas

if TYPE_CHECKING:
    pass


class ToolNode(ActionNode, ToolAction):
    canvas = OnCanvas(
        icon="wrench",
        purpose="Run a tool",
        summary=("tool", "args", "into"),
        position=60,
        takes_stubs=True,
    )
    edge_keys = ("next", "on_error", "on_unknown")

    type: Literal["tool"]
    into: SlotName | None = None
    undo: ToolUndo | None = None
    next: Identifier
    on_unknown: Identifier | None = None
    """For a call that may or may not have had its effect. By default, `on_error`."""

    @property
    def gist(self) -> str:
        return f"tool: {self.tool}"

    def effect_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"type", "tool", "into"})
