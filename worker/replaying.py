"""Checking recorded histories against the workflow code that is installed."""

import re
from typing import NamedTuple

from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import WorkflowHistory
from temporalio.converter import DataConverter
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.worker import Replayer

from turnkeeper.infra.temporal.client import BUILD_ID
from turnkeeper.operations.history_steps import type_of
from worker.decision_log import DecisionLog, OtherDecision
from worker.main import RUNNER, WORKFLOWS


class Divergence(NamedTuple):
    event: HistoryEvent
    cause: str

    def __str__(self) -> str:
        activity = self.event.activity_task_scheduled_event_attributes.activity_type.name
        what = " ".join(filter(None, (type_of(self.event), activity)))
        return f"event {self.event.event_id} ({what}): {self.cause}"


class Verdict(NamedTuple):
    divergence: Divergence | None
    """Where the history stops running under this code."""
    other_decisions: list[OtherDecision]
    """Where this code would have decided otherwise. Empty if the history does not run."""


class Checker:
    def __init__(self, converter: DataConverter) -> None:
        self._converter = converter
        self._log = DecisionLog()
        self._replayer = Replayer(
            workflows=WORKFLOWS,
            build_id=BUILD_ID,
            workflow_runner=RUNNER,
            data_converter=converter,
            interceptors=[self._log],
            runtime=Runtime(telemetry=TelemetryConfig(logging=None)),
        )

    async def check(self, history: WorkflowHistory) -> Verdict:
        if cause := await self._failure(history, len(history.events)):
            # After a divergence, steps no longer pair up with the recorded ones.
            return Verdict(await self._first_divergence(history, cause), [])
        return Verdict(None, await self._log.other_decisions(history, self._converter))

    async def _first_divergence(self, history: WorkflowHistory, cause: str) -> Divergence:
        events = history.events
        # Temporal seldom names the event, so the first workflow task that fails is searched for.
        ends = [n for n, event in enumerate(events, 1) if type_of(event) == "WorkflowTaskStarted"]
        low, high = 0, len(ends)
        while low < high:
            middle = (low + high) // 2
            if earlier := await self._failure(history, ends[middle]):
                high, cause = middle, earlier
            else:
                low = middle + 1
        if named := re.search(r"HistoryEvent\(id: (\d+)", cause):
            return Divergence(events[int(named[1]) - 1], cause)
        # A task's commands are compared when the next one begins. Its own errors come at once.
        if "[TMPRL1100]" not in cause or not low:
            return Divergence(
                events[ends[min(low, len(ends) - 1)] - 1] if ends else events[0], cause
            )
        task = events[ends[low - 1] : ends[low] if low < len(ends) else None]
        commands = [event for event in task if _is_command(event)] or [task[0]]
        blamed = (e for e in commands if f"'{_activity_of(e)}'" in cause)
        return Divergence(next(blamed, commands[0]), cause)

    async def _failure(self, history: WorkflowHistory, length: int) -> str | None:
        self._log.clear()
        part = WorkflowHistory(history.workflow_id, history.events[:length])
        result = await self._replayer.replay_workflow(part, raise_on_replay_failure=False)
        if result.replay_failure is None:
            return None
        text = str(result.replay_failure)
        inner = re.search(r'message: "((?:[^"\\]|\\.)+)"', text)
        return (inner[1] if inner else text)[:500]


def _is_command(event: HistoryEvent) -> bool:
    details = getattr(event, event.WhichOneof("attributes") or "", None)
    return bool(getattr(details, "workflow_task_completed_event_id", 0))


def _activity_of(event: HistoryEvent) -> str:
    return event.activity_task_scheduled_event_attributes.activity_type.name
