"""The chat routes of Viglet Turing ES, under /api/v2."""

import json
from collections.abc import AsyncIterator
from functools import partial
from typing import Literal

from pydantic import Field
from quart import Blueprint, Response, request
from quart_schema import document_request, document_response, hide

from api.http import problems, sse, uploads
from api.http.bodies import MAX_HISTORY_BYTES, ToolNames, parse_body, read_body
from api.http.context import current_backend, is_staff
from api.http.openapi import streams
from api.http.responses import json_response
from api.http.roles import allow
from api.http.visitors import new_conversation
from api.protocols.history import CONVERSATION_HEADER, Lenient, answer_last, continued
from api.protocols.plain_text import PlainText
from turnkeeper.base.records import Wire
from turnkeeper.channels.history_import import Said
from turnkeeper.conversations import starting
from turnkeeper.conversations.model_choice import model_for
from turnkeeper.conversations.starting import Address
from turnkeeper.documents.files import File
from turnkeeper.models.errors import ModelError
from turnkeeper.models.vendors.base import USUAL_WINDOW

blueprint = Blueprint("turing", __name__, url_prefix="/api/v2")


class ChatMessage(Lenient):
    role: str = "user"
    content: str | None = ""


class ChatRequest(Lenient):
    """As JSON, or as the part `request` of a multipart form that also has `files`."""

    messages: list[ChatMessage] = Field(min_length=1)
    llm_instance_id: str | None = None
    conversation_id: str | None = None
    """Go on with that conversation: only the last message is read."""
    tools: ToolNames = ()


class ContextInfo(Wire):
    """How many tokens the model can read."""

    context_window: int
    source: Literal["config"] = "config"


@blueprint.post("/llm/<id>/chat")
@allow("designer", visitors=True)
@document_request(ChatRequest)
@streams
async def chat_with_model(id: str) -> Response:
    """Chat with a model. Each frame has `role` and a piece of `content`."""
    return await _chat(Address(llm_id=id), *await _read_request())


@blueprint.post("/llm/<id>/semantic-chat")
@allow("designer", visitors=True)
@document_request(ChatRequest)
@streams
async def chat_with_sites(id: str) -> Response:
    """Have a model answer from every site that the caller may search."""
    return await _chat(Address(llm_id=id), *await _read_request(), semantic=True)


@blueprint.get("/llm/<id>/semantic-chat/context-info")
@allow("viewer", visitors=True)
@document_response(ContextInfo)
async def semantic_context(id: str) -> Response:
    """A model's context window."""
    return await _context_info(Address(llm_id=id))


@blueprint.post("/ai-agent/<id>/chat")
@allow("designer", visitors=True)
@document_request(ChatRequest)
@streams
async def chat_with_agent(id: str) -> Response:
    """Chat with an agent or a team. Each frame has `role` and a piece of `content`."""
    body, files = await _read_request()
    return await _chat(await _agent_address(id, body.llm_instance_id), body, files)


@blueprint.get("/llm/<id>/chat/context-info")
@allow("viewer", visitors=True)
@document_response(ContextInfo)
async def model_context(id: str) -> Response:
    """A model's context window."""
    return await _context_info(Address(llm_id=id))


@blueprint.get("/ai-agent/<id>/chat/context-info")
@allow("viewer", visitors=True)
@document_response(ContextInfo)
async def agent_context(id: str) -> Response:
    """The context window of an agent's model, or of the one in `llmInstanceId`."""
    return await _context_info(await _agent_address(id, request.args.get("llmInstanceId")))


# The vendor's documents give both addresses.
_alias = allow("viewer", visitors=True)(hide(partial(agent_context)))
blueprint.add_url_rule("/ai-agent/<id>/context-info", "alias", _alias)


async def _agent_address(id: str, llm_id: str | None) -> Address:
    catalog = await current_backend().definitions.catalog()
    agent = catalog.agents.get(id)
    # These clients always name a model. The agent's own need not be public for that.
    if agent and not agent.model and llm_id == (agent.llm or catalog.default_llm_id):
        llm_id = None
    address = Address(agent_id=id) if id not in catalog.teams or agent else Address(team_id=id)
    return address._replace(llm_id=llm_id or None)


async def _read_request() -> tuple[ChatRequest, list[File]]:
    if not uploads.is_multipart():
        return await read_body(ChatRequest, MAX_HISTORY_BYTES), []
    texts, files = await uploads.read_multipart("request")
    return parse_body(ChatRequest, texts.get("request", "")), files


async def _chat(
    address: Address, body: ChatRequest, files: list[File], *, semantic: bool = False
) -> Response:
    backend, admin = current_backend(), is_staff()
    catalog = await backend.definitions.catalog()
    said = [
        Said("assistant" if m.role == "assistant" else "user", m.content or "")
        for m in body.messages
    ]
    if asked := [index for index, one in enumerate(said) if one.role == "user"]:
        said[asked[-1]] = said[asked[-1]]._replace(files=tuple(files))
    earlier = await continued(
        body.conversation_id or request.headers.get(CONVERSATION_HEADER), address
    )
    if (conversation := earlier) is None:
        conversation = new_conversation(catalog, address)
        conversation = starting.with_sites(
            catalog, conversation, None, semantic=semantic, admin=admin
        )
        conversation = await starting.with_tools(
            backend.worker_tools, catalog, conversation, body.tools, admin=admin
        )
    answer = PlainText(await answer_last(catalog, conversation, said, new=not earlier))
    failure = await answer.failure_before_any_text()
    response = problems.failed_turn(failure) if failure else sse.stream(_frames(answer))
    response.headers[CONVERSATION_HEADER] = conversation.id
    return response


async def _frames(answer: PlainText) -> AsyncIterator[str]:
    async for piece in answer.pieces():
        yield piece and _frame(piece)
    # The end of the body means success to these clients, so a failure has to be read.
    if answer.failure:
        yield _frame(f"\n\n*[The answer failed. {answer.failure.message}]*")


def _frame(text: str) -> str:
    return f"data: {json.dumps({'role': 'assistant', 'content': text})}\n\n"


async def _context_info(address: Address) -> Response:
    backend = current_backend()
    catalog = await backend.definitions.catalog()
    conversation = starting.new_conversation(catalog, address, admin=is_staff())
    try:
        window = (await model_for(backend.local_model, catalog, conversation)).llm.window
    except ModelError:
        window = USUAL_WINDOW
    return json_response(ContextInfo(context_window=window))
