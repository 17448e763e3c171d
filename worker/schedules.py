"""Keeping Temporal's schedules as the settings say, and analytics and metrics up to date."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from temporalio.service import RPCError

from turnkeeper.core import calls
from turnkeeper.core.settings import Settings
from turnkeeper.services import reviving, scheduling
from turnkeeper.services.analytics import erasing, recording
from turnkeeper.services.backend import Backend

log = logging.getLogger(__name__)


async def run(backend: Backend) -> None:
    scheduled: Settings | None = None

    async def follow_settings() -> None:
        nonlocal scheduled
        if (settings := await backend.settings()) != scheduled:
            await _schedule(backend, settings)
            scheduled = settings

    async def notice_a_loss() -> None:
        """If Temporal has lost its data, the namespace has to be set up again."""
        nonlocal scheduled
        if scheduled and not await backend.upkeep.has_schedule(calls.RETENTION_WORKFLOW):
            scheduled = None

    await asyncio.gather(
        _repeat("Setting the schedules", 1, follow_settings),
        _repeat("Checking the schedules", 10, notice_a_loss),
        _repeat("Recording sessions", 1, lambda: recording.catch_up(backend)),
        _repeat("Reviving conversations", 5, lambda: reviving.revive_overdue(backend)),
        # During an upgrade, an API of the earlier version may still begin conversations.
        _repeat("Adding references", 15, backend.conversations.add_references),
        _repeat("Resuming erasures", 15, lambda: erasing.resume_all(backend)),
    )


async def _schedule(backend: Backend, settings: Settings) -> None:
    await backend.histories.register_search_attributes()
    await scheduling.follow_settings(backend)
    try:
        # Others may share the namespace, and shortening it would delete their histories.
        await backend.upkeep.keep_histories(settings.retention.history_days, may_shorten=False)
    except RPCError as error:
        log.warning("Temporal's namespace keeps histories as it did: %s", error)


async def _repeat(what: str, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        # Whatever went wrong, the next round must still happen.
        except Exception as error:
            log.warning("%s failed, and will be repeated: %s", what, error)
            await asyncio.sleep(2)
        await asyncio.sleep(seconds)
