"""Test chats and forks, and moving real conversations to another version."""

import asyncio
from collections import Counter
from typing import Annotated

from pydantic import Field
from quart import Blueprint, Response
from quart_schema import document_request, document_response

from api.chat.conversations import view_of
from api.chat.sending import send
from api.http.bodies import Body, Signed, read_body
from api.http.context import current_backend, current_masker, reachable_conversation
from api.http.responses import json_response
from api.http.roles import allow
from api.operations.operators import log_action
from api.studio.flows import flow_version
from turnkeeper.analytics import recording
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Identifier, Wire
from turnkeeper.conversations import starting
from turnkeeper.conversations.privacy.disguising import Disguise
from turnkeeper.conversations.state import Conversation, Sandbox, StubResult
from turnkeeper.conversations.views import ConversationView
from turnkeeper.flows import machine
from turnkeeper.flows.fields import TimeZone
from turnkeeper.flows.inputs import Moved
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.running import moving
from turnkeeper.languages.locales import Locale
from turnkeeper.projects.catalog import Key
from turnkeeper.studio import sandboxes

_MOST_AT_ONCE = 1000

Stubs = Annotated[dict[Identifier, StubResult], Field(max_length=100)]
VersionNumber = Annotated[int, Field(ge=1, le=10**9)]

blueprint = Blueprint("sandboxes", __name__)


class NewSandbox(Body):
    flow: Identifier
    version: VersionNumber | None = None
    """By default the draft, or else the published one."""
    stubs: Stubs = Field({})
    """What tools and webhooks give back, by node or by tool."""
    locale: Locale | None = None
    timezone: TimeZone | None = None


class NewFork(Body):
    turn: int = Field(ge=0, le=10**9)
    """How many turns to keep."""
    flow: Identifier | None = None
    """Go on in that flow's `version`: by default its draft, or else the published one."""
    version: VersionNumber | None = None
    stubs: Stubs = Field({})
    """By default, what the original's calls gave back."""


class MoveRequest(Signed):
    dry_run: bool = False


class Staying(Wire):
    conversation_id: str
    version: int
    reason: str


class MoveResult(Wire):
    """Of the open conversations that are in another version than the published one."""

    version: int
    moved: int
    """In a dry run, those that can move."""
    from_versions: dict[int, int]
    staying: list[Staying]
    """At most 1,000 of them."""
    more: bool
    """A request moves 1,000 conversations."""


@blueprint.post("/sandboxes")
@allow("designer")
@document_request(NewSandbox)
@document_response(ConversationView, 201)
async def create_sandbox() -> Response:
    """Begin a test chat. Its project tools and webhooks are stubbed, and nothing counts it."""
    backend, body = current_backend(), await read_body(NewSandbox)
    catalog, flow = await backend.definitions.catalog(), await _chosen(body.flow, body.version)
    host = next((id for id, a in catalog.agents.items() if a.enabled and flow.id in a.flows), None)
    conversation = starting.new_conversation(
        catalog, starting.Address(host), admin=True, locale=body.locale, timezone=body.timezone
    ).but(public=False, sandbox=Sandbox(flow=flow, stubs=body.stubs))
    started = await sandboxes.pin(backend.for_conversations, catalog, flow)
    await backend.conversations.add(conversation)
    version = await backend.definitions.version(Key("flows", flow.id), flow.version)
    await send(catalog.with_version(version), conversation, "", starts=started)
    return json_response(await view_of(conversation), 201)


@blueprint.post("/conversations/<id>/fork")
@allow("designer")
@document_request(NewFork)
@document_response(ConversationView, 201)
async def fork(id: str) -> Response:
    """Copy a conversation, up to a turn, into a sandbox."""
    original, body = await reachable_conversation(id), await read_body(NewFork)
    flow = await _chosen(body.flow, body.version) if body.flow else None
    masker = await current_masker(original)
    disguise = Disguise(masker.personal) if masker else None
    copy = await sandboxes.fork(
        current_backend().for_conversations, original, body.turn, flow, body.stubs, disguise
    )
    await reachable_conversation(copy.id)
    return json_response(await view_of(copy), 201)


@blueprint.post("/flows/<id>/move")
@allow("designer")
@document_request(MoveRequest)
@document_response(MoveResult)
async def move(id: str) -> Response:
    """Move conversations in flight to the published version. Their visitors notice nothing."""
    backend, body = current_backend(), await read_body(MoveRequest)
    catalog = await backend.definitions.catalog()
    if id not in catalog.flows:
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"No flow {id!r} is published.")
    started = catalog.pin(id)
    event = Moved(flow=started.flow, callees=started.callees)
    await recording.catch_up(backend.for_conversations, backend.rows, most_batches=10)
    places = asyncio.Semaphore(8)

    async def one(conversation: Conversation) -> Staying | None:
        async with places:
            return await _move(conversation, event, body)

    moved: Counter[int] = Counter()
    staying: list[Staying] = []
    last = ""
    # Only those that move count towards the limit, or those that cannot would hide the rest.
    while (room := _MOST_AT_ONCE - moved.total()) and (
        found := await backend.queries.running(id, event.flow.version, last, room)
    ):
        results = [result for result in await asyncio.gather(*map(one, found)) if result]
        moved.update(result.version for result in results if not result.reason)
        staying = [*staying, *(result for result in results if result.reason)][:_MOST_AT_ONCE]
        last = found[-1].id
    return json_response(
        MoveResult(
            version=event.flow.version,
            moved=moved.total(),
            from_versions=moved,
            staying=staying,
            more=not room,
        )
    )


async def _move(conversation: Conversation, event: Moved, body: MoveRequest) -> Staying | None:
    """With a blank reason if it moved, and None if it no longer needs to."""
    backend = current_backend()

    async def standing() -> Staying | None:
        state = await backend.conversations.state(conversation)
        refs = machine.flows_needed(state.flows)
        old = next((ref for ref in refs if ref.id == event.flow.id and ref != event.flow), None)
        if old is None or state.outcome:
            return None
        flows = await backend.definitions.flows(machine.flows_needed(state.flows, event))
        reason = moving.obstacle(flows, state.flows, event) or ""
        if old.variant and old.variant.counted:
            reason = f"It is counted in the experiment {old.variant.experiment!r}."
        return Staying(conversation_id=conversation.id, version=old.version, reason=reason)

    before = await standing()
    if body.dry_run or not before or before.reason:
        return before
    await backend.workflows.act(conversation.id, event)
    if after := await standing():
        return after.model_copy(update={"reason": after.reason or "It was busy. Try again."})
    subject = f"{event.flow.id} from version {before.version} to {event.flow.version}"
    await log_action(conversation.id, body, "move", subject)
    return before


async def _chosen(id: str, number: int | None) -> FlowRef:
    draft = (await current_backend().definitions.catalog()).drafts.get(Key("flows", id))
    version = draft if draft and not number else await flow_version(id, number or 0)
    return FlowRef(id=id, version=version.number)
