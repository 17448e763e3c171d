"""Fill slots from a file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Identifier
from turnkeeper.flows.checks.slot_types import check_none_holds_a_file
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.nodes.base import EffectNode, Keys
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.outside import Outside, Repetition
from turnkeeper.flows.slots.base import SlotValue

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class Extract(EffectNode):
    canvas = OnCanvas(
        icon="file-search", purpose="Fill slots from a file", summary=("from",), position=90
    )
    origin = "extract"

    type: Literal["extract"]
    source: SlotName = Field(alias="from")
    """A file slot."""
    slots: tuple[SlotName, ...] = Field(min_length=1, max_length=50)
    """Those that are empty, and that the file gives, are filled. Their questions are skipped."""
    next: Identifier

    def expressions(self) -> dict[Keys, str]:
        return {("from",): self.source}

    def writes(self) -> dict[Keys, str]:
        return {("slots", name): name for name in self.slots}

    def check(self, flow: Flow, at: Location) -> Iterator[Finding]:
        if (source := flow.slots.get(self.source)) and source.type != "file":
            cause = f"Type error: this is a {source.type} slot."
            yield Finding((*at, "from"), cause, "Name a slot of the type file.")
        yield from check_none_holds_a_file(self.writes(), flow.slots, at)

    def takes_null(self, keys: Keys) -> bool:
        return self.on_error is not None

    def leaves_unset(self, edge: str) -> bool:
        return True

    def arguments(self, ledger: Ledger) -> dict[str, SlotValue]:
        return ledger.values_of([self.source])

    def results(self, ledger: Ledger, value: SlotValue) -> dict[str, SlotValue]:
        found = value if isinstance(value, dict) else {}
        empty = (name for name in self.slots if name not in ledger.slots)
        return {name: found[name] for name in empty if ledger.slot(name).accepts(found.get(name))}

    def effect_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"type", "slots"})

    def repetition(self, outside: Outside) -> Repetition:
        return "harmless"

    async def perform(self, outside: Outside) -> Returned:
        if not isinstance(file := outside.effect.arguments.get(self.source), dict):
            return Returned(status="failed", cause=f"{self.source} holds no file")
        return await outside.read_slots(str(file["id"]), self.slots)

    def fit_for_history(self, result: Returned) -> Returned:
        """Each value has been checked against its own slot."""
        return result
