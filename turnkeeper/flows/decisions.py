"""Whether two steps of the flow machine come to the same thing for a visitor.

The words name steps and slots and never a value, since a value may be personal.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from turnkeeper.flows.state import FlowState
from turnkeeper.flows.steps import Step

# A workflow task that was tried again has a later clock than the step that it had committed.
_CLOCK_SLACK = timedelta(minutes=1)


def step_differences(recorded: Step, decided: Step) -> Iterator[str]:
    yield from state_differences(recorded.state, decided.state)
    for what, describe in (("goes", _route), ("says", _speech), ("ends", _endings)):
        if (then := describe(recorded)) != (now := describe(decided)):
            yield f"it {what} {now or 'nothing'}, and not {then or 'nothing'}"
    if [e.submitted for e in recorded.endings] != [e.submitted for e in decided.endings]:
        yield "it submits other values"


def state_differences(recorded: FlowState, decided: FlowState) -> Iterator[str]:
    if (then := _position(recorded)) != (now := _position(decided)):
        yield f"it is left {now}, and not {then}"
    elif (
        recorded.effect and decided.effect and recorded.effect.arguments != decided.effect.arguments
    ):
        yield f"its {decided.effect.kind} gets other arguments"
    elif _guess(recorded) != _guess(decided):
        yield "it has another guess confirmed"
    elif not _are_close(recorded.deadline, decided.deadline):
        yield f"it waits until {decided.deadline}, and not until {recorded.deadline}"
    if _schedules(recorded) != _schedules(decided):
        yield "it schedules something else"
    names = {*recorded.slots, *decided.slots}
    if changed := [n for n in names if recorded.slots.get(n) != decided.slots.get(n)]:
        yield f"it stores something else in {', '.join(sorted(changed))}"


def _position(state: FlowState) -> str:
    if not state.runs:
        return "with no flow running"
    places = " over ".join(f"{r.place.flow.id}/{r.place.node}" for r in reversed(state.runs))
    if state.effect:
        return f"at {places}, asking for {state.effect.kind} {state.effect.number}"
    if state.parked:
        return f"at {places}, waiting for {state.parked.kind} {state.parked.number}"
    retries = state.runs[-1].retries
    return f"at {places}, on retry {retries}" if retries else f"at {places}"


def _schedules(state: FlowState) -> object:
    return [(one.key, one.flow, one.values) for one in state.schedules]


def _guess(state: FlowState) -> object:
    return [run.guess for run in state.runs]


def _are_close(first: datetime | None, second: datetime | None) -> bool:
    return abs(first - second) <= _CLOCK_SLACK if first and second else first == second


def _route(step: Step) -> str:
    return ", ".join(f"from {edge.place.node} to {edge.to}" for edge in step.edges)


def _speech(step: Step) -> str:
    return ", ".join(speak.phrase or f"the text of {speak.place.node}" for speak in step.speech)


def _endings(step: Step) -> str:
    return ", ".join(f"{ending.flow.id} as {ending.outcome}" for ending in step.endings)
