"""The schedules of enrichment and retention."""

from datetime import datetime

from quart import Blueprint, Response
from quart_schema import document_response

from api.http.context import current_backend
from api.http.responses import json_response
from api.http.roles import allow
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

blueprint = Blueprint("schedules", __name__)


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


@blueprint.get("/schedules")
@allow("viewer")
@document_response(Schedules)
async def schedules() -> Response:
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
    return json_response(Schedules(schedules=views))


@blueprint.post("/schedules/<id>/pause")
@allow("admin")
@document_response(Schedules)
async def pause(id: str) -> Response:
    """Pause it until it is resumed, whatever the settings say."""
    return await _set_paused(id, paused=True)


@blueprint.post("/schedules/<id>/resume")
@allow("admin")
@document_response(Schedules)
async def resume(id: str) -> Response:
    """Let it follow the settings again."""
    return await _set_paused(id, paused=False)


@blueprint.post("/schedules/<id>/run")
@allow("admin")
@document_response(Schedules, 202)
async def run_now(id: str) -> Response:
    """Begin a cycle now, in the background, unless one is running."""
    await current_backend().schedules.begin_cycle(_known(id))
    response = await schedules()
    response.status_code = 202
    return response


async def _set_paused(id: str, *, paused: bool) -> Response:
    await current_backend().schedules.set_paused(_known(id), paused=paused)
    await follow_settings(
        current_backend().schedules, await current_backend().definitions.settings()
    )
    return await schedules()


def _known(id: str) -> str:
    if id not in _RESULTS:
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"The schedules are: {', '.join(_RESULTS)}.")
    return id
