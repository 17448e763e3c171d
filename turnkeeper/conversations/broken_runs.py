"""Ending a workflow's run that no worker can replay. The next one begins from the record."""

import logging
from itertools import takewhile

from temporalio.api.enums.v1 import TimeoutType
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import WorkflowExecutionDescription, WorkflowExecutionStatus

from turnkeeper.conversations.histories import Histories

log = logging.getLogger(__name__)

_FAILURES = 2
# Ending the run would leave the outcome of a tool's call unknown.
_FAILURES_AMID_AN_ACTIVITY = 4
_EVENTS_LOOKED_AT = 50


async def end_if_broken(histories: Histories, id: str) -> bool:
    """Whether there is now none running."""
    return await _end_if_broken(histories, id, await histories.describe(id))


async def has_faltered(histories: Histories, id: str) -> bool:
    """Its run is over, or its latest task failed. A broken one is ended."""
    run = await histories.describe(id)
    if run is None or await _end_if_broken(histories, id, run):
        return True
    return await _failures_in_a_row(histories, run) > 0


async def is_at_work(histories: Histories, id: str) -> bool:
    """Its workflow has a task or an activity under way. A broken one is ended."""
    run = await histories.describe(id)
    if run is None or await _end_if_broken(histories, id, run):
        return False
    described = run.raw_description
    return bool(described.pending_activities) or described.HasField("pending_workflow_task")


async def _end_if_broken(
    histories: Histories, id: str, run: WorkflowExecutionDescription | None
) -> bool:
    if run is None or run.status != WorkflowExecutionStatus.RUNNING:
        return True
    enough = _FAILURES_AMID_AN_ACTIVITY if run.raw_description.pending_activities else _FAILURES
    if await _failures_in_a_row(histories, run) < enough:
        return False
    log.warning("The workflow of %s keeps failing, and is begun again.", id)
    # By its id, since another process may have ended it, and the next may have begun.
    await histories.terminate(id, "Its workflow task kept failing.", run.run_id)
    return True


async def _failures_in_a_row(histories: Histories, run: WorkflowExecutionDescription) -> int:
    """A signal starts the count of attempts again, and the history has only each count's first."""
    task = run.raw_description.pending_workflow_task
    if task.attempt <= 1 and not task.HasField("started_time"):
        return 0
    events = await histories.latest_events(run, _EVENTS_LOOKED_AT)
    since_a_success = takewhile(
        lambda event: not event.HasField("workflow_task_completed_event_attributes"), events
    )
    return max(sum(map(_is_a_failure, since_a_success)), task.attempt - 1)


def _is_a_failure(event: HistoryEvent) -> bool:
    """A task that only waited too long for a dead worker is none."""
    timeout = event.workflow_task_timed_out_event_attributes.timeout_type
    overran = timeout == TimeoutType.TIMEOUT_TYPE_START_TO_CLOSE
    return overran or event.HasField("workflow_task_failed_event_attributes")
