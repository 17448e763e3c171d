"""Sessions one by one, and live diagnostics."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from pydantic import JsonValue, RootModel
from quart import Response
from quart_schema import document_querystring, document_response

from api.analytics.selecting import analytics_blueprint, filters, fresh_store, selection, zone
from api.http import sse
from api.http.bodies import query_limit, query_number
from api.http.context import (
    conversation_filter,
    current_backend,
    current_masker,
    reachable_conversation,
    wants_unmasked,
)
from api.http.responses import json_response
from api.http.roles import allow
from api.studio.routing import DecisionView
from turnkeeper.analytics import recording
from turnkeeper.analytics.rows import Session
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.privacy.lookup import personal_in
from turnkeeper.conversations.privacy.masking import Masker
from turnkeeper.conversations.state import Transition
from turnkeeper.conversations.views import FlowView, MessageView, ToolCallView
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.state import Effect

blueprint = analytics_blueprint("sessions")


@dataclass
class TranscriptOptions:
    limit: int = 200
    unmask: bool = False


class AnalyticsHealth(Wire):
    """Whether sessions are recorded, and where."""

    enabled: bool
    engine: str


class SessionView(Session):
    """A session."""

    day: date
    """On which it started, in `tz`."""


class Moment(Wire):
    kind: Literal["message", "slot", "node", "tool"]
    at: datetime
    turn: int | None
    revision: int
    """Of the transition that it belongs to; 0 for what the visitor sent."""
    data: dict[str, JsonValue]


class Transcript(Wire):
    """The latest messages, and everything that happened from the first of them on."""

    session: SessionView
    messages: list[MessageView]
    timeline: list[Moment]


class Channel(Wire):
    conversation_id: str
    kind: Literal["slots", "events"]
    refcount: int


Sessions, Decisions, Channels = (
    RootModel[list[SessionView]],
    RootModel[list[DecisionView]],
    RootModel[list[Channel]],
)


@blueprint.get("/health")
@allow("monitor")
@document_response(AnalyticsHealth)
async def analytics_health() -> Response:
    """Which engine is in use."""
    engine = (await current_backend().definitions.settings()).analytics.engine
    return json_response(AnalyticsHealth(enabled=engine != "none", engine=engine))


@blueprint.get("/sessions")
@allow("monitor")
@document_querystring(filters("limit", "skip"))
@document_response(Sessions)
async def sessions() -> Response:
    """List sessions, newest first."""
    found = await (await fresh_store()).sessions(
        selection("limit", "skip"), query_number("skip", default=0), query_limit()
    )
    return json_response(Sessions([_view(session) for session in found]))


@blueprint.get("/sessions/<id>")
@allow("viewer")
@document_response(SessionView)
async def session(id: str) -> Response:
    """Read a session's row."""
    return json_response(await _session(id))


@blueprint.get("/sessions/<id>/transcript")
@allow("viewer")
@document_querystring(TranscriptOptions)
@document_response(Transcript)
async def transcript(id: str) -> Response:
    """A session to replay. What `pii_` slots hold is masked unless `unmask=true`."""
    backend, view = current_backend(), await _session(id)
    if await backend.erasures.tombstone(id) or not await backend.conversations.find(id):
        return json_response(Transcript(session=view, messages=[], timeline=[]))
    conversation = await reachable_conversation(id)
    transitions, stored = await backend.conversations.outlines(id), await backend.messages.all(id)
    masker = await current_masker(conversation)
    if not (await wants_unmasked(conversation) or masker):
        masker = Masker(await personal_in(backend.for_conversations, conversation), pii_only=True)
    if masker:
        stored = list(map(masker.message, stored))
    shown = [m.but(content=m.gist) for m in stored if m.is_shown][-query_limit(200) :]
    begin = 0 if len(shown) == sum(m.is_shown for m in stored) else shown[0].turn
    moments = [pair for m in (*shown, *(m for m in stored if m.result)) for pair in _of_message(m)]
    calls = [None, *(transition.state.flows.effect for transition in transitions)]
    for transition, call in zip(transitions, calls, strict=False):
        moments += _of_transition(transition, call, masker)
    timeline = [
        moment for order, moment in sorted(moments, key=lambda pair: pair[0]) if order[0] >= begin
    ]
    return json_response(
        Transcript(session=view, messages=list(map(MessageView.of, shown)), timeline=timeline)
    )


@blueprint.get("/router-decisions")
@allow("viewer")
@document_response(Decisions)
async def recent_decisions() -> Response:
    """The router's decisions, newest first; with `conversationId`, that conversation's."""
    found = await current_backend().routing.recent(await conversation_filter(), query_limit())
    return json_response(
        Decisions([DecisionView(**dict(one), conversation_id=one.conversation) for one in found])
    )


@blueprint.get("/slot-sse-channels")
@allow("viewer")
@document_response(Channels)
async def channels() -> Response:
    """The slot and event streams that are open on this API process."""
    listed = [
        Channel(conversation_id=id, kind=kind, refcount=n)
        for (id, kind), n in sse.OPEN_CHANNELS.items()
    ]
    return json_response(Channels(listed))


def _view(session: Session) -> SessionView:
    return SessionView(**dict(session), day=session.started_at.astimezone(zone()).date())


async def _session(id: str) -> SessionView:
    backend = current_backend()
    tombstone = await backend.erasures.tombstone(id)
    if not tombstone:
        await recording.record(backend.for_conversations, backend.rows, id)
    row = await (await backend.rows.current()).get(id)
    if row is None or (tombstone and tombstone.depth != "content"):
        raise RefusedError(Code.CONVERSATION_NOT_FOUND, "There is no session with that id.")
    return _view(row.without_text(row.last_activity_at) if tombstone else row)


# By turn and transition; within one, its input, then writes, then visits, then what was said.
Order = tuple[int, int, int, int]


def _of_message(message: Message) -> list[tuple[Order, Moment]]:
    order = message.turn, message.revision, 3, message.step
    if message.result:
        call = ToolCallView.of_result(message).model_dump(mode="json") | {
            "ms": message.result.milliseconds
        }
        return [
            (
                order,
                Moment(
                    kind="tool",
                    at=message.at,
                    turn=message.turn,
                    revision=message.revision,
                    data=call,
                ),
            )
        ]
    data = MessageView.of(message).model_dump(mode="json")
    return [
        (
            order,
            Moment(
                kind="message",
                at=message.at,
                turn=message.turn,
                revision=message.revision,
                data=data,
            ),
        )
    ]


def _of_transition(
    transition: Transition, call: Effect | None, masker: Masker | None
) -> list[tuple[Order, Moment]]:
    result = transition.input if isinstance(transition.input, Returned) else Returned()
    # A step that failed is shown, with its cause, even if it called no tool.
    cause = result.cause * (result.status != "ok")
    name = result.tool or (call.place.node if call and cause else None)
    made = {"toolName": name, "status": result.status, "ms": result.milliseconds}
    called = [made | ({"cause": masker.text(cause) if masker else cause} if cause else {})] * bool(
        name
    )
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
