"""Keeping Temporal's schedules as the settings, and any operator's pause, say."""

from typing import NamedTuple

from turnkeeper.analytics.activity_types import ENRICHMENT_WORKFLOW
from turnkeeper.base.crons import for_temporal
from turnkeeper.operations.schedules import Schedules
from turnkeeper.retention.activity_types import RETENTION_WORKFLOW
from turnkeeper.settings import Settings


class Plan(NamedTuple):
    cron: str
    enabled: bool


def planned(settings: Settings) -> dict[str, Plan]:
    enrichment, retention = settings.enrichment, settings.retention
    return {
        ENRICHMENT_WORKFLOW: Plan(
            enrichment.cron, enrichment.enabled and settings.analytics.engine != "none"
        ),
        RETENTION_WORKFLOW: Plan(retention.cron, bool(retention.days or retention.submission_days)),
    }


async def follow_settings(schedules: Schedules, settings: Settings) -> None:
    paused = await schedules.paused()
    for id, plan in planned(settings).items():
        await schedules.schedule(
            id, for_temporal(plan.cron), paused=id in paused or not plan.enabled
        )
