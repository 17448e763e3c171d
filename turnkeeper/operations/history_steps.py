"""Temporal's events, gathered into the steps that an operator thinks in."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from temporalio.api.common.v1 import Payload
from temporalio.api.enums.v1 import EventType
from temporalio.api.failure.v1 import Failure
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import WorkflowExecutionDescription, WorkflowHistory
from temporalio.converter import DataConverter

from turnkeeper.base.records import Wire
from turnkeeper.conversations import activity_types
from turnkeeper.conversations.turns import Turn

Kind = Literal["run", "task", "activity", "timer", "signal", "update", "other"]

_KINDS: dict[str, Kind] = {
    "WorkflowTask": "task",
    "ActivityTask": "activity",
    "Timer": "timer",
    "WorkflowExecutionSignaled": "signal",
    "WorkflowExecutionUpdate": "update",
    "WorkflowExecution": "run",
}
_LOCAL_ACTIVITY = "core_local_activity"
_ENDINGS = ("Completed", "Failed", "TimedOut", "Canceled", "Fired", "Terminated", "ContinuedAsNew")


class EventEntry(Wire):
    id: int
    type: str
    at: datetime


class HistoryStep(Wire):
    run_id: str
    kind: Kind
    name: str
    summary: str = ""
    turn: int
    """0 for what came before the first."""
    revision: int | None = None
    """Of the transition that it worked towards."""
    status: str = "Running"
    attempts: int = 1
    failure: str | None = None
    """Temporal keeps only the latest attempt's."""
    queued_ms: int | None = None
    """Until its last attempt began."""
    ms: int | None = None
    events: list[EventEntry]


def type_of(event: HistoryEvent) -> str:
    return EventType.Name(event.event_type).removeprefix("EVENT_TYPE_").title().replace("_", "")


async def failure_text(converter: DataConverter, failure: Failure) -> str:
    error = await converter.decode_failure(failure)
    return ": ".join(str(part) for part in (error, error.__cause__) if part)[:2000]


class StepReader:
    def __init__(self, converter: DataConverter) -> None:
        self.steps: list[HistoryStep] = []
        self._converter = converter
        self._turn = 0
        self._begun_by: dict[int, HistoryStep] = {}

    async def read(self, history: WorkflowHistory) -> None:
        self._begun_by = {}
        for event in history.events:
            details = getattr(event, event.WhichOneof("attributes") or "", None)
            at = event.event_time.ToDatetime(UTC)
            entry = EventEntry(id=event.event_id, type=type_of(event), at=at)
            links = ("scheduled_event_id", "started_event_id", "accepted_event_id")
            first = next(filter(None, (getattr(details, link, 0) for link in links)), 0)
            step = self._begun_by.get(first) or await self._begin(history.run_id, event, details)
            step.events.append(entry)
            await self._go_on(step, entry, details)

    async def add_pending(self, latest: WorkflowExecutionDescription) -> None:
        """Attempts reach a history only when the last of them has ended."""
        running = [
            s for s in self._begun_by.values() if (s.kind, s.status) == ("activity", "Running")
        ]
        for pending in latest.raw_description.pending_activities:
            for step in (s for s in running if s.name == pending.activity_type.name):
                step.attempts = pending.attempt
                if pending.HasField("last_failure"):
                    step.failure = await failure_text(self._converter, pending.last_failure)

    async def _begin(self, run_id: str, event: HistoryEvent, details: Any) -> HistoryStep:
        name = type_of(event)
        kind = next((kind for start, kind in _KINDS.items() if name.startswith(start)), "other")
        step = HistoryStep(run_id=run_id, kind=kind, name=name, turn=self._turn, events=[])
        if event.user_metadata.HasField("summary"):
            step.summary = str(await self._decoded([event.user_metadata.summary]))
        if kind == "activity":
            step.name = details.activity_type.name
            self._place(step, await self._decoded(details.input.payloads))
        elif kind == "signal":
            step.name, step.turn = details.signal_name, await self._decoded(details.input.payloads)
            # The workflow task that follows is most likely for that turn.
            self._turn = step.turn
        elif getattr(details, "marker_name", "") == _LOCAL_ACTIVITY:
            await self._describe_local(step, details.details)
        elif kind == "update":
            step.name = details.accepted_request.input.name
        if kind in ("signal", "other", "run"):
            step.status = "Completed"
        self.steps.append(step)
        self._begun_by[event.event_id] = step
        return step

    async def _describe_local(self, step: HistoryStep, recorded: Any) -> None:
        """A local activity's argument is not recorded."""
        step.kind = "activity"
        step.name = json.loads(recorded["data"].payloads[0].data)["activity_type"]
        if named := re.match(r"turn (\d+)", step.summary):
            step.turn = self._turn = int(named[1])
        if step.name == activity_types.COMMIT_FLOW_STEP.name and recorded["result"].payloads:
            step.revision = (await self._decoded(recorded["result"].payloads))["revision"]

    def _place(self, step: HistoryStep, argument: Any) -> None:
        if step.name == activity_types.RUN_TOOL.name:
            step.turn = argument["answering"] or self._turn
        elif isinstance(argument, dict) and "state" in argument:
            turn = Turn.model_validate(argument)
            closing = step.name == activity_types.CLOSE_CONVERSATION.name
            step.turn, step.revision = turn.state.cursor if closing else turn.number, turn.revision
        self._turn = step.turn

    async def _go_on(self, step: HistoryStep, entry: EventEntry, details: Any) -> None:
        since = (entry.at - step.events[0].at) // timedelta(milliseconds=1)
        if entry.type in ("ActivityTaskStarted", "WorkflowTaskStarted"):
            step.queued_ms, step.attempts = since, getattr(details, "attempt", 1)
        if ending := next(filter(entry.type.endswith, _ENDINGS), None):
            step.status, step.ms = ending, since - (step.queued_ms or 0)
        for field in ("last_failure", "failure"):
            if hasattr(details, field) and details.HasField(field):
                step.failure = await failure_text(self._converter, getattr(details, field))
        # A provider's error is an activity's result, so that the workflow can count it.
        replied = step.name == activity_types.REPLY.name and ending == "Completed"
        if replied and (retry := (await self._decoded(details.result.payloads))["retry"]):
            step.status, step.failure = "Failed", retry["code"]

    async def _decoded(self, payloads: Sequence[Payload]) -> Any:
        assert self._converter.payload_codec
        (payload,) = await self._converter.payload_codec.decode(payloads)
        return json.loads(payload.data)
