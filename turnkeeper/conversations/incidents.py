"""What an operator may have to put right."""

from datetime import datetime
from typing import Literal, Self

from turnkeeper.base.records import Record
from turnkeeper.flows.state import Effect, may_act
from turnkeeper.models.records import ToolCall

Remedy = Literal["retry", "resolve", "close"]
Kind = Literal["webhook", "tool", "turn"]


class Incident(Record):
    """A turn that failed, or an effect or tool call that is missing or in doubt.

    The conversation has gone on without it.
    """

    conversation: str
    number: int
    """The effect's or the tool call's, from which its idempotency key is made."""
    kind: Kind
    subject: str
    cause: str
    at: datetime
    flow_call: Effect | None = None
    model_call: ToolCall | None = None
    open: bool = True

    @classmethod
    def of_effect(cls, conversation: str, effect: Effect, cause: str, at: datetime) -> Self:
        return cls(
            conversation=conversation,
            number=effect.number,
            kind=_kind_of(effect),
            subject=f"{effect.place.flow.id}/{effect.place.node}",
            cause=cause,
            at=at,
            flow_call=effect,
        )

    @staticmethod
    def number_of_turn(revision: int) -> int:
        """Beyond those of effects and tool calls."""
        return 100_000_000 + revision


def _kind_of(effect: Effect) -> Kind:
    if effect.kind in ("webhook", "reminder"):
        return "webhook"
    return "tool" if may_act(effect.kind) else "turn"
