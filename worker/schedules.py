"""Keeping Temporal's schedules as the settings say, and analytics and metrics up to date."""

import asyncio
import logging

from temporalio.service import RPCError

from turnkeeper.analytics import recording
from turnkeeper.backend import Backend
from turnkeeper.contacts import upkeep
from turnkeeper.conversations.handoffs import following
from turnkeeper.conversations.intake import reviving
from turnkeeper.operations import scheduling
from turnkeeper.retention.activity_types import RETENTION_WORKFLOW
from turnkeeper.settings import Settings
from turnkeeper.team_inbox import releasing
from worker.repeating import repeat

log = logging.getLogger(__name__)


async def run(backend: Backend) -> None:
    scheduled: Settings | None = None

    async def follow_settings() -> None:
        nonlocal scheduled
        if (settings := await backend.definitions.settings()) != scheduled:
            await _schedule(backend, settings)
            scheduled = settings

    async def notice_a_loss() -> None:
        """If Temporal has lost its data, the namespace has to be set up again."""
        nonlocal scheduled
        if scheduled and not await backend.schedules.has_schedule(RETENTION_WORKFLOW):
            scheduled = None

    await asyncio.gather(
        repeat("Setting the schedules", 1, follow_settings),
        repeat("Checking the schedules", 10, notice_a_loss),
        repeat("Registering search attributes", 5, backend.histories.register_search_attributes),
        repeat(
            "Recording sessions",
            2,
            lambda: recording.catch_up(backend.for_conversations, backend.rows),
        ),
        repeat(
            "Reviving conversations", 5, lambda: reviving.revive_overdue(backend.for_conversations)
        ),
        repeat("Checking hand-offs", 60, lambda: following.reconcile(backend.for_conversations)),
        repeat("Releasing hand-offs", 5, lambda: releasing.release_neglected(backend.for_inbox)),
        repeat("Reading what agents have spent", 1, backend.budgets.refresh),
        repeat("Looking for lost model calls", 3, backend.meter.mark_lost),
        # During an upgrade, an API of the earlier version may still begin conversations.
        repeat("Adding references", 15, backend.conversations.add_references),
        repeat("Keeping contacts up to date", 10, lambda: upkeep.catch_up(backend.for_contacts)),
        repeat("Looking for erasures that are due", 1, backend.eraser.start_if_due),
        repeat("Resuming erasures", 15, lambda: backend.eraser.resume_all()),
    )


async def _schedule(backend: Backend, settings: Settings) -> None:
    await scheduling.follow_settings(backend.schedules, await backend.definitions.settings())
    try:
        # Others may share the namespace, and shortening it would delete their histories.
        await backend.schedules.keep_histories(settings.retention.history_days, may_shorten=False)
    except RPCError as error:
        log.warning("Temporal's namespace keeps histories as it did: %s", error)
