"""Asking a worker to index a site, or to search for a process that cannot reach the index."""

import uuid
from datetime import timedelta

from temporalio.client import WorkflowFailureError
from temporalio.service import RPCError

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.workflow_ids import WAKE_SIGNAL
from turnkeeper.infra.temporal.client import RPC_TIMEOUT, TASK_TIMEOUT, Temporal, unavailable
from turnkeeper.search.activity_types import (
    INDEXING_WORKFLOW,
    SEARCH_WORKFLOW,
    SearchRequest,
    SearchResult,
)

_SEARCH_TIMEOUT = timedelta(seconds=30)


class SearchWorkflows:
    def __init__(self, temporal: Temporal) -> None:
        self._temporal = temporal

    async def wake_indexing(self, site: str) -> None:
        id = f"indexing-{self._temporal.task_queue}-{site}"
        await self._temporal.signal(INDEXING_WORKFLOW, site, id, WAKE_SIGNAL, [])

    async def search(self, request: SearchRequest, conversation: str) -> SearchResult:
        try:
            result: SearchResult = await self._temporal.client.execute_workflow(
                SEARCH_WORKFLOW,
                request,
                id=f"search-{conversation}-{uuid.uuid4().hex}",
                task_queue=self._temporal.task_queue,
                task_timeout=TASK_TIMEOUT,
                execution_timeout=_SEARCH_TIMEOUT,
                result_type=SearchResult,
                rpc_timeout=RPC_TIMEOUT,
            )
        except WorkflowFailureError as error:
            raise RefusedError(Code.NO_WORKER, "No worker that has the index answered.") from error
        except RPCError as error:
            raise unavailable() from error
        return result
