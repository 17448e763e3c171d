"""Wait for another system to resume the flow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.inputs import Resumed, Waking
from turnkeeper.flows.nodes.base import Keys
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.nodes.parking import Expiring

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


class Suspend(Expiring):
    canvas = OnCanvas(
        icon="pause", purpose="Wait for another system", summary=("say", "expects"), position=140
    )
    edge_keys = ("next", "on_timeout")
    waits_for = "suspension"

    type: Literal["suspend"]
    expects: tuple[SlotName, ...] = ()
    """Slots that the call to resume it must supply."""
    next: Identifier

    def writes(self) -> dict[Keys, str]:
        return {("expects", name): name for name in self.expects}

    def wake(self, ledger: Ledger, event: Waking) -> bool:
        if not isinstance(event, Resumed):
            return super().wake(ledger, event)
        declared = {name: v for name, v in event.values.items() if name in ledger.flow.slots}
        before = {name: ledger.slots.get(name) for name in declared}
        for name, value in declared.items():
            if ledger.can_hold(name, ledger.slot(name), value):
                ledger.store(name, value, "endpoint")
        return ledger.leave("next", before)
