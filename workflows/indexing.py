"""Indexing one site, a job at a time; and one search, for a process that cannot reach the index."""

from temporalio import workflow
from temporalio.exceptions import ActivityError

with workflow.unsafe.imports_passed_through():
    from turnkeeper.core import calls
    from workflows import activity_calls


@workflow.defn(name=calls.INDEXING_WORKFLOW)
class IndexingWorkflow:
    """All its progress is in MongoDB, so a new run simply looks at what is left."""

    def __init__(self) -> None:
        self._woken = True

    @workflow.signal(name=calls.WAKE_SIGNAL)
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, site: str) -> None:
        while self._woken:
            self._woken = False
            try:
                await self._do_a_job(site)
            except ActivityError as error:
                failed = calls.FailedJob(site=site, cause=activity_calls.cause_of(error))
                if await activity_calls.start(calls.FAIL_JOB, failed, bool, "fail"):
                    self._woken = True

    async def _do_a_job(self, site: str) -> None:
        step = await self._repeat(site, calls.READ_INPUTS, site, None)
        request = calls.IndexRequest(site=site, job=step.job)
        await self._repeat(site, calls.INDEX_DOCUMENTS, request, _index_queue())
        if step.job:
            await activity_calls.start(calls.FINISH_JOB, step.job, bool, "finish")
            self._woken = True

    async def _repeat(
        self, site: str, name: str, argument: object, queue: str | None
    ) -> calls.IndexStep:
        while True:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(site)
            step = await activity_calls.start(name, argument, calls.IndexStep, site, queue)
            if not step.more:
                return step
            if step.pause_seconds:
                await workflow.sleep(step.pause_seconds, summary=calls.Label("obstacle"))


@workflow.defn(name=calls.SEARCH_WORKFLOW)
class SearchWorkflow:
    @workflow.run
    async def run(self, request: calls.SearchRequest) -> calls.SearchResult:
        label = ", ".join(request.sites)[:150]
        return await activity_calls.start(
            calls.SEARCH, request, calls.SearchResult, label, _index_queue()
        )


def _index_queue() -> str:
    return calls.index_queue(workflow.info().task_queue)
