"""Retention and erasure. Their histories hold ids and counts, and never content."""

from temporalio import workflow

from turnkeeper.base.activity_refs import Label
from turnkeeper.operations.activity_types import Cycle
from turnkeeper.retention.activity_types import (
    ERASURE_WORKFLOW,
    EXPIRE,
    RETENTION_WORKFLOW,
    SWEEP,
    Erasure,
    Expired,
)
from workflows import activity_calls

# An activity learns within a heartbeat that its workflow is gone.
_SECONDS_FOR_ACTIVITIES = 4
# An upload that was let in before the tombstone may take this long to be read and stored.
_SECONDS_FOR_REQUESTS = 600


@workflow.defn(name=RETENTION_WORKFLOW)
class RetentionWorkflow:
    @workflow.run
    async def run(self, cycle: Cycle) -> Expired:
        done = cycle.expired or Expired(dry_run=cycle.dry_run, mark=workflow.info().run_id)
        while True:
            done = await activity_calls.start(EXPIRE, done, "expire")
            if done.after is None:
                return done
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(cycle.but(expired=done))


@workflow.defn(name=ERASURE_WORKFLOW)
class ErasureWorkflow:
    @workflow.run
    async def run(self, erasure: Erasure) -> None:
        await self._sweep_until_clean(erasure)
        await workflow.sleep(_SECONDS_FOR_REQUESTS, summary=Label("stragglers"))
        await self._sweep_until_clean(erasure.but(last=True))

    async def _sweep_until_clean(self, erasure: Erasure) -> None:
        pause = _SECONDS_FOR_ACTIVITIES
        while await activity_calls.start(SWEEP, erasure, "sweep"):
            await workflow.sleep(pause, summary=Label("runs"))
            pause = min(pause + 1, 300)
