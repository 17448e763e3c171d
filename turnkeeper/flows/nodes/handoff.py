"""Ask for a person, and wait until they hand the conversation back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.inputs import HandedBack, Waking
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.nodes.parking import Expiring
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


class Handoff(Expiring):
    canvas = OnCanvas(
        icon="headset", purpose="Ask for a person", summary=("say", "request"), position=120
    )
    edge_keys = ("next", "on_timeout")
    waits_for = "person"

    type: Literal["handoff"]
    request: Localized | None = None
    """What the person is shown."""
    next: Identifier
    """Taken when the person hands the conversation back."""

    def wake(self, ledger: Ledger, event: Waking) -> bool:
        if isinstance(event, HandedBack):
            return ledger.leave("next")
        return super().wake(ledger, event)
