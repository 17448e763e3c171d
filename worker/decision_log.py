"""What the flow machine decides during a replay, beside what the history says that it decided.

Temporal compares only the order of commands. The workflow goes on from the recorded state after
every step, so each of the machine's decisions can be compared by itself.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from temporalio import worker
from temporalio.client import WorkflowHistory
from temporalio.converter import DataConverter
from temporalio.workflow import ActivityHandle

from turnkeeper.conversations.activity_types import COMMIT_FLOW_STEP, FlowCommit
from turnkeeper.conversations.state import ConversationState
from turnkeeper.flows.decisions import state_differences, step_differences


class OtherDecision(NamedTuple):
    turn: int
    differences: tuple[str, ...]

    def __str__(self) -> str:
        return f"turn {self.turn}: {'; '.join(self.differences)}"


class DecisionLog(worker.Interceptor):
    def __init__(self) -> None:
        self.scheduled: list[FlowCommit] = []
        self.local: list[tuple[FlowCommit, ConversationState]] = []
        """Each with the state that was committed. A local activity's argument is not recorded."""

    def clear(self) -> None:
        self.scheduled.clear()
        self.local.clear()

    def workflow_interceptor_class(
        self, input: worker.WorkflowInterceptorClassInput
    ) -> type[worker.WorkflowInboundInterceptor]:
        log = self

        class Inbound(worker.WorkflowInboundInterceptor):
            def init(self, outbound: worker.WorkflowOutboundInterceptor) -> None:
                super().init(_Outbound(outbound, log))

        return Inbound

    async def other_decisions(
        self, history: WorkflowHistory, converter: DataConverter
    ) -> list[OtherDecision]:
        """For the history that was just replayed, earliest first."""
        scheduled = (e.activity_task_scheduled_event_attributes for e in history.events)
        commits = (one for one in scheduled if one.activity_type.name == COMMIT_FLOW_STEP.name)
        compared: list[tuple[FlowCommit, Iterator[str]]] = []
        # A history may end before the last step is scheduled.
        for decided, event in zip(self.scheduled, commits, strict=False):
            (recorded,) = await converter.decode(event.input.payloads, [FlowCommit])
            compared.append((decided, step_differences(recorded.step, decided.step)))
        for decided, committed in self.local:
            # Wording that breaks fails the turn after the machine has decided.
            if decided.step.failure or not committed.last_turn_failed:
                compared.append((decided, state_differences(committed.flows, decided.step.state)))
        compared.sort(key=lambda pair: pair[0].revision)
        found = (OtherDecision(commit.number, tuple(words)) for commit, words in compared)
        return [one for one in found if one.differences]


class _Outbound(worker.WorkflowOutboundInterceptor):
    def __init__(self, outbound: worker.WorkflowOutboundInterceptor, log: DecisionLog) -> None:
        super().__init__(outbound)
        self._log = log

    def start_activity(self, input: worker.StartActivityInput) -> ActivityHandle[Any]:
        if input.activity == COMMIT_FLOW_STEP.name:
            self._log.scheduled.append(input.args[0])
        return super().start_activity(input)

    def start_local_activity(self, input: worker.StartLocalActivityInput) -> ActivityHandle[Any]:
        def note(_: object) -> None:
            if not (handle.cancelled() or handle.exception()):
                self._log.local.append((input.args[0], handle.result()))

        handle = super().start_local_activity(input)
        if input.activity == COMMIT_FLOW_STEP.name:
            handle.add_done_callback(note)
        return handle
