"""Starting the workflows that the record says have something due, and Temporal has lost."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from temporalio.client import WorkflowExecutionStatus

from turnkeeper.services.backend import Backend

# A workflow that runs has acted by then, so few are asked after needlessly.
_GRACE = timedelta(seconds=5)
_BATCH = 500


async def revive_overdue(backend: Backend) -> None:
    now = datetime.now(UTC) - _GRACE
    idle = timedelta(seconds=(await backend.settings()).conversations.idle_seconds)
    await _revive_all(backend, "due", now)
    await _revive_all(backend, "resting_since", now - idle)


async def _revive_all(
    backend: Backend, mark: Literal["due", "resting_since"], before: datetime
) -> None:
    last = ""
    while ids := await backend.surveys.marked_before(mark, before, last, _BATCH):
        for id in ids:
            run = await backend.histories.describe(id)
            # A signal to one that runs, and is only slow, would lengthen its history.
            if run is None or run.status != WorkflowExecutionStatus.RUNNING:
                await _revive(backend, id)
        last = ids[-1]


async def _revive(backend: Backend, id: str) -> None:
    if conversation := await backend.conversations.find(id):
        state = await backend.conversations.state(conversation)
        if state.due or state.may_close:
            await backend.workflows.wake(id, state.cursor)
