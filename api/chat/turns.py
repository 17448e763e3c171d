"""Turns: send a message, start a flow, stop an answer."""

import json
from dataclasses import dataclass

from quart import Blueprint, Response
from quart_schema import document_querystring, document_request, document_response

from api.chat.sending import Sent, send
from api.http import problems, sse, uploads
from api.http.bodies import (
    FlowStart,
    MessageWithFiles,
    NewMessage,
    Stop,
    parse_body,
    query_flag,
    read_body,
)
from api.http.context import current_backend, current_catalog, is_staff, reachable_conversation
from api.http.openapi import streams
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations import starting, transcript
from turnkeeper.conversations.messages import Message, failure_among, reply_text
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.stream import events
from turnkeeper.conversations.views import (
    CitationView,
    FileView,
    FlowView,
    MessageView,
    ToolCallView,
    WaitingView,
)
from turnkeeper.flows.slots.base import SlotValue
from turnkeeper.projects.catalog import Catalog

# JSON may spend twelve bytes on one character.
_BYTES_PER_CHARACTER = 12

blueprint = Blueprint("turns", __name__)


@dataclass
class WaitOption:
    wait: bool = True


class Accepted(Wire):
    """The message is stored and will be answered."""

    id: str
    turn: int


class TurnResult(Accepted):
    """The answer, and where it left the conversation."""

    reply: str
    messages: list[MessageView]
    citations: list[CitationView]
    tool_calls: list[ToolCallView]
    files: list[FileView]
    """The message's attachments, each with a notice if it could not be read whole."""
    slots: dict[str, SlotValue]
    flow: FlowView | None
    waiting: WaitingView | None


class Stopping(Wire):
    """The turn that was told to stop; null if it had already ended."""

    turn: int | None


@blueprint.post("/conversations/<id>/messages")
@allow("designer", visitors=True)
@document_querystring(WaitOption)
@document_request(NewMessage)
@document_response(TurnResult)
@document_response(Accepted, 202)
@streams
async def send_message(id: str) -> Response:
    """Send a message, as JSON or as a multipart form that also has `files`.

    With `Accept: text/event-stream`, streams the turn. With `wait=false`, answers 202 at once.
    Otherwise waits for the reply, and answers 202 if there is none after five minutes.
    """
    return await _take_turn(id, NewMessage)


@blueprint.post("/conversations/<id>/flows")
@allow("designer", visitors=True)
@document_querystring(WaitOption)
@document_request(FlowStart)
@document_response(TurnResult)
@document_response(Accepted, 202)
@streams
async def start_flow(id: str) -> Response:
    """Start one of the agent's flows. This is a turn, and is answered like a message."""
    return await _take_turn(id, FlowStart)


@blueprint.post("/conversations/<id>/stop")
@allow("designer", visitors=True)
@document_request(Stop)
@document_response(Stopping, 202)
async def stop(id: str) -> Response:
    """Stop one turn's answer, keeping what was written. Other turns are not affected."""
    backend, conversation = current_backend(), await reachable_conversation(id)
    body = await read_body(Stop)
    cursor = (await backend.conversations.state(conversation)).cursor
    turn = body.turn or cursor + 1
    if body.message_id:
        named = await backend.messages.by_id(id, body.message_id)
        if named is None:
            raise RefusedError(Code.MESSAGE_NOT_FOUND, "No message here has that messageId.")
        turn = named.turn
    if not cursor < turn <= await backend.messages.last_turn(id):
        return json_response(Stopping(turn=None), 202)
    await backend.workflows.stop(id, turn)
    return json_response(Stopping(turn=turn), 202)


async def _take_turn(id: str, kind: type[NewMessage | FlowStart]) -> Response:
    wait, conversation = query_flag("wait", default=True), await reachable_conversation(id)
    sent = await _send(await current_catalog(), conversation, kind)
    entry = sent.entry
    if wait and sse.is_requested():
        confirmed = events.event("conversation", id=id, messageId=entry.id, turn=entry.turn)
        return sse.respond(sent.batches(), confirmed, events.event("close"))
    if wait and await sent.ends_within():
        return await _result(conversation, entry)
    return json_response(Accepted(id=entry.id, turn=entry.turn), 202)


async def _send(
    catalog: Catalog, conversation: Conversation, kind: type[NewMessage | FlowStart]
) -> Sent:
    if kind is NewMessage and uploads.is_multipart():
        texts, files = await uploads.read_multipart("text", "id", "replyTo")
        form = parse_body(MessageWithFiles if files else NewMessage, json.dumps(texts))
        assert isinstance(form, MessageWithFiles | NewMessage)
        return await send(
            catalog, conversation, form.text, id=form.id, reply_to=form.reply_to, uploads=files
        )
    most = catalog.settings.limits.message_chars * _BYTES_PER_CHARACTER + 4096
    body = await read_body(kind, most)
    if isinstance(body, NewMessage):
        return await send(catalog, conversation, body.text, id=body.id, reply_to=body.reply_to)
    flow = starting.pin_flow(catalog, starting.Address.of(conversation), body.flow)
    return await send(catalog, conversation, "", id=body.id, starts=flow)


async def _result(conversation: Conversation, entry: Message) -> Response:
    transition, answers = await transcript.settled_turn(
        current_backend().for_conversations, conversation, entry.turn
    )
    if failure := failure_among(answers, admin=is_staff()):
        return problems.failed_turn(failure, messageId=entry.id, turn=entry.turn)
    view = TurnResult(
        id=entry.id,
        turn=entry.turn,
        reply=reply_text(answers),
        messages=[MessageView.of(a, admin=is_staff()) for a in answers if a.is_shown],
        citations=[CitationView(**dict(s)) for a in answers if a.is_shown for s in a.sources],
        tool_calls=ToolCallView.among(answers, transition.state.agent_loop, admin=is_staff()),
        files=[FileView.of(file) for file in entry.files],
        slots=transcript.slots_for(transition.state, admin=is_staff()),
        flow=FlowView.of(transition.state.flows.waiting_at),
        waiting=WaitingView.of(transition.state.parked),
    )
    return json_response(view)
