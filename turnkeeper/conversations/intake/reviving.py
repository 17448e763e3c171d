"""Starting the workflows that the record says have something due, and that are lost or broken."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from turnkeeper.conversations.actions import scheduled_flows
from turnkeeper.conversations.broken_runs import end_if_broken
from turnkeeper.conversations.storage.stores import ConversationStores

# A workflow that runs has acted by then, so few are asked after needlessly.
_GRACE = timedelta(seconds=5)
_BATCH = 500


async def revive_overdue(stores: ConversationStores) -> None:
    now = datetime.now(UTC) - _GRACE
    idle = timedelta(seconds=(await stores.definitions.settings()).conversations.idle_seconds)
    await _revive_all(stores, "due", now)
    await _revive_all(stores, "resting_since", now - idle)
    await scheduled_flows.revive_overdue(stores)


async def _revive_all(
    stores: ConversationStores,
    mark: Literal["due", "resting_since"],
    before: datetime,
) -> None:
    last = ""
    while ids := await stores.queries.marked_before(mark, before, last, _BATCH):
        for id in ids:
            # A signal to one that runs, and is only slow, would lengthen its history.
            if await end_if_broken(stores.histories, id):
                await _revive(stores, id)
        last = ids[-1]


async def _revive(stores: ConversationStores, id: str) -> None:
    if conversation := await stores.conversations.find(id):
        state = await stores.conversations.state(conversation)
        if state.due or state.may_close:
            await stores.workflows.wake(id, state.cursor)
