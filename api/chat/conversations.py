"""Conversations: create, read, follow, compact and close."""

from contextlib import suppress
from dataclasses import dataclass

from quart import Blueprint, Response, request
from quart_schema import document_headers, document_request, document_response

from api.chat.sending import require_allowance, send
from api.http import problems, sse, visitors
from api.http.bodies import Choices, NewConversation, read_body
from api.http.context import current_backend, current_masker, is_staff, reachable_conversation
from api.http.openapi import streams
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.conversations import starting, transcript
from turnkeeper.conversations.starting import Address
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.stream import events, relay
from turnkeeper.conversations.turns import apology
from turnkeeper.conversations.views import ConversationView
from turnkeeper.projects.catalog import Catalog

# Past this, with no worker free, the response goes out without the result. The work is not lost.
_PATIENCE_SECONDS = 10

blueprint = Blueprint("conversations", __name__)


@dataclass
class ResumeHeaders:
    last_event_id: str = ""


@blueprint.post("/conversations")
@allow("designer", visitors=True)
@document_request(NewConversation)
@document_response(ConversationView, 201)
async def create_conversation() -> Response:
    """Begin a conversation.

    With `flow`, the flow starts at once and its first question is in `messages`.
    """
    backend, body = current_backend(), await read_body(NewConversation)
    catalog = await backend.definitions.catalog()
    address = Address.of_team(catalog, body.team_id) if body.team_id else Address(body.agent_id)
    address = address._replace(llm_id=body.llm_instance_id)
    if not any(address) and not is_staff():
        address = Address(llm_id=catalog.default_llm_id or "default")
    conversation = visitors.new_conversation(
        catalog,
        address,
        body.identity,
        slots=body.slots,
        locale=body.locale,
        timezone=body.timezone,
        metadata=body.metadata,
    )
    conversation = _with_admins_choices(catalog, conversation, body)
    conversation = starting.with_sites(
        catalog, conversation, body.sites, semantic=body.mode == "semantic", admin=is_staff()
    )
    conversation = await starting.with_tools(
        backend.worker_tools, catalog, conversation, body.tools, admin=is_staff()
    )
    flow = starting.pin_flow(catalog, address, body.flow) if body.flow else None
    await backend.conversations.add(conversation)
    if flow:
        await (await send(catalog, conversation, "", starts=flow)).ends_within(_PATIENCE_SECONDS)
    response = json_response(await view_of(conversation), 201)
    response.headers["Location"] = f"{request.path}/{conversation.id}"
    return response


@blueprint.get("/conversations/<id>")
@allow("viewer", visitors=True)
@document_response(ConversationView)
async def conversation(id: str) -> Response:
    """Read a conversation, with its whole transcript."""
    return json_response(await view_of(await reachable_conversation(id)))


@blueprint.patch("/conversations/<id>")
@allow("designer", visitors=True)
@document_request(Choices)
@document_response(ConversationView)
async def choose(id: str) -> Response:
    """Change the model, or a direct chat's tools, from the next answer on."""
    backend, conversation = current_backend(), await reachable_conversation(id)
    body, catalog = await read_body(Choices), await backend.definitions.catalog()
    address = Address.of(conversation)._replace(llm_id=body.llm_instance_id or conversation.llm_id)
    parties = starting.reachable_parties(catalog, address, admin=is_staff())
    name = (parties and parties[0].name) or address.llm_id or conversation.name
    conversation = conversation.but(llm_id=address.llm_id, name=name)
    if body.tools is not None:
        conversation = await starting.with_tools(
            backend.worker_tools, catalog, conversation, body.tools, admin=is_staff()
        )
    await backend.conversations.choose(conversation)
    return json_response(await view_of(conversation))


@blueprint.get("/conversations/<id>/events")
@allow("viewer", visitors=True)
@document_headers(ResumeHeaders)
@streams
async def conversation_events(id: str) -> Response:
    """Follow a conversation across turns.

    Resumes after `Last-Event-ID`. Without one, or if that position is gone, begins with a snapshot.
    """
    conversation = await reachable_conversation(id)
    resume = events.Position.parse(request.headers.get("Last-Event-ID", ""))
    backend = current_backend()
    start = await relay.checkpoint(backend.for_conversations, conversation)
    batches = relay.follow_conversation(
        backend.for_conversations, conversation, start, resume, admin=is_staff()
    )
    return sse.respond(
        batches, events.event("conversation", id=conversation.id), channel=(id, "events")
    )


@blueprint.post("/conversations/<id>/compact")
@allow("designer", visitors=True)
@document_response(ConversationView)
async def compact(id: str) -> Response:
    """Have the model read a summary in place of the turns answered so far."""
    backend, conversation = current_backend(), await reachable_conversation(id)
    catalog = await backend.definitions.catalog()
    starting.require_open(catalog, Address.of(conversation), admin=is_staff())
    if not (await backend.conversations.state(conversation)).cursor:
        raise RefusedError(Code.NOTHING_TO_COMPACT, "No message has been answered yet.")
    if not is_staff():
        await require_allowance(conversation, (await backend.definitions.settings()).limits)
    result = await backend.workflows.compact(id)
    if failure := result.failure:
        told = failure.message if is_staff() else apology(failure, conversation.locale)
        return problems.failed_turn(failure.but(message=told))
    return json_response(await view_of(conversation))


@blueprint.post("/conversations/<id>/close")
@allow("designer", visitors=True)
@document_response(ConversationView)
@document_response(ConversationView, 202)
async def close(id: str) -> Response:
    """End the session, once the messages accepted so far are answered.

    Answers 202 if that takes more than ten seconds. A later message reopens the conversation.
    """
    backend, conversation = current_backend(), await reachable_conversation(id)
    start = await relay.checkpoint(backend.for_conversations, conversation)
    last_turn = await backend.messages.last_turn(id)
    if start.state.outcome is None or last_turn > start.state.cursor:
        await backend.workflows.close(id, last_turn)
        # An ephemeral agent's conversation is erased as it closes.
        with suppress(RefusedError):
            await relay.wait_until(
                backend.for_conversations,
                conversation,
                start,
                lambda state: state.outcome is not None and state.cursor >= last_turn,
                _PATIENCE_SECONDS,
            )
    try:
        view = await view_of(conversation)
    except RefusedError as error:
        if error.code != Code.ERASED:
            raise
        return Response(status=204)
    return json_response(view, 200 if view.status == "closed" else 202)


def _with_admins_choices(
    catalog: Catalog, conversation: Conversation, body: NewConversation
) -> Conversation:
    if (body.user_id or body.variants) and not is_staff():
        detail = "Only an admin sets userId or variants. A visitor's page sends a signed identity."
        raise RefusedError(Code.NOT_PUBLIC, detail)
    for key, label in body.variants.items():
        if key not in catalog.experiments or label not in catalog.experiments[key].variants:
            raise RefusedError(
                Code.DEFINITION_NOT_FOUND, f"No experiment {key!r} has a variant {label!r}."
            )
    return conversation.but(
        user_id=body.user_id or conversation.user_id, forced_variants=body.variants
    )


async def view_of(conversation: Conversation) -> ConversationView:
    backend = current_backend()
    state = await backend.conversations.state(conversation)
    masker = await current_masker(conversation)
    return await transcript.view(
        backend.for_conversations, conversation.id, state, admin=is_staff(), masker=masker
    )
