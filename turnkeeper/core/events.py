"""The event vocabulary, and the events that tell of each transition."""

import json
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from turnkeeper.core.conversation import Transition
from turnkeeper.core.flows.state import FlowState
from turnkeeper.core.messages import Message, failure_among, reply_text
from turnkeeper.core.views import FlowView, MessageView, WaitingView

EventType = Literal[
    "conversation",
    "snapshot",
    "user-message",
    "team-start",
    "agent-invoked",
    "process-status",
    "agent-message",
    "reset",
    "slots",
    "flow-step",
    "waiting",
    "resumed",
    "team-done",
    "summary",
    "complete",
    "error",
    "title",
    "compacted",
    "closed",
    "close",
]


class Event(NamedTuple):
    type: EventType
    data: str
    """JSON, encoded once by the writer and passed along by every reader."""


def event(type: EventType, /, **payload: Any) -> Event:
    # ASCII, because some SSE readers also split lines at U+2028 and U+0085.
    return Event(type, json.dumps(payload, separators=(",", ":"), ensure_ascii=True))


@dataclass(frozen=True)
class Position:
    """How much a reader has seen. As text, it is the SSE `id`."""

    epoch: int
    """Changes whenever the stream was lost and begun again. 0 is no stream at all."""
    number: int
    revision: int
    """The last transition seen whole. A snapshot can put this ahead of the stream."""

    def __str__(self) -> str:
        return f"{self.epoch}-{self.number}-{self.revision}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        parts = text.split("-")
        if len(parts) == 3 and all(p.isascii() and p.isdigit() and len(p) < 19 for p in parts):
            return cls(*map(int, parts))
        return None


def user_message(message: Message) -> Event:
    return event("user-message", **MessageView.of(message).model_dump(mode="json"))


def opening(agent: str) -> list[Event]:
    return [event("team-start"), event("agent-invoked", agentName=agent)]


def status(agent: str, phase: str, description: str) -> Event:
    return event("process-status", phase=phase, description=description, agentName=agent)


def reset(message_id: str) -> Event:
    return event("reset", id=message_id)


def delta(agent: str, message_id: str, turn: int, text: str) -> Event:
    return event("agent-message", id=message_id, agent=agent, turn=turn, delta=text, isFinal=False)


def closed(transition: Transition) -> Event:
    return event("closed", outcome=transition.state.outcome)


def told(agent: str, answers: list[Message], *, streamed: int = 0) -> list[Event]:
    """The answers, given `streamed` characters of them already sent."""
    spoken = (answer for answer in answers if answer.role == "assistant")
    return [event for answer in spoken for event in _message(agent, answer, streamed)]


def _message(agent: str, answer: Message, streamed: int) -> list[Event]:
    rest = answer.content[streamed:]
    # The text travels in deltas only, so that adding them up is all a simple client has to do.
    details = MessageView.of(answer).model_dump(mode="json", exclude={"content"})
    final = event("agent-message", **details, agent=agent, delta="", isFinal=True)
    return [delta(agent, answer.id, answer.turn, rest), final] if rest else [final]


def flow_changes(before: FlowState, after: FlowState) -> list[Event]:
    place, waiting = FlowView.of(after.waiting_at), WaitingView.of(after.parked)
    changes = []
    if before.public_slots != after.public_slots:
        changes.append(event("slots", slots=after.public_slots))
    changes.append(event("flow-step", flow=place.model_dump() if place else None))
    if before.parked and before.parked != after.parked:
        changes.append(event("resumed", kind=before.parked.kind))
    if waiting and before.parked != after.parked:
        changes.append(event("waiting", **waiting.model_dump(mode="json")))
    return changes


def ending(transition: Transition, answers: list[Message]) -> list[Event]:
    """`answers` are those of the whole turn."""
    if failure := failure_among(answers):
        notice = answers[-1]
        return [
            event("error", **failure.model_dump(), id=notice.id, turn=notice.turn, step=notice.step)
        ]
    if not transition.ends_turn:
        return []
    reply = reply_text(answers)
    return [
        event("team-done"),
        event("summary", content=reply),
        event(
            "complete",
            _id=transition.conversation,
            _output={"message": reply},
            turn=transition.turn,
        ),
    ]
