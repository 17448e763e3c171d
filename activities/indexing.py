"""The steps of indexing, and searching. Those that touch Qdrant have a task queue of their own."""

import asyncio
import logging

from temporalio import activity

from turnkeeper.adapters.mongo.driver import OUTAGES
from turnkeeper.adapters.qdrant.index import Index, QdrantError
from turnkeeper.core import calls
from turnkeeper.core.model_errors import ModelError
from turnkeeper.core.sites import Job, JobInput, JobProblem
from turnkeeper.services.backend import Backend
from turnkeeper.services.indexing.embedding import index_some
from turnkeeper.services.indexing.inputs import InputReader
from turnkeeper.services.search.ranking import rank

log = logging.getLogger(__name__)

_INPUTS_IN_A_STEP = 16
_SECONDS_BEFORE_A_RETRY = 5


class Indexing:
    def __init__(self, backend: Backend, index: Index) -> None:
        self._backend = backend
        self._index = index

    @activity.defn(name=calls.READ_INPUTS)
    async def read_inputs(self, site: str) -> calls.IndexStep:
        """Some of the inputs of the site's oldest job, and after the last, its deletions."""
        jobs = self._backend.jobs
        job = await jobs.next_of(site)
        if job is None or job.state == "indexing":
            return calls.IndexStep(job=job.id if job else None)
        inputs = await jobs.unread(job, _INPUTS_IN_A_STEP)
        # Few at once, so that a website is not flooded and visitors' uploads are not held up.
        for pair in (inputs[at : at + 2] for at in range(0, len(inputs), 2)):
            await asyncio.gather(*(self._read(job, input) for input in pair))
        if not inputs:
            await jobs.update(job, state="indexing", deleted=await self._prune(job))
        return calls.IndexStep(job=job.id, more=bool(inputs))

    @activity.defn(name=calls.INDEX_DOCUMENTS)
    async def index_documents(self, request: calls.IndexRequest) -> calls.IndexStep:
        obstacle, pause, more = "", 0.0, True
        try:
            more = await index_some(self._backend, self._index, request.site)
        except (ModelError, QdrantError) as error:
            log.warning("Indexing %r has to wait. %s", request.site, error)
            obstacle = str(error)
            pause = min(getattr(error, "retry_after", None) or _SECONDS_BEFORE_A_RETRY, 600)
        if job := await self._backend.jobs.get(request.job or ""):
            await self._backend.jobs.update(job, obstacle=obstacle)
        return calls.IndexStep(job=request.job, more=more, pause_seconds=pause)

    @activity.defn(name=calls.FINISH_JOB)
    async def finish_job(self, id: str) -> bool:
        await self._backend.jobs.drop_uploads(id)
        if job := await self._backend.jobs.get(id):
            await self._backend.jobs.update(
                job, state="done", changes=await self._backend.documents.changes(job)
            )
        return True

    @activity.defn(name=calls.FAIL_JOB)
    async def fail_job(self, failed: calls.FailedJob) -> bool:
        """So that the site's later jobs get their turn. Whether there was one."""
        jobs = self._backend.jobs
        if job := await jobs.next_of(failed.site):
            whole = JobInput(job=job.id, name="(the job)", kind="records")
            await jobs.add_inputs([whole])
            await jobs.mark_read(whole, [JobProblem(input=whole.name, cause=failed.cause)])
            await self.finish_job(job.id)
        return job is not None

    @activity.defn(name=calls.SEARCH)
    async def search(self, request: calls.SearchRequest) -> calls.SearchResult:
        try:
            return calls.SearchResult(hits=tuple(await rank(self._backend, self._index, request)))
        except QdrantError as error:
            return calls.SearchResult(obstacle=str(error))

    async def _read(self, job: Job, input: JobInput) -> None:
        try:
            problems = await InputReader(
                self._backend, await self._backend.settings(), job, input
            ).read()
        except OUTAGES:
            raise
        # Retrying would fail the same way for ever, and hold up every other input.
        except Exception as error:
            log.exception("Reading %r failed.", input.name)
            problems = [
                JobProblem(
                    input=input.name, cause=f"It could not be read ({type(error).__name__})."
                )
            ]
        await self._backend.jobs.mark_read(input, problems)

    async def _prune(self, job: Job) -> int:
        failed = [
            input for input, problem in await self._backend.jobs.problems(job) if problem.fatal
        ]
        # Without its sitemap, nothing says which pages are gone.
        blind = any(
            input.kind == "sitemap" or input.name.lower().endswith((".xml", ".gz"))
            for input in failed
        )
        if job.source is None or blind:
            return 0
        return await self._backend.documents.prune(job, [input.name for input in failed])
