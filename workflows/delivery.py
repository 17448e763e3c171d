"""Sending one conversation's events to one subscription, until there are none left."""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ActivityError

from turnkeeper.base.workflow_ids import WAKE_SIGNAL
from turnkeeper.subscriptions.activity_types import (
    DELIVERY_WORKFLOW,
    SEND_NEXT_EVENT,
    Lane,
    Pause,
    delivery_queue,
)
from workflows import activity_calls

_ATTEMPTS_IN_A_RUN = 100
_AFTER_AN_ERROR = Pause(seconds=30)


@workflow.defn(name=DELIVERY_WORKFLOW)
class DeliveryWorkflow:
    def __init__(self) -> None:
        self._is_woken = False

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        self._is_woken = True

    @workflow.run
    async def run(self, lane: Lane) -> None:
        queue = delivery_queue(workflow.info().task_queue)
        for _ in range(_ATTEMPTS_IN_A_RUN):
            self._is_woken = False
            try:
                pause = await activity_calls.start(SEND_NEXT_EVENT, lane, lane.subscription, queue)
            except ActivityError:
                pause = _AFTER_AN_ERROR
            if pause.seconds is None and not self._is_woken:
                return
            if pause.seconds:
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._is_woken, timeout=pause.seconds)
        workflow.continue_as_new(lane)
