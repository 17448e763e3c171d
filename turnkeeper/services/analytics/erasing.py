"""Erasing a conversation: the tombstone, which takes effect at once, and the sweeps after it."""

from contextlib import suppress
from datetime import UTC, datetime

from redis.exceptions import RedisError
from temporalio.service import RPCError

from turnkeeper.adapters.sessions import SessionStore
from turnkeeper.core import events
from turnkeeper.core.calls import Depth, Erasure
from turnkeeper.services import derived
from turnkeeper.services.analytics.recording import record
from turnkeeper.services.backend import Backend


async def begin(backend: Backend, id: str, depth: Depth, by: str = "") -> None:
    await backend.erasures.entomb(id, depth, by)
    await backend.streams.notify(id, "erased", events.ERASED)
    for fork in await backend.surveys.forks_of(id):
        await begin(backend, fork, "everything")
    # The workers' sweep starts it otherwise.
    with suppress(RPCError):
        await backend.upkeep.start_erasure(Erasure(conversation=id, depth=depth))


async def resume_all(backend: Backend) -> None:
    for id, depth in (await backend.erasures.pending()).items():
        await backend.upkeep.start_erasure(Erasure(conversation=id, depth=depth))
    await derived.erase_returned(backend)


async def sweep(backend: Backend, id: str) -> bool:
    """Whether Temporal still had runs."""
    if (tombstone := await backend.erasures.tombstone(id)) is None:
        return False
    had_runs, current = await backend.upkeep.delete_runs(id), await backend.sessions()
    if tombstone.depth == "content":
        # The content goes now, even if the row that stays has to do without its latest turn.
        with suppress(RedisError):
            await record(backend, id)
    await derived.erase_derived(backend, id)
    await backend.erasures.sweep(id, tombstone.depth)
    await backend.streams.forget(id)
    # An engine that was in use earlier may have a row too.
    for store in backend.engines.values():
        if tombstone.depth == "content" and store is current:
            await _strip(store, id)
        else:
            await store.delete(id)
    return had_runs


async def has_expired(backend: Backend, id: str, before: datetime) -> bool:
    """By the record itself, since the mark that found it may be a moment behind."""
    if tombstone := await backend.erasures.tombstone(id):
        return tombstone.depth == "content"
    conversation = await backend.conversations.get(id)
    state, last_turn = (
        await backend.conversations.state(conversation),
        await backend.messages.last_turn(id),
    )
    at_rest = (
        (state.outcome or not state.revision) and not state.parked and last_turn <= state.cursor
    )
    return bool(at_rest) and state.active_at < before


async def _strip(store: SessionStore, id: str) -> None:
    while (row := await store.get(id)) and not row.erased:
        await store.put(row.without_text(datetime.now(UTC)), row.revision)
