"""Starting one flow that was scheduled. The workflow's own start is delayed until then."""

from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.exceptions import ActivityError

from turnkeeper.conversations.activity_types import SCHEDULE_WORKFLOW, START_SCHEDULED_FLOW, Due
from workflows import activity_calls

# After these, the workers' sweep begins another run.
_TRIES = 200
_LONGEST_PAUSE_SECONDS = 30


@workflow.defn(name=SCHEDULE_WORKFLOW)
class ScheduledFlowWorkflow:
    @workflow.run
    async def run(self, due: Due) -> None:
        for tries in range(1, _TRIES):
            with suppress(ActivityError):
                if await activity_calls.start(START_SCHEDULED_FLOW, due, "start the flow"):
                    return
            await workflow.sleep(timedelta(seconds=min(tries, _LONGEST_PAUSE_SECONDS)))
