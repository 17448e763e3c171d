"""How an experiment stands, and promoting its winner."""

from dataclasses import replace
from typing import cast, get_args

from quart import Response
from quart_schema import document_querystring, document_response

from api.analytics.selecting import analytics_blueprint, filters, fresh_store, one_of, selection
from api.http.bodies import Body, query_flag, read_body
from api.http.context import current_backend
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.analytics.significance import Significance, arms_of, judge
from turnkeeper.projects import editing
from turnkeeper.projects.catalog import Key
from turnkeeper.projects.experiments import Goal

blueprint = analytics_blueprint("experiments")


class Trial(Body):
    dry_run: bool = False


class Promotion(Significance):
    """The result, and what was done about it."""

    promoted: bool
    dry_run: bool


@blueprint.get("/experiment/<key>/significance")
@allow("monitor")
@document_querystring(filters("metric"))
@document_response(Significance)
async def significance(key: str) -> Response:
    """Test the variants against each other, on the experiment's `metric` or the one given."""
    return json_response(await _judged(key))


@blueprint.post("/experiment/<key>/promote")
@allow("designer")
@document_response(Promotion)
async def promote(key: str) -> Response:
    """Give everyone the winning variant. With no winner, or with `dryRun`, nothing changes."""
    dry_run = (await read_body(Trial)).dry_run or query_flag("dryRun", default=False)
    result = await _judged(key, "dryRun")
    if promoted := bool(result.winner and not dry_run):
        edit = editing.Edit(
            Key("experiments", key), "merge", {"winner": result.winner, "force": None}
        )
        await editing.save(current_backend().for_projects, [edit])
    return json_response(Promotion(**dict(result), promoted=promoted, dry_run=dry_run))


async def _judged(key: str, *own: str) -> Significance:
    if (experiment := (await current_backend().definitions.catalog()).experiments.get(key)) is None:
        raise editing.not_found(Key("experiments", key))
    metric = cast("Goal", one_of("metric", get_args(Goal), experiment.metric))
    chosen = replace(selection("metric", *own, window=None), experiment=key)
    counts = await (await fresh_store()).variant_counts(chosen)
    return judge(key, experiment, metric, arms_of(experiment, metric, counts))
