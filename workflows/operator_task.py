"""One activity that an operator is waiting for."""

from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

from turnkeeper.operations.activity_types import OPERATOR_TASK_WORKFLOW


@workflow.defn(name=OPERATOR_TASK_WORKFLOW)
class OperatorTaskWorkflow:
    @workflow.run
    async def run(self, activity: str, argument: Any) -> Any:
        return await workflow.execute_activity(
            activity,
            argument,
            start_to_close_timeout=timedelta(minutes=20),
            heartbeat_timeout=timedelta(seconds=30),
            # Whether to repeat a call is the very thing that the operator decides.
            retry_policy=RetryPolicy(maximum_attempts=1),
        )
