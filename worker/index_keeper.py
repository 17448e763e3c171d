"""Serving the index's task queue whenever this worker may, and noticing an index that is behind."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta

from temporalio.worker import Worker

from activities.attempts import HEARTBEAT_SECONDS, Heartbeats
from activities.indexing import IndexAccess
from activities.registering import activities_of
from activities.retries import BoundedRetries
from turnkeeper.backend import Backend
from turnkeeper.search.activity_types import index_queue
from turnkeeper.search.indexing.embedding import drop_outdated, wanted_collections
from turnkeeper.search.qdrant.index import Index
from turnkeeper.search.stores import SearchStores
from worker.repeating import repeat

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_TRIES = 1
_SECONDS_BETWEEN_SWEEPS = 30
_JOBS_KEPT = timedelta(days=7)


async def run(backend: Backend, index: Index) -> None:
    try:
        while not index.try_to_take():  # noqa: ASYNC110 - a file lock gives no event
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
    except OSError as error:
        log.warning("This worker will not index or search: %s. Set TURNKEEPER_QDRANT_PATH.", error)
        return
    stores = backend.for_search
    async with Worker(
        backend.temporal.client,
        task_queue=index_queue(backend.temporal.task_queue),
        activities=activities_of(IndexAccess(stores, index)),
        interceptors=[Heartbeats(), BoundedRetries(backend.effects, backend.mongodb_reachable)],
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
    ):
        await _watch(stores, index)


async def _watch(stores: SearchStores, index: Index) -> None:
    swept, due = -1, 0.0

    async def sweep_if_due() -> None:
        nonlocal swept, due
        revision, now = (await stores.catalog()).revision, asyncio.get_running_loop().time()
        if revision != swept or now > due:
            swept, due = revision, now + _SECONDS_BETWEEN_SWEEPS
            await _sweep(stores, index)

    await repeat("Checking the index", _SECONDS_BETWEEN_TRIES, sweep_if_due)


async def _sweep(stores: SearchStores, index: Index) -> None:
    """For a lost signal, a lost folder, and a new embedding model."""
    catalog, store = await stores.catalog(), stores.documents
    behind = {
        *await stores.jobs.busy_sites(),
        *catalog.sites.keys() & await store.sites_with(unindexed=True),
    }
    if filled := await store.sites_with():
        await drop_outdated(index, catalog)
        present = await index.names()
        behind |= {
            id
            for id, name in wanted_collections(index, catalog).items()
            if id in filled and name not in present
        }
    for site in behind:
        await stores.workflows.wake_indexing(site)
    await stores.jobs.forget(datetime.now(UTC) - _JOBS_KEPT)
