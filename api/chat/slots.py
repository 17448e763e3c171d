"""A conversation's slots: read, write and follow."""

from collections.abc import AsyncIterator

from api.http import sse
from api.http.bodies import Body, SlotValues
from api.http.context import Reachable, current_backend, is_staff
from api.http.endpoint import Routes
from api.http.responses import EventStream
from turnkeeper.backend import Backend
from turnkeeper.base.records import Wire
from turnkeeper.conversations import transcript
from turnkeeper.conversations.actions import slots as slot_actions
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.stream import events, relay
from turnkeeper.flows.slots.base import SlotValue

routes = Routes("slots")


class SlotChanges(Body):
    slots: SlotValues
    """Null clears a slot."""


class Slots(Wire):
    """The slots that the caller may see."""

    slots: dict[str, SlotValue]


@routes.get("/conversations/<id>/slots", "viewer", visitors=True)
async def slots(conversation: Reachable) -> Slots:
    """Read the slots."""
    state = await current_backend().conversations.state(conversation)
    return Slots(slots=transcript.slots_for(state, admin=is_staff()))


@routes.patch("/conversations/<id>/slots", "designer", visitors=True)
async def write_slots(conversation: Reachable, body: SlotChanges) -> Slots:
    """Set slots.

    A value answers the question that is waiting for it, or corrects an earlier answer.
    """
    stores = current_backend().for_conversations
    await slot_actions.write_slots(stores, conversation, body.slots, admin=is_staff())
    return await slots(conversation)


@routes.get("/conversations/<id>/slots/events", "viewer", visitors=True)
async def slot_events(conversation: Reachable) -> EventStream:
    """A `slots` event with the current values, and another whenever they change."""
    backend = current_backend()
    start = await relay.checkpoint(backend.for_conversations, conversation)
    first = events.event("slots", slots=transcript.slots_for(start.state, admin=is_staff()))
    return sse.respond(
        _changes(backend, conversation, start, first, is_staff()),
        first,
        channel=(conversation.id, "slots"),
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
