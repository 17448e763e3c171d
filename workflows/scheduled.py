"""What a schedule starts."""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import WorkflowAlreadyStartedError

from turnkeeper.operations.activity_types import SCHEDULED_WORKFLOW, Cycle


@workflow.defn(name=SCHEDULED_WORKFLOW)
class ScheduledWorkflow:
    """A schedule gives each run its own id. One fixed id keeps it apart from a manual cycle."""

    @workflow.run
    async def run(self, name: str, id: str) -> None:
        with suppress(WorkflowAlreadyStartedError):
            await workflow.execute_child_workflow(
                name, Cycle(), id=id, task_timeout=workflow.info().task_timeout
            )
