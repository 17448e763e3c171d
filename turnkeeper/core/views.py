"""A conversation as clients see it, in responses and in events alike."""

from datetime import datetime
from typing import Literal, Self

from pydantic import JsonValue

from turnkeeper.core.base import Wire
from turnkeeper.core.conversation import Outcome
from turnkeeper.core.flows.definition import NodeRef
from turnkeeper.core.flows.slots import SlotValue
from turnkeeper.core.flows.state import Parked, WaitKind
from turnkeeper.core.messages import Message, Role, Status


class UsageView(Wire):
    input_tokens: int
    output_tokens: int


class FlowView(Wire):
    id: str
    version: int
    node: str

    @classmethod
    def of(cls, place: NodeRef | None) -> Self | None:
        if place is None:
            return None
        return cls(id=place.flow.id, version=place.flow.version, node=place.node)


class WaitingView(Wire):
    kind: WaitKind
    until: datetime | None

    @classmethod
    def of(cls, parked: Parked | None) -> Self | None:
        return cls(kind=parked.kind, until=parked.until) if parked else None


class MessageView(Wire):
    id: str
    role: Role
    """`system` marks the notice that a turn failed."""
    content: str
    turn: int
    step: int
    """Messages are ordered by turn, then step."""
    status: Status | Literal["streaming"]
    format: Literal["text", "markdown"]
    """Only what a model wrote is Markdown."""
    created_at: datetime | None = None
    error_code: str | None = None
    usage: UsageView | None = None
    """Null when the provider did not say."""
    flow: FlowView | None = None
    quick_replies: tuple[str, ...] = ()

    @classmethod
    def of(cls, message: Message) -> Self:
        by_model = message.role == "assistant" and not message.verbatim
        return cls(
            id=message.id,
            role=message.role,
            content=message.content,
            turn=message.turn,
            step=message.step,
            status=message.status,
            format="markdown" if by_model else "text",
            created_at=message.at,
            error_code=message.error_code,
            usage=UsageView(**message.usage.model_dump()) if message.usage else None,
            flow=FlowView.of(message.spoken_at),
            quick_replies=message.quick_replies,
        )


class SummaryView(Wire):
    content: str
    through_turn: int


class ConversationView(Wire):
    """The conversation."""

    id: str
    status: Literal["open", "closed"]
    outcome: Outcome | None
    title: str | None
    agent_id: str | None
    llm_instance_id: str | None
    locale: str | None
    timezone: str | None
    metadata: dict[str, JsonValue]
    created_at: datetime
    last_turn: int
    answered_turn: int
    """Below `lastTurn` while messages wait or are being answered."""
    messages: list[MessageView]
    slots: dict[str, SlotValue]
    flow: FlowView | None
    waiting: WaitingView | None
    """What the flow is parked on, when that is not the visitor."""
    summary: SummaryView | None
    """What the model reads in place of earlier turns. The transcript itself is never shortened."""
