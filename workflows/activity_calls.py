"""How every activity is called: retried until it succeeds, and taken over if its worker dies."""

from datetime import timedelta
from typing import TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from turnkeeper.core.calls import Label

Result = TypeVar("Result")

# Attempts are unlimited, so that a store outage is waited out. An activity reports a provider's
# failure as a result, not as an error.
_RETRIES = RetryPolicy(
    initial_interval=timedelta(milliseconds=100), maximum_interval=timedelta(seconds=5)
)


def start(
    name: str,
    argument: object,
    result_type: type[Result],
    label: str,
    task_queue: str | None = None,
) -> workflow.ActivityHandle[Result]:
    return workflow.start_activity(
        name,
        argument,
        result_type=result_type,
        task_queue=task_queue,
        summary=Label(label),
        start_to_close_timeout=timedelta(hours=2),
        heartbeat_timeout=timedelta(seconds=3),
        retry_policy=_RETRIES,
        # A stopped answer still has its partial text to store.
        cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    )
