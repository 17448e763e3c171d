"""Keeping Temporal's schedules as the settings, and any operator's pause, say."""

from typing import NamedTuple

from turnkeeper.core import calls
from turnkeeper.core.crons import for_temporal
from turnkeeper.core.settings import Settings
from turnkeeper.services.backend import Backend


class Plan(NamedTuple):
    cron: str
    enabled: bool


def planned(settings: Settings) -> dict[str, Plan]:
    enrichment, retention = settings.enrichment, settings.retention
    return {
        calls.ENRICHMENT_WORKFLOW: Plan(
            enrichment.cron, enrichment.enabled and settings.analytics.engine != "none"
        ),
        calls.RETENTION_WORKFLOW: Plan(
            retention.cron, bool(retention.days or retention.submission_days)
        ),
    }


async def follow_settings(backend: Backend) -> None:
    paused = await backend.meta.paused_schedules()
    for id, plan in planned(await backend.settings()).items():
        await backend.upkeep.schedule(
            id, for_temporal(plan.cron), paused=id in paused or not plan.enabled
        )
