"""The flow machine: (definitions, state, input, time) -> (state, effects).

A conversation holds one set of slots and a stack of runs. The active run rests on a question, on a
wait, or on an effect that it needs done. An input moves it from node to node (`walk`) until it
rests again or ends. Each node type has its own transition, `replies` takes what visitors say, and
`rewind` handles changes of mind. The machine never reads a reply, words a message or performs an
effect, so the workflow, flow tests and replay all run it.

This is workflow code. On replay its step is worked out again and then dropped for the one that was
committed, so a change needs `workflow.patched` only if it alters `flows_needed` or `applies`, or
makes `advance` raise, for an input that a history may hold. Any other change of decision is
reported by `turnkeeper replay` and by the replay tests.
"""

from datetime import datetime

from turnkeeper.flows.definition import Flows
from turnkeeper.flows.inputs import (
    Amended,
    Answered,
    Decided,
    FlowInput,
    HandedBack,
    Moved,
    Resumed,
    Returned,
    Started,
    TimeUp,
    Written,
)
from turnkeeper.flows.nodes.question import Question
from turnkeeper.flows.refs import FlowRef, NodeRef
from turnkeeper.flows.running import moving, replies, walk
from turnkeeper.flows.running.ledger import Ledger
from turnkeeper.flows.state import Effect, FlowState, Run, Step


def flows_needed(state: FlowState, event: FlowInput | None = None) -> list[FlowRef]:
    started = [event.flow, *event.callees] if isinstance(event, Started | Moved) else []
    ended = state.ended.run.pinned if state.ended and isinstance(event, Amended) else ()
    return [*(ref for run in state.runs for ref in run.pinned), *started, *ended]


def applies(state: FlowState, event: FlowInput) -> bool:
    """False for an input that has come too late, such as a decision after its timeout."""
    if state.effect or isinstance(event, Returned):
        return bool(state.effect) and isinstance(event, Returned)
    if isinstance(event, Decided | Resumed):
        kind = "approval" if isinstance(event, Decided) else "suspension"
        return bool(state.parked and (state.parked.number, state.parked.kind) == (event.wait, kind))
    if isinstance(event, Amended):
        return bool(state.ended) and not state.parked
    if isinstance(event, TimeUp):
        return state.deadline is not None
    return bool(state.runs) or not isinstance(event, Answered)


def advance(flows: Flows, state: FlowState, event: FlowInput, now: datetime) -> Step:
    if not applies(state, event):
        raise ValueError(f"{event.type!r} cannot happen to a flow at {state.waiting_at}")
    if isinstance(event, Moved):
        return Step(state=moving.moved(flows, state, event))
    ledger = Ledger(flows, state, now)
    if isinstance(event, Started | Answered | Amended):
        ledger.state = state.but(offers=())
    _take(ledger, event)
    return ledger.step()


def _take(ledger: Ledger, event: FlowInput) -> None:
    state = ledger.state
    match event:
        case Started():
            _start(ledger, event)
        case Answered():
            replies.take_reply(ledger, event)
        case Amended():
            replies.amend(ledger, event.reply)
        case Written():
            _write(ledger, event)
        case Returned() if state.effect:
            ledger.state = (
                state.without_effect() if event.status == "stopped" else state.but(effect=None)
            )
            _return(ledger, state.effect, event)
        case Decided() | Resumed() | TimeUp() | HandedBack() if state.runs:
            if ledger.node.wake(ledger, event):
                walk.go(ledger)


def _start(ledger: Ledger, event: Started) -> None:
    state = ledger.state.without_reminder()
    if state.parked:
        ledger.speak("holding")
        return
    others = tuple(run for run in state.runs if run.pinned[0].id != event.flow.id)
    if running := [run for run in state.runs if run not in others]:
        ledger.state = state.but(runs=(*others, *running))
        if isinstance(ledger.node, Question):
            ledger.node.put_again(ledger)
        else:
            walk.go(ledger)
        return
    pinned = (event.flow, *event.callees)
    declared = [item for ref in pinned for item in ledger.flows[ref].slots.items()]
    filled = {name for name, _ in declared if name in state.slots}
    # A second run asks again, but never for what the visitor could not have supplied.
    kept = {name for name, slot in declared if slot.given or slot.private}
    given = tuple(sorted(filled & kept if event.flow.id in state.started else filled))
    ledger.state = state.but(
        hidden=tuple(sorted({*state.hidden, *(n for n, slot in declared if slot.is_hidden)})),
        started=tuple(sorted({*state.started, event.flow.id})),
        ended=None,
    )
    place = NodeRef(flow=event.flow, node=ledger.flows[event.flow].start)
    run = Run(number=ledger.next_number(), pinned=pinned, place=place, given=given, offered=given)
    ledger.state = ledger.state.but(runs=(*others, run))
    if event.flow.id in state.started:
        in_use = {
            name for other in others for ref in other.pinned for name in ledger.flows[ref].slots
        }
        ledger.put(dict.fromkeys(sorted(filled - kept - in_use)))
    for name, value in ledger.usable(event.values).items():
        ledger.write(name, value, "extract", ledger.slot(name))
        ledger.offer(name)
    ledger.update(later_guesses=ledger.usable(event.guesses))
    walk.go(ledger)


def _write(ledger: Ledger, event: Written) -> None:
    ledger.state = ledger.state.but(hidden=tuple(sorted({*ledger.state.hidden, *event.hidden})))
    question = ledger.node if ledger.state.runs else None
    answers = ledger.usable(event.values) if isinstance(question, Question) else {}
    for name, value in event.values.items():
        if name not in answers:
            ledger.write(name, value, "endpoint")
            if ledger.state.runs:
                ledger.offer(name)
    if answers and isinstance(question, Question):
        replies.take_values(ledger, question.slot, answers, "endpoint")


def _return(ledger: Ledger, effect: Effect, result: Returned) -> None:
    node = ledger.node
    if result.status == "stopped" or effect.kind == "reminder":
        return
    if effect.then:
        if result.status != "ok":
            ledger.speak("no_answer")
        assert isinstance(node, Question)
        if not replies.take_what_was_said(ledger, node, effect.then):
            node.resume(ledger)
    elif walk.attempt(ledger, lambda: node.take_result(ledger, result)):
        walk.go(ledger)
