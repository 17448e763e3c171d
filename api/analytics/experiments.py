"""How an experiment stands, and promoting its winner."""

from dataclasses import replace
from typing import Annotated, get_args

from api.analytics.selecting import PREFIX, AllSessions, fresh_store, one_of
from api.http.arguments.signature import From
from api.http.bodies import Body
from api.http.context import current_backend
from api.http.endpoint import Routes
from turnkeeper.analytics.significance import Significance, arms_of, judge
from turnkeeper.projects import editing
from turnkeeper.projects.catalog import Key
from turnkeeper.projects.experiments import Experiment, Goal

routes = Routes("experiments", prefix=PREFIX)


class Trial(Body):
    dry_run: bool = False


class Promotion(Significance):
    """The result, and what was done about it."""

    promoted: bool
    dry_run: bool


async def _experiment(key: str) -> Experiment:
    if (experiment := (await current_backend().definitions.catalog()).experiments.get(key)) is None:
        raise editing.not_found(Key("experiments", key))
    return experiment


@routes.get("/experiment/<key>/significance", "monitor")
async def significance(
    *,
    key: str,
    experiment: Annotated[Experiment, From(_experiment)],
    metric: Annotated[Goal | None, one_of(get_args(Goal))] = None,
    chosen: AllSessions,
) -> Significance:
    """Test the variants against each other, on the experiment's `metric` or the one given."""
    metric = metric or experiment.metric
    counts = await (await fresh_store()).variant_counts(replace(chosen, experiment=key))
    return judge(key, experiment, metric, arms_of(experiment, metric, counts))


@routes.post("/experiment/<key>/promote", "designer")
async def promote(
    *,
    key: str,
    body: Trial,
    dry_run: bool = False,
    result: Annotated[Significance, From(significance)],
) -> Promotion:
    """Give everyone the winning variant. With no winner, or with `dryRun`, nothing changes."""
    dry_run = body.dry_run or dry_run
    if promoted := bool(result.winner and not dry_run):
        edit = editing.Edit(
            Key("experiments", key), "merge", {"winner": result.winner, "force": None}
        )
        await editing.save(current_backend().for_projects, [edit])
    return Promotion(**dict(result), promoted=promoted, dry_run=dry_run)
