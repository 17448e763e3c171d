"""Having a worker run one activity while an operator waits. Only workers have keys and tools."""

import uuid
from datetime import timedelta

from temporalio.client import WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy

from turnkeeper.base.activity_refs import ActivityRef, Argument, Result
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.infra.temporal.client import TASK_TIMEOUT, Temporal
from turnkeeper.operations.activity_types import OPERATOR_TASK_WORKFLOW

_TIMEOUT = timedelta(minutes=21)


class OperatorTasks:
    def __init__(self, temporal: Temporal) -> None:
        self._temporal = temporal

    async def run(
        self, activity: ActivityRef[Argument, Result], argument: Argument, name: str = ""
    ) -> Result:
        """Two with one `name` at the same time are one task."""
        if not await self._temporal.has_worker():
            raise RefusedError(Code.NO_WORKER, "This needs a running worker.")
        try:
            result: Result = await self._temporal.client.execute_workflow(
                OPERATOR_TASK_WORKFLOW,
                args=[activity.name, argument],
                id=f"{OPERATOR_TASK_WORKFLOW}-{name or uuid.uuid4().hex}",
                task_queue=self._temporal.task_queue,
                task_timeout=TASK_TIMEOUT,
                execution_timeout=_TIMEOUT,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                result_type=activity.result_type,
            )
        except WorkflowFailureError as error:
            detail = "The worker did not finish, and may have done part of it. See its log."
            raise RefusedError(Code.NO_WORKER, detail) from error
        return result
