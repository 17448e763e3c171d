"""Turning marked transitions into events in the outbox."""

import hashlib
import json
from datetime import UTC, datetime

from pydantic import JsonValue

from turnkeeper.conversations.lifecycle.subscribers import events_of, wants
from turnkeeper.conversations.privacy.lookup import personal_in
from turnkeeper.conversations.state import Conversation, ConversationState, Transition
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.flows import machine
from turnkeeper.projects.catalog import Key
from turnkeeper.projects.subscriptions import Subscription
from turnkeeper.subscriptions.activity_types import Lane
from turnkeeper.subscriptions.bodies import Occasion, Withholder
from turnkeeper.subscriptions.outbox import Outbox, Outgoing


async def collect(stores: ConversationStores, outbox: Outbox, lane: Lane) -> None:
    while marked := await outbox.first_marked(lane):
        transition, version = marked
        events = await _outgoing(stores, lane, version, transition)
        # Otherwise they were collected and sent meanwhile, or what was read was being erased.
        if await outbox.is_marked(lane, transition.revision):
            for outgoing in events:
                await outbox.add(outgoing)
            await outbox.unmark(lane, transition.revision)


async def collect_all(stores: ConversationStores, outbox: Outbox, conversation: str) -> None:
    for lane in {lane async for lane, _ in outbox.marked_lanes(conversation)}:
        await collect(stores, outbox, lane)


async def _outgoing(
    stores: ConversationStores, lane: Lane, version: int, transition: Transition
) -> list[Outgoing]:
    conversation = await stores.conversations.find(lane.conversation, even_if_erased=True)
    if conversation is None:
        return []
    key = Key("subscriptions", lane.subscription)
    subscription = (await stores.definitions.version(key, version)).body
    assert isinstance(subscription, Subscription)
    occasion = await _occasion(stores, conversation, transition)
    personal, named = await personal_in(stores, conversation), subscription.personal_slots
    outgoing, now = [], datetime.now(UTC)
    for index, event in enumerate(events_of(conversation, occasion.before, transition)):
        if not wants(subscription, event, transition) or occasion.was_told(event):
            continue
        id = _event_id(lane, transition.revision, index)
        body = occasion.body(event, id, Withholder(personal, named))
        impersonal = occasion.body(event, id, Withholder(personal, ())) if named else body
        outgoing.append(
            Outgoing(
                **dict(lane),
                id=id,
                revision=transition.revision,
                index=index,
                type=event.type,
                body=json.dumps(body),
                personal_slots=named,
                impersonal_body=None if impersonal == body else json.dumps(impersonal),
                queued_at=now,
                due=now,
            )
        )
    return outgoing


def _event_id(lane: Lane, revision: int, index: int) -> str:
    named = f"{lane.conversation} {lane.subscription} {revision} {index}"
    return f"evt_{hashlib.sha256(named.encode()).hexdigest()[:32]}"


async def _occasion(
    stores: ConversationStores, conversation: Conversation, transition: Transition
) -> Occasion:
    id, after = conversation.id, transition.state
    previous = await stores.conversations.transition_before(id, transition.revision)
    closing = await stores.conversations.transition_before(id, transition.revision, "close")
    before = previous.state if previous else conversation.starting_state
    refs = machine.flows_needed(before.flows, transition.input) + machine.flows_needed(after.flows)
    return Occasion(
        before,
        transition,
        await stores.definitions.flows(refs),
        closing.state if closing else None,
        await _awaited_calls(stores, id, before) | await _awaited_calls(stores, id, after),
    )


async def _awaited_calls(
    stores: ConversationStores, id: str, state: ConversationState
) -> dict[int, tuple[str, JsonValue]]:
    loop = state.agent_loop
    if not (loop and loop.awaited and (asking := await stores.messages.at(id, *loop.asked_at))):
        return {}
    calls = zip(loop.calls, asking.tool_calls, strict=True)
    return {pending.number: (call.name, json.loads(call.arguments)) for pending, call in calls}
