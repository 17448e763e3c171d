"""A person takes a conversation over, replies in it, and hands it back."""

import uuid
from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import AfterValidator
from quart import Blueprint, Response
from quart_schema import document_request, document_response

from api.chat.conversations import view_of
from api.http.bodies import Body, MessageId, Signed, check_text, query_limit, read_body
from api.http.context import (
    as_shown,
    current_backend,
    current_holder,
    current_sight,
    reachable_conversation,
    require_operator_unless_own_test,
)
from api.http.responses import json_response
from api.http.roles import allow
from api.operations.operators import log_action
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations import inbox
from turnkeeper.conversations.people import PersonSaid, TakenOver
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.views import ConversationView, HandoffView
from turnkeeper.flows.inputs import HandedBack

blueprint = Blueprint("handoffs", __name__)


class PersonReply(Body):
    text: Annotated[str, AfterValidator(check_text)]
    id: MessageId | None = None
    """The same id again says nothing more."""


class HandoffEntry(HandoffView):
    conversation_id: str
    agent: str
    request: str
    """What the flow says that it is about."""
    since: datetime
    unanswered: bool
    """The visitor wrote last."""


class Handoffs(Wire):
    """Conversations that wait for a person or have one, the longest waiting first."""

    handoffs: list[HandoffEntry]


@blueprint.get("/handoffs")
@allow("viewer")
@document_response(Handoffs)
async def handoffs() -> Response:
    """List requested and active takeovers."""
    backend, limit = current_backend(), query_limit()
    asked = {
        wait.conversation: wait
        for wait in await backend.waits.listed("person", "pending", None, limit)
    }
    entries = []
    for id in dict.fromkeys([*asked, *await backend.takeovers.with_a_person(limit)]):
        conversation = await backend.conversations.find(id, even_if_erased=True)
        state = conversation and await backend.conversations.state(conversation)
        if conversation and state and (handoff := HandoffView.of(state)):
            wait = asked.get(id)
            entry = HandoffEntry(
                **dict(handoff),
                conversation_id=id,
                agent=conversation.name,
                request=(await as_shown(wait)).request if wait else "",
                since=wait.created_at if wait else state.active_at,
                unanswered=not (state.person and state.steps),
            )
            entries.append(entry)
    return json_response(Handoffs(handoffs=sorted(entries, key=lambda entry: entry.since)))


@blueprint.post("/conversations/<id>/takeover")
@allow("operator")
@document_request(Signed)
@document_response(ConversationView)
async def take_over(id: str) -> Response:
    """Answer in the agent's place, once any answer under way has ended. Visitors see `by`."""
    backend, body = current_backend(), await read_body(Signed)
    conversation = await reachable_conversation(id)
    key = holder.name if (holder := current_holder()) else None
    handler = await backend.takeovers.handler_of(id)
    if (
        current_sight()
        and handler != key
        and (await backend.conversations.state(conversation)).person
    ):
        raise await _refusal(conversation)
    claim = partial(backend.takeovers.set_handler, id, body.by, key)
    # Before, so that their stream is whole from the first event. After, in case two raced.
    await claim()
    if not await backend.workflows.attend(id, TakenOver(by=body.by)):
        raise await _refusal(conversation)
    await claim()
    await log_action(id, body, "take over")
    return json_response(await view_of(conversation))


@blueprint.post("/conversations/<id>/replies")
@allow("operator")
@document_request(PersonReply)
@document_response(ConversationView)
async def reply(id: str) -> Response:
    """Write to the visitor, as the person who has taken over."""
    backend, body = current_backend(), await read_body(PersonReply)
    conversation, reply_id = await reachable_conversation(id), body.id or uuid.uuid4().hex
    if (staff_view := current_sight()) and not await staff_view.is_whole(conversation):
        raise RefusedError(Code.NOT_WAITING, "Take the conversation over first.")
    inbox.check_message(body.text, (), (await backend.definitions.settings()).limits)
    await backend.takeovers.keep_reply(id, reply_id, body.text)
    if not await backend.workflows.attend(id, PersonSaid(reply=reply_id)):
        raise RefusedError(Code.NOT_WAITING, "Take the conversation over first.")
    return json_response(await view_of(conversation))


@blueprint.post("/conversations/<id>/handback")
@allow("operator", "designer")
@document_request(Signed)
@document_response(ConversationView)
async def hand_back(id: str) -> Response:
    """Give it back to the agent. A flow leaves its `handoff` node, or asks again."""
    backend, body = current_backend(), await read_body(Signed)
    conversation = await reachable_conversation(id)
    require_operator_unless_own_test(conversation)
    if await backend.workflows.act(id, HandedBack()):
        await log_action(id, body, "hand back")
    elif (await backend.conversations.state(conversation)).agent_loop:
        raise await _refusal(conversation)
    return json_response(await view_of(conversation))


async def _refusal(conversation: Conversation) -> RefusedError:
    state = await current_backend().conversations.state(conversation)
    if state.agent_loop:
        return RefusedError(Code.WAITING_FOR_APPROVAL, "Decide its pending approval first.")
    if state.person:
        return RefusedError(Code.ALREADY_SETTLED, f"{state.person} has taken it over.")
    return RefusedError(Code.NOT_WAITING, "The visitor has not written yet.")
