"""Have the model write a message, or a value for a slot. The agent loop does the work."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Identifier
from turnkeeper.base.tool_names import ToolName
from turnkeeper.flows.checks.slot_types import check_none_holds_a_file
from turnkeeper.flows.checks.tool_names import check_tool_names
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.nodes.base import EffectNode
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger
    from turnkeeper.tools.interface import ToolSignature


class ModelStep(EffectNode):
    canvas = OnCanvas(
        icon="sparkles",
        purpose="Have the model write or decide",
        summary=("instruction", "into"),
        position=80,
    )
    origin = "node"

    type: Literal["model"]
    instruction: Localized
    into: SlotName | None = None
    """Store the answer here rather than send it."""
    tools: tuple[ToolName, ...] = Field((), max_length=128)
    mcp_servers: tuple[Identifier, ...] = Field((), max_length=20)
    sites: tuple[Identifier, ...] = Field((), max_length=50)
    persona: Identifier | None = None
    """In place of the agent's."""
    next: Identifier

    def reads(self, flow: Flow) -> set[str]:
        return self.all_other_slots(flow)

    def check(self, flow: Flow, at: Location) -> Iterator[Finding]:
        return check_none_holds_a_file(self.writes(), flow.slots, at)

    def check_links(
        self, id: str, flows: Mapping[str, Flow], tools: Mapping[str, ToolSignature], at: Location
    ) -> Iterator[Finding]:
        return check_tool_names(self.tools, tools, (*at, "tools"))

    def enter(self, ledger: Ledger) -> bool:
        ledger.request("think" if self.into else "speak")
        return False

    def effect_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"type", "instruction", "tools", "into"})
