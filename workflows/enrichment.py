"""Classifying finished sessions. Its history holds ids and counts, and never content."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.exceptions import ActivityError

from turnkeeper.analytics.activity_types import (
    CLASSIFY,
    ENRICHMENT_WORKFLOW,
    FIND_UNCLASSIFIED,
    REPORT_ENRICHMENT,
    Batch,
    Classified,
    Enriched,
)
from turnkeeper.operations.activity_types import Cycle
from workflows import activity_calls


@workflow.defn(name=ENRICHMENT_WORKFLOW)
class EnrichmentWorkflow:
    @workflow.run
    async def run(self, cycle: Cycle) -> Enriched:
        done = cycle.enriched
        while not done.obstacle:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(cycle.but(enriched=done))
            began = workflow.now()
            batch = await activity_calls.start(FIND_UNCLASSIFIED, done.left, "find")
            outcomes = await self._classify(batch)
            done = done.plus(outcomes, (workflow.now() - began) // timedelta(milliseconds=1))
            if not outcomes:
                done = done.but(
                    obstacle=batch.obstacle or ("the model did not answer" if done.left else "")
                )
                break
            # A few failures may be those sessions' own. So many in a row are the model's.
            if outcomes[-3:] == ["error"] * 3:
                done = done.but(obstacle="the model did not answer")
        await activity_calls.start(REPORT_ENRICHMENT, done, "report")
        return done

    async def _classify(self, batch: Batch) -> list[Classified]:
        slots = asyncio.Semaphore(batch.at_once)

        async def one(id: str) -> Classified:
            async with slots:
                with suppress(ActivityError):
                    return await activity_calls.start(CLASSIFY, id, "classify")
                return "error"

        return await asyncio.gather(*map(one, batch.ids))
