"""How much a worker takes at once."""

import asyncio
import time
from types import SimpleNamespace

from tests.support.waiting import PATIENCE, run_async
from worker.admission import FEWEST_ACTIVITIES, Admission
from worker.workflow_slots import WorkflowSlots


def test_more_than_the_fewest_are_taken_only_while_the_event_loop_keeps_up():
    async def scene():
        admission = Admission()
        running = asyncio.create_task(admission.run())
        for _ in range(FEWEST_ACTIVITIES):
            await admission.reserve_slot(None)

        one_more = asyncio.create_task(admission.reserve_slot(None))
        for _ in range(6):
            await asyncio.sleep(0)
            time.sleep(0.25)  # noqa: ASYNC251
        assert not one_more.done()

        async with asyncio.timeout(PATIENCE):
            await one_more
            for _ in range(2 * FEWEST_ACTIVITIES):
                await admission.reserve_slot(None)
        running.cancel()

    run_async(scene())


def test_a_slot_that_another_thread_releases_goes_to_whoever_waits():
    async def scene():
        admission = Admission()
        while admission.try_reserve_slot(None):
            pass
        waiting = asyncio.create_task(admission.reserve_slot(None))
        await asyncio.sleep(0)
        assert not waiting.done()
        await asyncio.to_thread(admission.release_slot, None)
        await asyncio.wait_for(waiting, PATIENCE)
        assert admission.try_reserve_slot(None) is None

    run_async(scene())


def test_only_two_workflow_tasks_that_may_need_a_replay_are_taken_and_others_go_on():
    async def scene():
        slots = WorkflowSlots()
        common, cached = SimpleNamespace(is_sticky=False), SimpleNamespace(is_sticky=True)
        first, _, third = [asyncio.create_task(slots.reserve_slot(common)) for _ in range(3)]
        other = await asyncio.wait_for(slots.reserve_slot(cached), PATIENCE)
        await asyncio.to_thread(slots.release_slot, SimpleNamespace(permit=other))
        await asyncio.sleep(0)
        assert not third.done()
        await asyncio.to_thread(slots.release_slot, SimpleNamespace(permit=await first))
        await asyncio.wait_for(third, PATIENCE)

    run_async(scene())
