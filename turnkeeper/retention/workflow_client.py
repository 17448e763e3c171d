"""Starting an erasure, and deleting what Temporal has of a conversation."""

from datetime import timedelta

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice import v1 as service
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError, RPCStatusCode

from turnkeeper.base.workflow_ids import conversation_workflow_id
from turnkeeper.infra.temporal.client import TASK_TIMEOUT, Temporal
from turnkeeper.retention.activity_types import ERASURE_WORKFLOW, Erasure
from turnkeeper.subscriptions.activity_types import DELIVERY_WORKFLOW


class ErasureWorkflows:
    def __init__(self, temporal: Temporal) -> None:
        self._client = temporal.client
        self._queue = temporal.task_queue

    async def start_erasure(self, erasure: Erasure) -> None:
        await self._client.start_workflow(
            ERASURE_WORKFLOW,
            erasure,
            id=f"erasure-{erasure.conversation}-{erasure.depth}",
            task_queue=self._queue,
            task_timeout=TASK_TIMEOUT,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            rpc_timeout=timedelta(seconds=5),
        )

    async def delete_runs(self, conversation: str, *, spare_deliveries: bool) -> bool:
        """Whether there were any. Deleting takes effect later, and ends a run that is open."""
        id = conversation_workflow_id(conversation)
        kinds = ("search", "errand", "schedule", *([] if spare_deliveries else [DELIVERY_WORKFLOW]))
        others = (f"WorkflowId STARTS_WITH '{kind}-{conversation}-'" for kind in kinds)
        query = " OR ".join([f"WorkflowId = '{id}'", *others])
        runs = {(run.id, run.run_id) async for run in self._client.list_workflows(query)}
        found = False
        # The list lags, so the latest run is also asked for by name.
        for workflow_id, run_id in (*runs, (id, "")):
            execution = WorkflowExecution(workflow_id=workflow_id, run_id=run_id)
            request = service.DeleteWorkflowExecutionRequest(
                namespace=self._client.namespace, workflow_execution=execution
            )
            try:
                await self._client.workflow_service.delete_workflow_execution(request)
                found = True
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
        return found
