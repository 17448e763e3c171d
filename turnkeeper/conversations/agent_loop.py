"""An answer that takes several steps: who has yet to speak, and the tool calls in between.

This is workflow code, like the flow machine. It holds numbers and names, never content.
"""

from datetime import datetime
from typing import Literal, Self

from turnkeeper.base.records import Record
from turnkeeper.flows.state import Parked

Verdict = Literal["run", "waiting", "rejected", "expired", "cancelled"]


class PendingCall(Record):
    number: int
    """From the counter that flows use, so it also names its approval and its idempotency key."""
    name: str
    verdict: Verdict = "run"


class AgentLoop(Record):
    agents: tuple[str, ...]
    """Those who have yet to finish, the one at work first. Empty in a direct chat."""
    since: tuple[int, int]
    """The turn and step of the first message."""
    rounds: int = 0
    """Of tool calls, by the agent at work."""
    asked_at: tuple[int, int] = (0, 0)
    """The turn and step of the message with `calls`. Their results take the next steps."""
    calls: tuple[PendingCall, ...] = ()
    until: datetime | None = None

    @property
    def awaited(self) -> tuple[int, ...]:
        return tuple(call.number for call in self.calls if call.verdict == "waiting")

    @property
    def parked(self) -> Parked | None:
        """No call runs until every approval is decided."""
        if not self.awaited:
            return None
        return Parked(number=self.calls[0].number, kind="approval", until=self.until)

    def decided(self, verdict: Verdict, only: int | None = None) -> Self:
        numbers = self.awaited if only is None else (only,)
        calls = (c.but(verdict=verdict) if c.number in numbers else c for c in self.calls)
        return self.but(calls=tuple(calls))
