"""Accepting a message: store it, which fixes its place, and then wake the workflow."""

import asyncio
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from weakref import WeakValueDictionary

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.json_values import MAX_INTEGER
from turnkeeper.base.settings import Limits
from turnkeeper.conversations.broken_runs import is_at_work
from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.stream import events, relay
from turnkeeper.documents.conversation_files import ConversationFiles, check_uploads
from turnkeeper.documents.files import File
from turnkeeper.flows.inputs import Started
from turnkeeper.infra import telemetry

_FIRST_SWEEP_AFTER = timedelta(seconds=5)
_NEXT_SWEEP_AFTER = timedelta(seconds=30)
_SWEEP_BATCH = 500

# The unique index decides the order. These only spare one process from racing with itself.
_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
_wakings: set[asyncio.Task[None]] = set()


async def send(
    stores: ConversationStores,
    conversation: Conversation,
    limits: Limits,
    *,
    start: relay.Checkpoint,
    id: str | None,
    content: str,
    reply_to: str | None = None,
    strict_reply: bool = False,
    starts: Started | None = None,
    uploads: Sequence[File] = (),
) -> Message:
    """Return the inbox entry, which for a repeated `id` is the one stored the first time."""
    check_message("" if starts else content, uploads, limits)
    state, answered = start.state, start.state.cursor
    question = await _question(stores, conversation, reply_to) if reply_to else None
    files = await ConversationFiles(stores.files, conversation.id, limits).accept(uploads)
    unplaced = Message(
        conversation=conversation.id,
        id=id or uuid.uuid4().hex,
        turn=0,
        role="system" if starts else "user",
        content=content,
        at=datetime.now(UTC),
        starts=starts.flow if starts else None,
        callees=starts.callees if starts else (),
        files=files,
        asking=(question.asking or 0) if question else state.flows.last_asked,
        replies_to=question.spoken_at if question else None,
        strict_reply=strict_reply,
        traceparent=telemetry.current_traceparent(),
    )
    async with _locks.setdefault(conversation.id, asyncio.Lock()):
        entry, is_new = await _place(stores, unplaced, answered, limits.queued_messages)
    if entry.turn > answered:
        if conversation.contact_id or conversation.user_id:
            await stores.contacts.note_activity(conversation.id)
        try:
            await _tell_readers(stores, entry)
            if is_new and entry.turn == answered + 1:
                await _wake_at_once(stores, entry, start)
            else:
                await stores.workflows.wake(entry.conversation, entry.turn)
        except RefusedError as error:
            detail = f"{error} It is stored, and is not doubled if sent with the id {entry.id!r}."
            raise RefusedError(error.code, detail, messageId=entry.id) from error
    return entry


def check_message(content: str, uploads: Sequence[File], limits: Limits) -> None:
    if len(content) > limits.message_chars:
        detail = f"It has {len(content):,} characters, and the limit is {limits.message_chars:,}."
        raise RefusedError(Code.MESSAGE_TOO_LONG, detail)
    check_uploads(uploads, limits)


async def sweep(stores: ConversationStores) -> None:
    """Wake conversations whose message was stored by a process that died before it signalled."""
    while due := await stores.messages.due_for_sweep(datetime.now(UTC), _SWEEP_BATCH):
        # Nearly all have been answered, which one query shows.
        states = await stores.conversations.committed_states(due)
        answered = {id: state.cursor for id, state in states.items() if state.cursor >= due[id]}
        await stores.messages.mark_answered(answered)
        for id in due.keys() - answered.keys():
            if await stores.erasures.tombstone(id):
                await stores.messages.mark_swept(id, MAX_INTEGER, datetime.now(UTC))
                continue
            state = await stores.conversations.state(await stores.conversations.get(id))
            last_turn = await stores.messages.last_turn(id)
            at_work = last_turn > state.cursor and await is_at_work(stores.histories, id)
            # An answer that is only long must not cost a signal, least of all under load.
            if last_turn > state.cursor + at_work:
                await _tell_readers(stores, (await stores.messages.of_turn(id, last_turn))[0])
                await stores.workflows.wake(id, last_turn)
            again = datetime.now(UTC) + _NEXT_SWEEP_AFTER
            await stores.messages.mark_swept(id, state.cursor, again)


async def _question(stores: ConversationStores, conversation: Conversation, id: str) -> Message:
    found = await stores.messages.by_id(conversation.id, id)
    if found is None or found.role != "assistant":
        detail = (
            f"replyTo: the agent has written no message with the id {id!r} in this conversation."
        )
        raise RefusedError(Code.MESSAGE_NOT_FOUND, detail)
    return found


async def _place(
    stores: ConversationStores, unplaced: Message, answered: int, queue_limit: int
) -> tuple[Message, bool]:
    """The entry, and whether it was stored just now."""
    # Usually nothing is queued, and the insert tells if something is.
    messages, last_turn = stores.messages, answered
    while True:
        entry = unplaced.but(turn=last_turn + 1)
        full = entry.turn - answered > queue_limit
        if not full and await messages.enqueue(entry, entry.at + _FIRST_SWEEP_AFTER):
            return entry, True
        if earlier := await messages.by_id(entry.conversation, entry.id):
            if _request_in(earlier) != _request_in(entry):
                detail = f"The id {entry.id!r} was used for another message. Choose a new one."
                raise RefusedError(Code.MESSAGE_CONFLICT, detail)
            return earlier, False
        if full:
            detail = f"{queue_limit} messages are already unanswered. Wait for their replies."
            raise RefusedError(Code.QUEUE_FULL, detail)
        last_turn = await messages.last_turn(entry.conversation)


def _request_in(entry: Message) -> tuple[object, ...]:
    # Not the flow's version or name, which a publish between two sends may have changed.
    return entry.role, entry.starts.id if entry.starts else entry.content, entry.files


async def _tell_readers(stores: ConversationStores, entry: Message) -> None:
    if entry.role == "user":
        notice = events.user_message(entry)
        await stores.streams.notify(entry.conversation, f"turn {entry.turn}", notice)


async def _wake_at_once(
    stores: ConversationStores, entry: Message, start: relay.Checkpoint
) -> None:
    """Temporal confirms only after a typed step is over, so the step's own events will do.

    The waking goes on even then. If the step's task fails, it tells the workflow again.
    """
    woken = asyncio.create_task(stores.workflows.wake_at_once(entry.conversation, entry.turn))
    _wakings.add(woken)
    woken.add_done_callback(_wakings.remove)
    woken.add_done_callback(lambda done: done.cancelled() or done.exception())
    if start.state.flows.waiting_at:
        # Left to end by itself, since cancelling a read costs its connection.
        heard = asyncio.create_task(relay.is_soon_taken(stores, entry, start.position))
        either: list[asyncio.Future[Any]] = [woken, heard]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if heard.done() and heard.result():
            return
    await woken
