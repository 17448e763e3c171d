"""Waking the workflows that are lost, broken or behind, if the record says that work is due."""

from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime, timedelta
from typing import Literal

from turnkeeper.conversations.actions import scheduled_flows
from turnkeeper.conversations.broken_runs import end_if_broken, is_at_work
from turnkeeper.conversations.state import ConversationState
from turnkeeper.conversations.storage.stores import ConversationStores

# A workflow that runs has acted by then, so few are asked after needlessly.
_GRACE = timedelta(seconds=5)
_BATCH = 500


async def revive_overdue(stores: ConversationStores) -> None:
    now = datetime.now(UTC) - _GRACE
    idle = timedelta(seconds=(await stores.definitions.settings()).conversations.idle_seconds)
    async for id in _marked_before(stores, "due", now):
        # One that runs may have lost the task that stored a typed step, and so not know of this.
        # But a signal to one that is only slow would lengthen its history.
        if not await is_at_work(stores.histories, id):
            await _wake_if(stores, id, lambda state: state.due is not None and state.due < now)
    async for id in _marked_before(stores, "resting_since", now - idle):
        if await end_if_broken(stores.histories, id):
            await _wake_if(stores, id, lambda state: bool(state.due) or state.may_close)
    await scheduled_flows.revive_overdue(stores)


async def _marked_before(
    stores: ConversationStores, mark: Literal["due", "resting_since"], before: datetime
) -> AsyncIterator[str]:
    last = ""
    while ids := await stores.queries.marked_before(mark, before, last, _BATCH):
        for id in ids:
            yield id
        last = ids[-1]


async def _wake_if(
    stores: ConversationStores, id: str, needs_it: Callable[[ConversationState], bool]
) -> None:
    if conversation := await stores.conversations.find(id):
        state = await stores.conversations.state(conversation)
        if needs_it(state):
            await stores.workflows.wake(id, state.cursor)
