"""What an operator may have to put right."""

from datetime import datetime
from typing import Literal, Self

from turnkeeper.base.records import Record
from turnkeeper.flows.state import Effect
from turnkeeper.models.records import ToolCall

Remedy = Literal["retry", "resolve", "close"]
Kind = Literal["webhook", "tool", "turn"]

_KINDS: dict[str, Kind] = {"tool": "tool", "webhook": "webhook", "reminder": "webhook"}


class Incident(Record):
    """A turn that failed, or a call whose effect is missing or in doubt.

    The conversation has gone on without it.
    """

    conversation: str
    number: int
    """The call's, from which its idempotency key is made."""
    kind: Kind
    subject: str
    cause: str
    at: datetime
    flow_call: Effect | None = None
    model_call: ToolCall | None = None
    open: bool = True

    @classmethod
    def of_effect(cls, conversation: str, call: Effect, cause: str, at: datetime) -> Self:
        return cls(
            conversation=conversation,
            number=call.number,
            kind=_KINDS.get(call.kind, "turn"),
            subject=f"{call.place.flow.id}/{call.place.node}",
            cause=cause,
            at=at,
            flow_call=call,
        )

    @staticmethod
    def number_of_turn(revision: int) -> int:
        """Beyond those of calls."""
        return 100_000_000 + revision
