"""The schedules of enrichment and retention."""

from datetime import datetime

from api.http.context import current_backend
from api.http.endpoint import Routes
from api.http.responses import Pending
from turnkeeper.analytics.activity_types import ENRICHMENT_WORKFLOW, Enriched
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.operations.scheduling import follow_settings, planned
from turnkeeper.retention.activity_types import RETENTION_WORKFLOW, Expired

_RESULTS: dict[str, type[Enriched | Expired]] = {
    ENRICHMENT_WORKFLOW: Enriched,
    RETENTION_WORKFLOW: Expired,
}
_RUNS_SHOWN = 5

routes = Routes("schedules")


class ScheduleRun(Wire):
    started_at: datetime
    status: str
    summary: str | None


class ScheduleView(Wire):
    id: str
    cron: str
    enabled: bool
    """By the settings."""
    paused: bool
    """By an operator."""
    next_run: datetime | None
    runs: list[ScheduleRun]
    """The latest, manual ones included."""


class Schedules(Wire):
    """Enrichment and retention."""

    schedules: list[ScheduleView]


@routes.get("/schedules", "viewer")
async def schedules() -> Schedules:
    """List the schedules, with their last runs."""
    backend = current_backend()
    paused, views = await backend.schedules.paused(), []
    for id, plan in planned(await backend.definitions.settings()).items():
        runs = await backend.schedules.last_cycles(id, _RESULTS[id], _RUNS_SHOWN)
        view = ScheduleView(
            id=id,
            cron=plan.cron,
            enabled=plan.enabled,
            paused=id in paused,
            next_run=await backend.schedules.next_run(id),
            runs=[
                ScheduleRun(started_at=at, status=status, summary=done and done.describe())
                for at, status, done in runs
            ],
        )
        views.append(view)
    return Schedules(schedules=views)


@routes.post("/schedules/<id>/pause", "admin")
async def pause(id: str) -> Schedules:
    """Pause it until it is resumed, whatever the settings say."""
    return await _set_paused(id, paused=True)


@routes.post("/schedules/<id>/resume", "admin")
async def resume(id: str) -> Schedules:
    """Let it follow the settings again."""
    return await _set_paused(id, paused=False)


@routes.post("/schedules/<id>/run", "admin")
async def run_now(id: str) -> Pending[Schedules]:
    """Begin a cycle now, in the background, unless one is running."""
    await current_backend().schedules.begin_cycle(_known(id))
    return Pending(await schedules())


async def _set_paused(id: str, *, paused: bool) -> Schedules:
    await current_backend().schedules.set_paused(_known(id), paused=paused)
    await follow_settings(
        current_backend().schedules, await current_backend().definitions.settings()
    )
    return await schedules()


def _known(id: str) -> str:
    if id not in _RESULTS:
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"The schedules are: {', '.join(_RESULTS)}.")
    return id
