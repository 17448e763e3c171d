"""Indexing, and noticing an index that is behind."""

import asyncio
from collections.abc import Sequence

from temporalio.worker import Interceptor, Worker

from activities.indexing import Embedding
from activities.registering import activities_of
from turnkeeper.backend import Backend
from turnkeeper.infra.temporal.client import BUILD_ID
from turnkeeper.search import upkeep
from turnkeeper.search.activity_types import index_queue
from worker.heartbeats import SHORTEST_PAUSE
from worker.repeating import repeat

_SITES_AT_ONCE = 4
_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_SWEEPS = 30


async def run(backend: Backend, interceptors: Sequence[Interceptor]) -> None:
    stores = backend.for_search
    # A queue of its own, since conversations' is served only while there is CPU to spare.
    async with Worker(
        backend.temporal.client,
        task_queue=index_queue(backend.temporal.task_queue),
        build_id=BUILD_ID,
        activities=activities_of(Embedding(stores)),
        interceptors=interceptors,
        max_concurrent_activities=_SITES_AT_ONCE,
        max_heartbeat_throttle_interval=SHORTEST_PAUSE,
    ):
        await asyncio.gather(_watch(backend), upkeep.load_ahead(stores, lambda _: True))


async def _watch(backend: Backend) -> None:
    swept, due = -1, 0.0

    async def sweep_if_due() -> None:
        nonlocal swept, due
        revision, now = backend.definitions.last_read.revision, asyncio.get_running_loop().time()
        if revision != swept or now > due:
            swept, due = revision, now + _SECONDS_BETWEEN_SWEEPS
            await upkeep.sweep(backend.for_search)

    await repeat("Checking the index", _SECONDS_BETWEEN_LOOKS, sweep_if_due)
