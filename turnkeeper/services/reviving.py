"""Starting the workflows that the record says have something due, and Temporal has lost."""

from datetime import UTC, datetime, timedelta

from temporalio.client import WorkflowExecutionStatus

from turnkeeper.services.backend import Backend

# A workflow that runs has acted by then, so few are asked after needlessly.
_GRACE = timedelta(seconds=5)
_BATCH = 500


async def revive_overdue(backend: Backend) -> None:
    before, last = datetime.now(UTC) - _GRACE, ""
    while ids := await backend.surveys.due_before(before, last, _BATCH):
        for id in ids:
            run = await backend.histories.describe(id)
            # A signal to one that runs, and is only slow, would lengthen its history.
            if run is None or run.status != WorkflowExecutionStatus.RUNNING:
                await _revive(backend, id, before)
        last = ids[-1]


async def _revive(backend: Backend, id: str, before: datetime) -> None:
    if conversation := await backend.conversations.find(id):
        state = await backend.conversations.state(conversation)
        if state.due and state.due < before:
            await backend.workflows.wake(id, state.cursor)
