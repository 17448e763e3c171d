"""Work out a slot's value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Identifier
from turnkeeper.flows import expressions
from turnkeeper.flows.fields import Expression, SlotName
from turnkeeper.flows.nodes.base import Fallible, Keys
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.slots.json_value import JsonSlot
from turnkeeper.flows.slots.number import NumberSlot

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class SetNode(Fallible):
    canvas = OnCanvas(
        icon="variable", purpose="Work out a slot", summary=("slot", "value"), position=50
    )

    type: Literal["set"]
    slot: SlotName
    value: Expression
    next: Identifier

    def expressions(self) -> dict[Keys, str]:
        return {("value",): self.value}

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.slot

    @property
    def gist(self) -> str:
        return f"set: {self.slot}"

    def check_value(self, flow: Flow, at: Location, value: Any) -> Iterator[Finding]:
        slot = flow.slots.get(self.slot)
        if value is None or slot is None or isinstance(slot, JsonSlot) or slot.expressions():
            return
        kinds = (int, float) if isinstance(slot, NumberSlot) else (type(slot.example()),)
        is_constant = not expressions.names_in(self.value)
        if type(value) not in kinds or (is_constant and not slot.accepts(value)):
            holder = f"the {slot.type} slot {self.slot!r}"
            cause = f"Type error: this gives a value that {holder} cannot hold."
            yield Finding(at, cause, "Change the value or the slot; int() and string() convert.")

    def enter(self, ledger: Ledger) -> bool:
        before = {self.slot: ledger.slots.get(self.slot)}
        value = expressions.evaluate_all({"value": self.value}, ledger.slots)["value"]
        ledger.store(self.slot, value, "node")
        return ledger.leave("next", before)
