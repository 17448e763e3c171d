"""How many workflow tasks a worker takes at once.

A task from the common queue may need its history replayed, as all of a dead worker's do. Replays
share one core, so many at once all overrun their timeout, and are then all begun again.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from temporalio.worker import (
    CustomSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
)

WORKFLOW_TASKS = 8
_FROM_THE_COMMON_QUEUE = 2


@dataclass
class _Permit(SlotPermit):
    slots: asyncio.Semaphore


class WorkflowSlots(CustomSlotSupplier):
    """Temporal calls all but `reserve_slot` from threads of its own."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._cached = asyncio.Semaphore(WORKFLOW_TASKS - _FROM_THE_COMMON_QUEUE)
        self._common = asyncio.Semaphore(_FROM_THE_COMMON_QUEUE)

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        slots = self._cached if ctx.is_sticky else self._common
        await slots.acquire()
        return _Permit(slots)

    def try_reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit | None:
        """Only for workflows that are started eagerly, which none is."""
        return None

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        pass

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        assert isinstance(ctx.permit, _Permit)
        # The loop may have closed.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(ctx.permit.slots.release)
