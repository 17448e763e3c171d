"""Telling a conversation's workflow what has happened. It is started if it is not running."""

import asyncio
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.workflow_ids import WAKE_SIGNAL, conversation_workflow_id
from turnkeeper.channels.lanes import CHANNEL_WORKFLOW, Lane
from turnkeeper.conversations import activity_types
from turnkeeper.conversations.broken_runs import end_if_broken, has_faltered
from turnkeeper.conversations.histories import Histories
from turnkeeper.conversations.people import PersonInput
from turnkeeper.flows.inputs import FlowInput
from turnkeeper.infra.temporal.client import RPC_TIMEOUT, TASK_TIMEOUT, Temporal

Result = TypeVar("Result")

_SECONDS_FOR_A_WORKER_TO_ANSWER = 0.5
_SECONDS_OF_SIGNALS = 5
_SECONDS_TO_LOOK_AT_A_RUN = 2
_SECONDS_FOR_A_RUN_TO_RECOVER = 30
_SECONDS_BETWEEN_TRIES = 0.5


class ConversationWorkflows:
    def __init__(self, temporal: Temporal, histories: Histories) -> None:
        self._temporal = temporal
        self._histories = histories
        self._signals_until = 0.0

    async def wake_at_once(self, conversation: str, turn: int) -> None:
        """An update reaches a worker before Temporal stores anything, which saves two writes.

        But it is lost unless a worker takes it, so signals are used while workers are slow or gone.
        """
        if time.monotonic() >= self._signals_until:
            name, id = activity_types.ARRIVED_UPDATE, str(turn)
            offer = asyncio.create_task(
                self._temporal.offer(*_workflow_of(conversation), name, [turn], update_id=id)
            )
            try:
                await asyncio.wait([offer], timeout=_SECONDS_FOR_A_WORKER_TO_ANSWER)
            finally:
                offer.cancel()
            if offer.done() and offer.result():
                return
            self._signals_until = time.monotonic() + _SECONDS_OF_SIGNALS
        await self.wake(conversation, turn)

    async def wake(self, conversation: str, last_turn: int) -> None:
        await self._signal(conversation, WAKE_SIGNAL, last_turn)

    async def stop(self, conversation: str, turn: int) -> None:
        await self._signal(conversation, activity_types.STOP_SIGNAL, turn)

    async def close(self, conversation: str, after_turn: int) -> None:
        await self._signal(conversation, activity_types.CLOSE_SIGNAL, after_turn)

    async def compact(self, conversation: str) -> activity_types.SummaryResult:
        return await self._update(
            conversation, activity_types.COMPACT_UPDATE, [], activity_types.SummaryResult
        )

    async def act(self, conversation: str, event: FlowInput) -> bool:
        """Give the flow an input from outside. False if it has come too late to apply."""
        return await self._update(
            conversation, activity_types.ACT_UPDATE, [activity_types.Input(input=event)], bool
        )

    async def attend(self, conversation: str, event: PersonInput) -> bool:
        request = activity_types.Attendance(input=event)
        return await self._update(conversation, activity_types.ATTEND_UPDATE, [request], bool)

    async def start_schedule(self, conversation: str, number: int, at: datetime) -> None:
        """No worker holds it until it is due. If this fails, the sweep starts it then."""
        with suppress(RPCError):
            await self._temporal.client.start_workflow(
                activity_types.SCHEDULE_WORKFLOW,
                activity_types.Due(conversation=conversation, number=number),
                id=_schedule_id(conversation, number),
                task_queue=self._temporal.task_queue,
                task_timeout=TASK_TIMEOUT,
                start_delay=max(at - datetime.now(UTC), timedelta()),
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                rpc_timeout=RPC_TIMEOUT,
            )

    async def end_schedule(self, conversation: str, number: int) -> None:
        """If this fails, the workflow finds nothing to start when it is due."""
        handle = self._temporal.client.get_workflow_handle(_schedule_id(conversation, number))
        with suppress(RPCError):
            await handle.terminate(reason="It was called off.", rpc_timeout=RPC_TIMEOUT)

    async def wake_lane(self, lane: Lane) -> None:
        """If this fails, the workers' search wakes it."""
        with suppress(RefusedError):
            await self._temporal.signal(CHANNEL_WORKFLOW, lane, lane.workflow_id, WAKE_SIGNAL, [])

    async def end_broken_run(self, conversation: str) -> None:
        with suppress(RPCError, TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_LOOK_AT_A_RUN):
                await end_if_broken(self._histories, conversation)

    async def _signal(self, conversation: str, name: str, turn: int) -> None:
        await self._temporal.signal(*_workflow_of(conversation), name, [turn])

    async def _update(
        self, conversation: str, name: str, arguments: list[object], result_type: type[Result]
    ) -> Result:
        request = *_workflow_of(conversation), name, arguments, str(uuid.uuid4())
        last_try = time.monotonic() + _SECONDS_FOR_A_RUN_TO_RECOVER
        while True:
            try:
                return await self._temporal.update(*request, result_type)
            except RefusedError as error:
                if time.monotonic() > last_try or not await self._may_pass(conversation, error):
                    raise
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)

    async def _may_pass(self, conversation: str, refusal: RefusedError) -> bool:
        """A run whose task is failing takes no update. It soon recovers, or is ended here."""
        if refusal.code in (Code.NO_WORKER, Code.SERVICE_UNAVAILABLE):
            with suppress(RPCError, TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_LOOK_AT_A_RUN):
                    faltered = await has_faltered(self._histories, conversation)
                # Temporal has just answered, so it was the run that was unavailable.
                return faltered or refusal.code == Code.SERVICE_UNAVAILABLE
        return False


def _schedule_id(conversation: str, number: int) -> str:
    return f"schedule-{conversation}-{number}"


def _workflow_of(conversation: str) -> tuple[str, activity_types.Start, str]:
    start = activity_types.Start(conversation=conversation)
    return activity_types.CONVERSATION_WORKFLOW, start, conversation_workflow_id(conversation)
