"""The flow machine: (definitions, state, input) -> (state, effects).

A conversation holds a stack of flows and one set of slots. The flow on top always rests on a
question. An input moves it from node to node until it reaches a question that needs an answer, or
an end, which returns to the flow below. The machine never reads a reply or words a message: its
input is already read, and its effects only name the nodes that speak.

This is workflow code. A change to what `advance` returns for the same arguments needs
`workflow.patched`.
"""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from turnkeeper.core.base import Record
from turnkeeper.core.flows import expressions
from turnkeeper.core.flows.definition import Condition, End, Flow, FlowRef, NodeRef, Question, Say
from turnkeeper.core.flows.slots import SlotValue
from turnkeeper.core.messages import Failure


class Frame(Record):
    flow: FlowRef
    node: str
    asked: tuple[str, ...] = ()
    """Questions already passed in this run. One that is reached again is asked again."""

    @property
    def place(self) -> NodeRef:
        return NodeRef(flow=self.flow, node=self.node)


class FlowState(Record):
    stack: tuple[Frame, ...] = ()
    slots: dict[str, SlotValue] = Field(default_factory=dict)
    private: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()
    """Flows that ended here. Run again, they ask everything rather than reuse old answers."""

    @property
    def waiting_at(self) -> NodeRef | None:
        return self.stack[-1].place if self.stack else None

    @property
    def public_slots(self) -> dict[str, SlotValue]:
        return {name: value for name, value in self.slots.items() if name not in self.private}


class Started(Record):
    type: Literal["started"] = "started"
    flow: FlowRef


class Answered(Record):
    type: Literal["answered"] = "answered"
    value: SlotValue | None
    """None if the reply was not understood."""


FlowInput = Annotated[Started | Answered, Field(discriminator="type")]


class Speak(Record):
    place: NodeRef
    again: bool = False
    """The question is repeated because its answer could not be used."""


class Step(Record):
    state: FlowState
    speech: tuple[Speak, ...] = ()
    visits: tuple[NodeRef, ...] = ()
    written: tuple[str, ...] = ()
    failure: Failure | None = None


def flows_needed(state: FlowState, event: FlowInput) -> list[FlowRef]:
    started = [event.flow] if isinstance(event, Started) else []
    return [frame.flow for frame in state.stack] + started


def advance(flows: Mapping[FlowRef, Flow], state: FlowState, event: FlowInput) -> Step:
    if isinstance(event, Started):
        return _start(flows, state, event.flow)
    if not state.stack:
        raise ValueError("An answer arrived while no flow waits for one")
    return _answer(flows, state, event.value)


def fail(step: Step, place: NodeRef, cause: str) -> Step:
    """Give up a flow that cannot go on, and those waiting below it. Slots are kept."""
    message = f"The flow {place.flow.id!r} stopped at its step {place.node!r}: {cause}."
    failure = Failure(code="flow_failed", message=message)
    return step.but(state=step.state.but(stack=()), speech=(), failure=failure)


def _start(flows: Mapping[FlowRef, Flow], state: FlowState, ref: FlowRef) -> Step:
    others = tuple(frame for frame in state.stack if frame.flow.id != ref.id)
    if running := [frame for frame in state.stack if frame.flow.id == ref.id]:
        return _speak(Step(state=state.but(stack=(*others, *running))))
    flow = flows[ref]
    private = {*state.private, *(name for name, slot in flow.slots.items() if slot.private)}
    stack = (*others, Frame(flow=ref, node=flow.start))
    return _run(flows, Step(state=state.but(stack=stack, private=tuple(sorted(private)))))


def _answer(flows: Mapping[FlowRef, Flow], state: FlowState, value: SlotValue | None) -> Step:
    frame = state.stack[-1]
    flow = flows[frame.flow]
    name, slot = flow.slot_asked_at(frame.node)
    if not slot.accepts(value):
        return _speak(Step(state=state), again=True)
    step = Step(state=state.but(slots={**state.slots, name: value}), written=(name,))
    return _run(flows, _pass_question(step, flow))


def _run(flows: Mapping[FlowRef, Flow], step: Step) -> Step:
    """Move on until a question waits or the flow ends.

    This always returns: every loop of a checked flow holds a question, and a question is skipped
    at most once.
    """
    while True:
        frame = step.state.stack[-1]
        flow = flows[frame.flow]
        step = step.but(visits=(*step.visits, frame.place))
        match flow.nodes[frame.node]:
            case Question() if _already_answered(step.state, flow):
                step = _pass_question(step, flow)
            case Question():
                return _speak(step)
            case Say(next=target):
                step = _go_to(_speak(step), target)
            case Condition(when=when, then=then, otherwise=otherwise):
                try:
                    holds = expressions.holds(when, step.state.slots)
                except expressions.ExpressionError as error:
                    return fail(step, frame.place, str(error))
                step = _go_to(step, then if holds else otherwise)
            case End(say=say):
                return _end(_speak(step) if say else step)


def _already_answered(state: FlowState, flow: Flow) -> bool:
    frame = state.stack[-1]
    if frame.flow.id in state.finished:
        return False
    name, slot = flow.slot_asked_at(frame.node)
    asked_before = any(flow.slot_asked_at(node)[0] == name for node in frame.asked)
    return not asked_before and slot.accepts(state.slots.get(name))


def _pass_question(step: Step, flow: Flow) -> Step:
    frame = step.state.stack[-1]
    asked = tuple(sorted({*frame.asked, frame.node}))
    return _with_top(step, frame.but(asked=asked, node=flow.nodes[frame.node].edges()["next"]))


def _go_to(step: Step, node: str) -> Step:
    return _with_top(step, step.state.stack[-1].but(node=node))


def _with_top(step: Step, frame: Frame) -> Step:
    return step.but(state=step.state.but(stack=(*step.state.stack[:-1], frame)))


def _speak(step: Step, *, again: bool = False) -> Step:
    speak = Speak(place=step.state.stack[-1].place, again=again)
    return step.but(speech=(*step.speech, speak))


def _end(step: Step) -> Step:
    *below, ended = step.state.stack
    finished = tuple(sorted({*step.state.finished, ended.flow.id}))
    step = step.but(state=step.state.but(stack=tuple(below), finished=finished))
    return _speak(step) if below else step
