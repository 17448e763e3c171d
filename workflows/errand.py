"""One activity that an operator is waiting for."""

from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from turnkeeper.core import calls


@workflow.defn(name=calls.ERRAND_WORKFLOW)
class ErrandWorkflow:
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
