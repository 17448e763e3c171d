"""A conversation's slots: read, write and follow."""

from collections.abc import AsyncIterator

from quart import Blueprint, Response
from quart_schema import document_request, document_response

from api.http import sse
from api.http.bodies import Body, SlotValues, read_body
from api.http.context import current_backend, is_staff, reachable_conversation
from api.http.openapi import streams
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.backend import Backend
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations import starting, transcript
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.stream import events, relay
from turnkeeper.flows import machine
from turnkeeper.flows.slot_writes import check_writes
from turnkeeper.flows.slots.base import SlotValue

blueprint = Blueprint("slots", __name__)


class SlotChanges(Body):
    slots: SlotValues
    """Null clears a slot."""


class Slots(Wire):
    """The slots that the caller may see."""

    slots: dict[str, SlotValue]


@blueprint.get("/conversations/<id>/slots")
@allow("viewer", visitors=True)
@document_response(Slots)
async def slots(id: str) -> Response:
    """Read the slots."""
    return await _current(await reachable_conversation(id))


@blueprint.patch("/conversations/<id>/slots")
@allow("designer", visitors=True)
@document_request(SlotChanges)
@document_response(Slots)
async def write_slots(id: str) -> Response:
    """Set slots.

    A value answers the question that is waiting for it, or corrects an earlier answer.
    """
    backend, conversation = current_backend(), await reachable_conversation(id)
    body, catalog = await read_body(SlotChanges), await backend.definitions.catalog()
    address = starting.Address.of(conversation)
    starting.require_open(catalog, address, admin=is_staff())
    state = (await backend.conversations.state(conversation)).flows
    running = await backend.definitions.flows(reversed(machine.flows_needed(state)))
    offered = starting.with_callees(catalog, address.flows(catalog))
    written = check_writes([*running.values(), *offered], state.slots, body.slots, admin=is_staff())
    if not await backend.workflows.act(id, written):
        detail = "Slots cannot change while a flow's step waits for a tool call to be approved."
        raise RefusedError(Code.WAITING_FOR_APPROVAL, detail)
    return await _current(conversation)


@blueprint.get("/conversations/<id>/slots/events")
@allow("viewer", visitors=True)
@streams
async def slot_events(id: str) -> Response:
    """A `slots` event with the current values, and another whenever they change."""
    backend, conversation = current_backend(), await reachable_conversation(id)
    start = await relay.checkpoint(backend.for_conversations, conversation)
    first = events.event("slots", slots=transcript.slots_for(start.state, admin=is_staff()))
    return sse.respond(
        _changes(backend, conversation, start, first, is_staff()), first, channel=(id, "slots")
    )


async def _changes(
    backend: Backend,
    conversation: Conversation,
    start: relay.Checkpoint,
    last: events.Event,
    admin: bool,
) -> AsyncIterator[list[relay.Delivery]]:
    async for now in relay.follow_state(backend.for_conversations, conversation, start):
        current = now and events.event("slots", slots=transcript.slots_for(now.state, admin=admin))
        if now and current and current != last:
            last = current
            yield [relay.Delivery(now.position, current)]
        else:
            yield []


async def _current(conversation: Conversation) -> Response:
    state = await current_backend().conversations.state(conversation)
    return json_response(Slots(slots=transcript.slots_for(state, admin=is_staff())))
