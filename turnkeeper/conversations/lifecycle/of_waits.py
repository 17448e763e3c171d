"""Approvals and requests for a person."""

from collections.abc import Iterator

from turnkeeper.conversations.flow_records import WaitStatus, status_after
from turnkeeper.conversations.lifecycle.events import LifecycleEvent, RunAt
from turnkeeper.conversations.state import ConversationState, Transition
from turnkeeper.flows.inputs import Decided, FlowInput
from turnkeeper.flows.state import Run, WaitKind
from turnkeeper.projects.subscriptions import EventType


def waits_ended(before: ConversationState, transition: Transition) -> Iterator[LifecycleEvent]:
    for number, kind, run in _only_in(before, transition.state):
        type: EventType = "approval.decided" if kind == "approval" else "handoff.ended"
        yield LifecycleEvent(type, run, wait=number, status=_status(number, transition.input))


def waits_begun(before: ConversationState, transition: Transition) -> Iterator[LifecycleEvent]:
    for number, kind, run in _only_in(transition.state, before):
        type: EventType = "approval.requested" if kind == "approval" else "handoff.requested"
        yield LifecycleEvent(type, run, wait=number, status="pending")


def _status(number: int, event: FlowInput | None) -> WaitStatus:
    is_for_another = isinstance(event, Decided) and event.wait != number
    return "cancelled" if event is None or is_for_another else status_after(event)


def _only_in(
    state: ConversationState, other: ConversationState
) -> Iterator[tuple[int, WaitKind, RunAt | None]]:
    others = {number for number, _, _ in _waits_in(other)}
    for number, kind, run in _waits_in(state):
        if number not in others and kind in ("approval", "person"):
            yield number, kind, RunAt.of(run) if run else None


def _waits_in(state: ConversationState) -> Iterator[tuple[int, WaitKind, Run | None]]:
    runs = state.flows.runs
    yield from ((run.parked.number, run.parked.kind, run) for run in runs if run.parked)
    active = next(reversed(runs), None)
    if called := state.flows.called_person:
        yield called.number, called.kind, active
    for number in state.agent_loop.awaited if state.agent_loop else ():
        yield number, "approval", active if state.flows.effect else None
