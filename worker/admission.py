"""How much a worker takes on at once.

A backlog must wait at the server. Inside a worker it would time out and be begun again, which adds
to the load that caused it, until almost nothing finishes.

An answer spends its time waiting for a provider, so there can be many while the worker keeps up.
The machine's spare CPU does not tell whether it does: a worker uses one core, and may get all that
it needs of a machine that other programs keep busy.
"""

import asyncio
import math
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from temporalio.worker import (
    CustomSlotSupplier,
    FixedSizeSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
    WorkerTuner,
)

from worker.workflow_slots import WORKFLOW_TASKS, WorkflowSlots

FEWEST_ACTIVITIES = 16
_MOST_ACTIVITIES = 1000
_SECONDS_BETWEEN_CHECKS = 0.1
_MOST_SECONDS_LATE = 0.1
# So that a backlog cannot all come in before its weight is felt.
_MOST_ADDED_BETWEEN_CHECKS = 16
_MOST_MEMORY_USED = 0.95
_CONTAINER_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Admission(CustomSlotSupplier):
    """Slots for activities. Temporal calls all but `reserve_slot` from threads of its own."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._taken = 0
        self._limit = FEWEST_ACTIVITIES
        self._may_have_room = asyncio.Event()
        self._is_needed = asyncio.Event()

    def tuner(self) -> WorkerTuner:
        return WorkerTuner.create_composite(
            workflow_supplier=WorkflowSlots(),
            activity_supplier=self,
            local_activity_supplier=FixedSizeSlotSupplier(WORKFLOW_TASKS),
            nexus_supplier=FixedSizeSlotSupplier(1),
        )

    async def run(self) -> None:
        """Above the fewest, more are let in for as long as the event loop's timers are on time."""
        most_bytes = _container_memory_limit()
        while True:
            if self._limit == FEWEST_ACTIVITIES and self._taken < FEWEST_ACTIVITIES:
                self._is_needed.clear()
                await self._is_needed.wait()
            due = time.monotonic() + _SECONDS_BETWEEN_CHECKS
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            keeps_up = time.monotonic() - due < _MOST_SECONDS_LATE
            limit = FEWEST_ACTIVITIES
            if keeps_up and self._taken > FEWEST_ACTIVITIES / 2 and _has_memory(most_bytes):
                limit = min(self._taken + _MOST_ADDED_BETWEEN_CHECKS, _MOST_ACTIVITIES)
            self._limit = limit
            self._may_have_room.set()

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        while (permit := self.try_reserve_slot(ctx)) is None:
            self._may_have_room.clear()
            self._is_needed.set()
            await self._may_have_room.wait()
        return permit

    def try_reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit | None:
        with self._lock:
            if self._taken >= self._limit:
                return None
            self._taken += 1
        return SlotPermit()

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        pass

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        with self._lock:
            self._taken -= 1
            was_full = self._taken + 1 == self._limit
        if was_full:
            # The loop may have closed.
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._may_have_room.set)


def _container_memory_limit() -> float:
    try:
        return int(_CONTAINER_MEMORY_LIMIT.read_text())
    except (OSError, ValueError):
        return math.inf


def _has_memory(most_bytes: float) -> bool:
    of_container = psutil.Process().memory_info().rss / most_bytes
    return max(psutil.virtual_memory().percent / 100, of_container) < _MOST_MEMORY_USED
