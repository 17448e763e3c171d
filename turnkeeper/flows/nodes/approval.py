"""Wait for a yes or a no from someone on the staff."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.inputs import Decided, Waking
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.nodes.parking import Expiring
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class Approval(Expiring):
    canvas = OnCanvas(
        icon="badge-check",
        purpose="Wait for a yes or a no",
        summary=("request", "say"),
        position=110,
    )
    edge_keys = ("approved", "rejected", "on_timeout")
    waits_for = "approval"

    type: Literal["approval"]
    request: Localized
    """What the approver is shown."""
    approved: Identifier
    rejected: Identifier

    def reads(self, flow: Flow) -> set[str]:
        return self.all_other_slots(flow)

    def wake(self, ledger: Ledger, event: Waking) -> bool:
        if isinstance(event, Decided):
            return ledger.leave("approved" if event.approved else "rejected")
        return super().wake(ledger, event)
