"""The flow machine: (definitions, state, input, time) -> (state, effects).

A conversation holds one set of slots and a stack of runs. The active run rests on a question, on a
wait, or on a call that it needs made. An input moves it from node to node (`walk`) until it rests
again or ends. `repair` handles replies, and `rewind` handles changes of mind. The machine never
reads a reply, words a message or makes a call, so the workflow, flow tests and replay all run it.

This is workflow code. On replay its step is worked out again and then dropped for the one that was
committed, so a change needs `workflow.patched` only if it alters `flows_needed` or `applies`, or
makes `advance` raise, for an input that a history may hold.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from turnkeeper.flows import moving, nodes, replies, walk
from turnkeeper.flows.definition import FlowRef, Flows, NodeRef
from turnkeeper.flows.expressions import ExpressionError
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
from turnkeeper.flows.ledger import Ledger
from turnkeeper.flows.slots import SlotValue, is_hidden
from turnkeeper.flows.state import Effect, FlowState, Origin, Run, Step

_ORIGINS: dict[str, Origin] = {"model": "node", "extract": "extract"}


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
        case Decided(approved=approved):
            _leave_wait(ledger, "approved" if approved else "rejected")
        case Resumed():
            _resume(ledger, event)
        case TimeUp():
            _time_up(ledger)
        case HandedBack() if state.runs:
            _take_back(ledger)


def _time_up(ledger: Ledger) -> None:
    if not (parked := ledger.state.parked):
        _remind(ledger)
    elif isinstance(ledger.node, nodes.Question):
        ledger.speak("person_absent")
        _take_back(ledger)
    else:
        _leave_wait(ledger, "next" if parked.kind == "timer" else "on_timeout")


def _take_back(ledger: Ledger) -> None:
    if isinstance(ledger.node, nodes.Handoff):
        _leave_wait(ledger, "next")
    elif isinstance(ledger.node, nodes.Question):
        ledger.update(parked=None)
        walk.ask(ledger)


def _start(ledger: Ledger, event: Started) -> None:
    state = ledger.state.without_reminder()
    if state.parked:
        ledger.speak("holding")
        return
    others = tuple(run for run in state.runs if run.pinned[0].id != event.flow.id)
    if running := [run for run in state.runs if run not in others]:
        ledger.state = state.but(runs=(*others, *running))
        if isinstance(ledger.node, nodes.Question):
            walk.ask(ledger)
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
        hidden=tuple(sorted({*state.hidden, *(n for n, slot in declared if is_hidden(slot))})),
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
    for name, value in replies.usable(ledger, event.values).items():
        ledger.write(name, value, "extract", ledger.slot(name))
        ledger.offer(name)
    ledger.update(later_guesses=replies.usable(ledger, event.guesses))
    walk.go(ledger)


def _write(ledger: Ledger, event: Written) -> None:
    ledger.state = ledger.state.but(hidden=tuple(sorted({*ledger.state.hidden, *event.hidden})))
    question = ledger.node if ledger.state.runs else None
    answers = replies.usable(ledger, event.values) if isinstance(question, nodes.Question) else {}
    for name, value in event.values.items():
        if name not in answers:
            ledger.write(name, value, "endpoint")
            if ledger.state.runs:
                ledger.offer(name)
    if answers and isinstance(question, nodes.Question):
        replies.take_values(ledger, question.slot, answers, "endpoint")


def _return(ledger: Ledger, effect: Effect, result: Returned) -> None:
    node = ledger.node
    if result.status == "stopped" or effect.kind == "reminder":
        return
    if effect.then:
        if result.status != "ok":
            ledger.speak("no_answer")
        assert isinstance(node, nodes.Question)
        if not replies.take_what_was_said(ledger, node, effect.then):
            walk.ask_again(ledger)
    elif isinstance(node, nodes.Question | nodes.Say | nodes.End):
        _after_wording(ledger, node, worded=result.status == "ok")
    elif walk.attempt(ledger, lambda: _after_work(ledger, result)):
        walk.go(ledger)


def _after_wording(
    ledger: Ledger, node: nodes.Question | nodes.Say | nodes.End, *, worded: bool
) -> None:
    """Where the model could not word a step, its fixed wording stands in."""
    if not worded and (isinstance(node, nodes.Question) or node.say):
        ledger.speak()
    if isinstance(node, nodes.Say):
        ledger.remember("next")
        ledger.follow("next")
        walk.go(ledger)
    elif isinstance(node, nodes.End) and walk.leave_flow(ledger, node.outcome):
        walk.go(ledger)


def _after_work(ledger: Ledger, result: Returned) -> bool:
    edges, cause = ledger.node.edges(), result.cause
    found = _results(ledger, result.value)
    before = {name: ledger.slots.get(name) for name in found}
    edge = "next" if result.status == "ok" else "on_error"
    if result.status == "unknown" and "on_unknown" in edges:
        edge = "on_unknown"
    try:
        for name in found if edge == "next" else ():
            walk.store(ledger, name, found[name], _ORIGINS.get(ledger.node.type, "tool"))
    except walk.NodeError as error:
        edge, cause = "on_error", str(error)
    if edge not in edges:
        raise walk.NodeError(cause)
    if result.guesses:
        ledger.update(
            later_guesses=ledger.run.later_guesses | replies.usable(ledger, result.guesses)
        )
    # What plainly failed may be tried again, once a correction has changed its arguments.
    ledger.remember(edge, before, irreversible=result.status != "failed" and not result.repeatable)
    ledger.follow(edge)
    return True


def _results(ledger: Ledger, value: SlotValue) -> dict[str, SlotValue]:
    """What the current node has for each of its slots."""
    if not isinstance(node := ledger.node, nodes.Extract):
        return dict.fromkeys(node.writes().values(), value)
    found = value if isinstance(value, dict) else {}
    empty = (name for name in node.slots if name not in ledger.slots)
    return {name: found[name] for name in empty if ledger.slot(name).accepts(found.get(name))}


def _leave_wait(ledger: Ledger, edge: str, before: dict[str, SlotValue] | None = None) -> None:
    ledger.remember(edge, before)
    ledger.follow(edge)
    walk.go(ledger)


def _resume(ledger: Ledger, event: Resumed) -> None:
    declared = {name: value for name, value in event.values.items() if name in ledger.flow.slots}
    before = {name: ledger.slots.get(name) for name in declared}
    for name, value in declared.items():
        if ledger.can_hold(name, ledger.slot(name), value):
            walk.store(ledger, name, value, "endpoint")
    _leave_wait(ledger, "next", before)


def _remind(ledger: Ledger) -> None:
    node, sent = ledger.node, ledger.run.reminders + 1
    assert isinstance(node, nodes.Question) and node.remind  # noqa: PT018 - narrows the types
    again = ledger.now + timedelta(seconds=node.remind.after)
    ledger.drop_guess()
    ledger.update(reminders=sent, remind_at=again if sent < node.remind.times else None)
    ledger.speak("reminder")
    ledger.speak()
    if node.remind.webhook:
        # A reminder is a courtesy. If its data cannot be worked out, the question still stands.
        with suppress(ExpressionError):
            ledger.request("reminder", walk.webhook_data(ledger, node.remind.webhook))
