"""A session to replay: its messages, slot writes, node visits and tool calls, in order."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from turnkeeper.base.records import Wire
from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.privacy.masking import Masker
from turnkeeper.conversations.state import Transition
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.views import FlowView, MessageView, ToolCallView
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.state import Effect

# By turn and transition; within one, its input, then writes, then visits, then what was said.
Order = tuple[int, int, int, int]


class Moment(Wire):
    kind: Literal["message", "slot", "node", "tool"]
    at: datetime
    turn: int | None
    revision: int
    """Of the transition that it belongs to; 0 for what the visitor sent."""
    data: dict[str, JsonValue]


async def latest(
    stores: ConversationStores, id: str, limit: int, masker: Masker | None
) -> tuple[list[Message], list[Moment]]:
    """The last `limit` messages, and everything that happened from the first of them on."""
    transitions, stored = await stores.conversations.outlines(id), await stores.messages.all(id)
    if masker:
        stored = list(map(masker.message, stored))
    shown = [m.but(content=m.gist) for m in stored if m.is_shown][-limit:]
    begin = 0 if len(shown) == sum(m.is_shown for m in stored) else shown[0].turn
    moments = [_of_message(m) for m in (*shown, *(m for m in stored if m.result))]
    calls = [None, *(transition.state.flows.effect for transition in transitions)]
    for transition, call in zip(transitions, calls, strict=False):
        moments += _of_transition(transition, call, masker)
    moments.sort(key=lambda pair: pair[0])
    return shown, [moment for order, moment in moments if order[0] >= begin]


def _of_message(message: Message) -> tuple[Order, Moment]:
    if message.result:
        data = ToolCallView.of_result(message).model_dump(mode="json")
        data["ms"] = message.result.milliseconds
    else:
        data = MessageView.of(message).model_dump(mode="json")
    moment = Moment(
        kind="tool" if message.result else "message",
        at=message.at,
        turn=message.turn,
        revision=message.revision,
        data=data,
    )
    return (message.turn, message.revision, 3, message.step), moment


def _of_transition(
    transition: Transition, call: Effect | None, masker: Masker | None
) -> list[tuple[Order, Moment]]:
    result = transition.input if isinstance(transition.input, Returned) else Returned()
    # A step that failed is shown, with its cause, even if it called no tool.
    cause = "" if result.status == "ok" else result.cause
    name = result.tool or (call.place.node if call and cause else None)
    made = {"toolName": name, "status": result.status, "ms": result.milliseconds}
    if cause:
        made["cause"] = masker.text(cause) if masker else cause
    called = [made] if name else []
    writes = [
        {
            "slot": w.slot,
            "origin": w.origin,
            "old": masker.slot(w.slot, w.old) if masker else w.old,
            "new": masker.slot(w.slot, w.new) if masker else w.new,
        }
        for w in transition.writes
    ]
    visits = [view.model_dump() for place in transition.visits if (view := FlowView.of(place))]
    groups: dict[str, Sequence[object]] = {"tool": called, "slot": writes, "node": visits}
    turn = transition.turn or transition.state.cursor
    return [
        (
            (turn, transition.revision, rank, index),
            Moment.model_validate(
                {
                    "kind": kind,
                    "at": transition.at,
                    "turn": transition.turn,
                    "revision": transition.revision,
                    "data": data,
                }
            ),
        )
        for rank, (kind, group) in enumerate(groups.items())
        for index, data in enumerate(group)
    ]
