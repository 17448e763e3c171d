"""Following a conversation live, from any process, without missing or repeating anything.

The stream is trusted only while it is contiguous. At any gap, and whenever MongoDB turns out to
know more than the stream told, the reader is given a checkpoint to start again from.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from turnkeeper.conversations import transcript
from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.state import Conversation, ConversationState
from turnkeeper.conversations.storage.conversations import erased
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.stream import events
from turnkeeper.conversations.stream.event_streams import (
    LONGEST_READ_SECONDS,
    Entry,
    StreamUnavailableError,
)
from turnkeeper.conversations.stream.events import Event, Position
from turnkeeper.conversations.turns import Turn
from turnkeeper.flows.state import FlowState
from turnkeeper.infra.mongo.driver import OUTAGES

_POLL_SECONDS = 1
# While nothing changes, polls get this many times rarer. Readers of a backlog must not add to the
# load that causes it, and an idle reader should cost little.
_MOST_SLOWING = 6
# A transition is committed first and announced just after, so its events get a moment to arrive.
_GRACE_SECONDS = 0.3
# For events rebuilt from the record. A reader that resumes from here gets a snapshot.
_NOWHERE = Position(0, 0, 0)


class Delivery(NamedTuple):
    position: Position
    event: Event


@dataclass(frozen=True)
class Checkpoint:
    position: Position
    state: ConversationState
    draft: str
    """The next turn's answer, as far as the stream had it at `position`."""


async def checkpoint(stores: ConversationStores, conversation: Conversation) -> Checkpoint:
    # In this order: the record may be ahead of the stream, but never behind it.
    head = await stores.streams.head(conversation.id)
    state = await stores.conversations.state(conversation)
    draft = head.draft if head.draft_revision > state.revision else ""
    return Checkpoint(Position(head.epoch, head.number, state.revision), state, draft)


async def follow_conversation(
    stores: ConversationStores,
    conversation: Conversation,
    start: Checkpoint,
    resume: Position | None,
    *,
    admin: bool,
) -> AsyncIterator[list[Delivery]]:
    """Batches of events, for ever. An empty batch means that nothing has happened."""
    async for update in _follow(stores, conversation, start, resume, LONGEST_READ_SECONDS):
        if isinstance(update, Checkpoint):
            yield [await _snapshot(stores, conversation, update, admin)]
        else:
            yield _visible([Delivery(position, entry.event) for position, entry in update], admin)


async def follow_turn(
    stores: ConversationStores,
    conversation: Conversation,
    turn: int,
    start: Checkpoint,
    *,
    admin: bool = False,
) -> AsyncIterator[list[Delivery]]:
    """One turn's events, to its end. After a gap, its messages are reset and given again."""
    begun = False
    async for update in _follow(stores, conversation, start, None, _POLL_SECONDS):
        if isinstance(update, Checkpoint):
            ended = update.state.cursor >= turn
            retold = await _retell(stores, conversation, turn, update, begun)
            batch = [Delivery(_NOWHERE, event) for event in retold]
        else:
            batch = [Delivery(place, entry.event) for place, entry in update if entry.turn == turn]
            ended = any(event.type in ("complete", "error") for _, event in batch)
        begun = begun or bool(batch)
        yield _visible(batch, admin)
        if ended:
            return


async def follow_state(
    stores: ConversationStores,
    conversation: Conversation,
    start: Checkpoint,
    seconds: float = LONGEST_READ_SECONDS,
) -> AsyncIterator[Checkpoint | None]:
    """The state after each transition, for ever. None means that nothing has changed."""
    async for update in _follow(stores, conversation, start, start.position, seconds):
        if isinstance(update, Checkpoint):
            yield update
        elif any(entry.settles for _, entry in update):
            yield await _try_checkpoint(stores, conversation)
        else:
            yield None


async def wait_until(
    stores: ConversationStores,
    conversation: Conversation,
    start: Checkpoint,
    reached: Callable[[ConversationState], bool],
    seconds: float,
) -> None:
    """Returns when that state is reached, or when the time is up."""
    if reached(start.state):
        return
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            async for now in follow_state(stores, conversation, start, _POLL_SECONDS):
                if now and reached(now.state):
                    return


async def is_soon_taken(stores: ConversationStores, sent: Message, after: Position) -> bool:
    """Whether a worker is heard answering that message, before a short silence."""
    with suppress(StreamUnavailableError):
        while entries := await stores.streams.read(sent.conversation, after, _GRACE_SECONDS):
            if any(entry.revision for entry in entries):
                return any(entry.revision and entry.turn == sent.turn for entry in entries)
            after = Position(entries[-1].epoch, entries[-1].number, after.revision)
    return False


async def _snapshot(
    stores: ConversationStores, conversation: Conversation, now: Checkpoint, admin: bool
) -> Delivery:
    view = await transcript.view(stores, conversation.id, now.state, admin=admin, draft=now.draft)
    return Delivery(now.position, events.event("snapshot", **view.model_dump(mode="json")))


def _visible(batch: list[Delivery], admin: bool) -> list[Delivery]:
    return batch if admin else [Delivery(at, events.for_visitor(event)) for at, event in batch]


async def _retell(
    stores: ConversationStores, conversation: Conversation, turn: int, now: Checkpoint, begun: bool
) -> list[Event]:
    agent, following = conversation.name, Turn.following(conversation.id, now.state)
    state, draft = now.state, now.draft if following.answering == turn else ""
    if state.cursor >= turn:
        transition, answers = await transcript.settled_turn(stores, conversation, turn)
        speaker = (answers and answers[-1].agent) or agent
        state = transition.state
        last = events.ending(transition, answers, speaker, conversation.locale)
    elif following.answering == turn and (begun or draft or state.in_turn):
        _, *stored = await stores.messages.of_turn(conversation.id, turn)
        answers = [answer for answer in stored if answer.revision <= state.revision]
        last = [events.delta(agent, following.answer_id, turn, draft)] if draft else []
    else:
        return []
    unfinished = [following.answer_id] if following.answering == turn else []
    shown = (answer.id for answer in answers if answer.is_shown)
    resets = [events.reset(id) for id in (*shown, *unfinished)]
    in_flow = state.flows.runs or any(answer.spoken_at for answer in answers)
    changes = events.flow_changes(state.but(flows=FlowState()), state) if in_flow else []
    if (asked := state.score_request) and asked.turn == turn:
        changes.append(events.score_request(asked))
    first = resets if begun else [events.event("team-start")]
    told = events.told(answers) if begun else events.retold(answers, agent)
    return first + told + changes + events.wait_changes(None, state.parked) + last


async def _follow(
    stores: ConversationStores,
    conversation: Conversation,
    start: Checkpoint,
    position: Position | None,
    poll_seconds: float,
) -> AsyncIterator[Checkpoint | list[tuple[Position, Entry]]]:
    head, patience = start.position, poll_seconds
    if position is None or not _can_go_on(position, head):
        position = head
        yield start
    while True:
        silent = 0.0
        while True:
            behind = position.revision < head.revision
            seconds = _GRACE_SECONDS if behind else min(patience, LONGEST_READ_SECONDS)
            _raise_if_cancelled()
            entries = await _read(stores, conversation, position, seconds)
            if any(entry.event == events.ERASED for entry in entries or ()):
                raise erased()
            position, fresh, gap = _advance(position, entries or [])
            yield fresh
            silent, patience = (0, poll_seconds) if entries else (silent + seconds, patience)
            if gap or entries is None or (silent and behind) or silent >= patience:
                break
        while (latest := await _try_checkpoint(stores, conversation)) is None:
            yield []
        slower = min(patience * 1.5, poll_seconds * _MOST_SLOWING)
        patience = slower if latest.position.revision == head.revision else poll_seconds
        head = latest.position
        if gap or behind or not _can_go_on(position, head):
            position = head
            yield latest
        # Thousands of readers may be waiting, and their states would grow with their flows.
        del latest


def _raise_if_cancelled() -> None:
    """The Valkey client uses `wait_for`, which on Python 3.11 can swallow a cancellation.

    A reader would then outlive its client's disconnect, or its own timeout, for ever.
    """
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


def _can_go_on(position: Position, head: Position) -> bool:
    same_stream = position.epoch == head.epoch and position.number <= head.number
    return same_stream and position.revision <= head.revision


def _advance(
    position: Position, entries: list[Entry]
) -> tuple[Position, list[tuple[Position, Entry]], bool]:
    """The new position, the entries that are news to the reader, and whether a gap followed."""
    fresh: list[tuple[Position, Entry]] = []
    for entry in entries:
        contiguous = (entry.epoch, entry.after) == (position.epoch, position.number)
        if not contiguous or entry.revision > position.revision + 1:
            return position, fresh, True
        seen_in_checkpoint = 0 < entry.revision <= position.revision
        settled = max(entry.revision if entry.settles else 0, position.revision)
        position = replace(position, number=entry.number, revision=settled)
        if not seen_in_checkpoint:
            fresh.append((position, entry))
    return position, fresh, False


async def _read(
    stores: ConversationStores, conversation: Conversation, position: Position, seconds: float
) -> list[Entry] | None:
    """None if Valkey is down."""
    try:
        return await stores.streams.read(conversation.id, position, seconds)
    except StreamUnavailableError:
        await asyncio.sleep(min(seconds, _POLL_SECONDS))
        return None


async def _try_checkpoint(
    stores: ConversationStores, conversation: Conversation
) -> Checkpoint | None:
    try:
        # Raises once it is erased, which ends the reader.
        return await checkpoint(stores, await stores.conversations.get(conversation.id))
    except OUTAGES:
        await asyncio.sleep(_POLL_SECONDS)
        return None
