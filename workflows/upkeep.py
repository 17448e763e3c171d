"""Enrichment, retention and erasure. Their histories hold ids and counts, and never content."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.exceptions import ActivityError, WorkflowAlreadyStartedError

with workflow.unsafe.imports_passed_through():
    from turnkeeper.core import calls
    from workflows import activity_calls

# An activity learns within a heartbeat that its workflow is gone.
_SECONDS_FOR_ACTIVITIES = 4
# An upload that was let in before the tombstone may take this long to be read and stored.
_SECONDS_FOR_REQUESTS = 600


@workflow.defn(name=calls.SCHEDULED_WORKFLOW)
class ScheduledWorkflow:
    """A schedule gives each run its own id. One fixed id keeps it apart from a manual cycle."""

    @workflow.run
    async def run(self, name: str, id: str) -> None:
        with suppress(WorkflowAlreadyStartedError):
            await workflow.execute_child_workflow(
                name, calls.Cycle(), id=id, task_timeout=workflow.info().task_timeout
            )


@workflow.defn(name=calls.ENRICHMENT_WORKFLOW)
class EnrichmentWorkflow:
    @workflow.run
    async def run(self, cycle: calls.Cycle) -> calls.Enriched:
        done = cycle.enriched
        while not done.obstacle:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(cycle.but(enriched=done))
            began = workflow.now()
            batch = await activity_calls.start(
                calls.FIND_UNCLASSIFIED, done.left, calls.Batch, "find"
            )
            outcomes = await self._classify(batch)
            done = done.plus(outcomes, (workflow.now() - began) // timedelta(milliseconds=1))
            if not outcomes:
                done = done.but(
                    obstacle=batch.obstacle or "the model did not answer" * bool(done.left)
                )
                break
            # A few failures may be those sessions' own. So many in a row are the model's.
            if outcomes[-3:] == ["error"] * 3:
                done = done.but(obstacle="the model did not answer")
        await activity_calls.start(calls.REPORT_ENRICHMENT, done, bool, "report")
        return done

    async def _classify(self, batch: calls.Batch) -> list[calls.Classified]:
        slots = asyncio.Semaphore(batch.at_once)

        async def one(id: str) -> calls.Classified:
            async with slots:
                with suppress(ActivityError):
                    return await activity_calls.start(calls.CLASSIFY, id, str, "classify")  # type: ignore[arg-type]
                return "error"

        return await asyncio.gather(*map(one, batch.ids))


@workflow.defn(name=calls.RETENTION_WORKFLOW)
class RetentionWorkflow:
    @workflow.run
    async def run(self, cycle: calls.Cycle) -> calls.Expired:
        done = cycle.expired or calls.Expired(dry_run=cycle.dry_run, mark=workflow.info().run_id)
        while True:
            done = await activity_calls.start(calls.EXPIRE, done, calls.Expired, "expire")
            if done.after is None:
                return done
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(cycle.but(expired=done))


@workflow.defn(name=calls.ERASURE_WORKFLOW)
class ErasureWorkflow:
    @workflow.run
    async def run(self, erasure: calls.Erasure) -> None:
        await self._sweep_until_clean(erasure)
        await workflow.sleep(_SECONDS_FOR_REQUESTS, summary=calls.Label("stragglers"))
        await self._sweep_until_clean(erasure.but(last=True))

    async def _sweep_until_clean(self, erasure: calls.Erasure) -> None:
        pause = _SECONDS_FOR_ACTIVITIES
        while await activity_calls.start(calls.SWEEP, erasure, bool, "sweep"):
            await workflow.sleep(pause, summary=calls.Label("runs"))
            pause = min(pause + 1, 300)
