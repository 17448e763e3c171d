"""Wait for a length of time, or until a moment."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from turnkeeper.base.records import Identifier
from turnkeeper.flows import expressions
from turnkeeper.flows.fields import Duration, Expression
from turnkeeper.flows.inputs import TimeUp, Waking
from turnkeeper.flows.nodes.base import Keys, NodeError
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.nodes.parking import Parking

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger

_LONGEST_WAIT = timedelta(days=3660)


class Wait(Parking):
    canvas = OnCanvas(
        icon="clock", purpose="Wait for a time", summary=("for", "until"), position=130
    )
    edge_keys = ("next", "on_error")
    waits_for = "timer"

    type: Literal["wait"]
    duration: Duration | None = Field(None, alias="for")
    until: Expression | None = None
    """An ISO date, or date and time, in the visitor's time zone unless it has an offset."""
    next: Identifier
    on_error: Identifier | None = None

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if bool(self.duration) == bool(self.until):
            raise ValueError("needs either for or until. Give it one of them")
        return self

    def expressions(self) -> dict[Keys, str]:
        return {("until",): self.until} if self.until else {}

    def deadline(self, ledger: Ledger) -> datetime:
        if not self.until:
            return ledger.now + timedelta(seconds=self.duration or 0)
        value = expressions.evaluate(self.until, ledger.slots)
        try:
            moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
            moment = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(ledger.state.timezone))
            # A moment that has passed still takes a second, so that a loop through it cannot spin.
            until = max(moment.astimezone(UTC), ledger.now + timedelta(seconds=1))
        except (TypeError, ValueError, OverflowError) as error:
            raise NodeError("'until' is not an ISO date or time") from error
        if until - ledger.now > _LONGEST_WAIT:
            raise NodeError("'until' is more than ten years away")
        return until

    def wake(self, ledger: Ledger, event: Waking) -> bool:
        return isinstance(event, TimeUp) and ledger.leave("next")
