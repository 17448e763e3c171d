"""Serving the index's task queue whenever this worker may, and noticing an index that is behind."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta

from temporalio.worker import Worker

from activities.attempts import HEARTBEAT_SECONDS, Heartbeats
from activities.indexing import Indexing
from activities.retries import BoundedRetries
from turnkeeper.adapters.qdrant.index import Index
from turnkeeper.core import calls
from turnkeeper.services.backend import Backend
from turnkeeper.services.indexing.embedding import drop_outdated, wanted_collections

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
    indexing = Indexing(backend, index)
    async with Worker(
        backend.workflows.client,
        task_queue=calls.index_queue(backend.workflows.task_queue),
        activities=[indexing.index_documents, indexing.search],
        interceptors=[Heartbeats(), BoundedRetries(backend)],
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
    ):
        await _watch(backend, index)


async def _watch(backend: Backend, index: Index) -> None:
    swept, due = -1, 0.0
    while True:
        try:
            revision, now = (
                (await backend.definitions.catalog()).revision,
                asyncio.get_running_loop().time(),
            )
            if revision != swept or now > due:
                swept, due = revision, now + _SECONDS_BETWEEN_SWEEPS
                await _sweep(backend, index)
        # Whatever went wrong, the next round must still happen.
        except Exception as error:
            log.warning("Checking the index failed, and will be repeated: %s", error)
        await asyncio.sleep(_SECONDS_BETWEEN_TRIES)


async def _sweep(backend: Backend, index: Index) -> None:
    """For a lost signal, a lost folder, and a new embedding model."""
    catalog, store = await backend.definitions.catalog(), backend.documents
    behind = {
        *await backend.jobs.busy_sites(),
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
        await backend.workflows.wake_indexing(site)
    await backend.jobs.forget(datetime.now(UTC) - _JOBS_KEPT)
