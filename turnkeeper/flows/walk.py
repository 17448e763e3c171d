"""What each node does. A node's function returns whether the flow moved on from it."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from turnkeeper.base.errors import Failure
from turnkeeper.flows import expressions, nodes, rewind
from turnkeeper.flows.definition import NodeRef
from turnkeeper.flows.expressions import ExpressionError
from turnkeeper.flows.ledger import Ledger
from turnkeeper.flows.slots import BooleanSlot, ChoiceSlot, SlotValue
from turnkeeper.flows.state import Ended, Ending, Origin, Parked, Run, WaitKind
from turnkeeper.languages.phrases import PhraseName

# Checks rule out endless loops, but sub-flows that call sub-flows can still multiply.
MAX_VISITS = 1000
# A step is one document, which MongoDB limits to 16 MB.
_MOST_RECORDED_BYTES = 4_000_000
_LONGEST_WAIT = timedelta(days=3660)
_WAITS: dict[str, WaitKind] = {
    "approval": "approval",
    "suspend": "suspension",
    "handoff": "person",
    "wait": "timer",
}


class NodeError(Exception):
    pass


def go(ledger: Ledger) -> None:
    """Move on from the current node until the flow waits, needs a call made, or ends."""
    for _ in range(MAX_VISITS):
        ledger.visits.append(ledger.run.place)
        if not attempt(ledger, lambda: _ENTER[ledger.node.type](ledger, ledger.node)):
            if ledger.state.runs:
                rewind.restore_certain_answers(ledger)
            return
        if ledger.recorded_bytes > _MOST_RECORDED_BYTES:
            abort(ledger, "it wrote or said more than 4 MB without waiting")
            return
    abort(ledger, f"it passed {MAX_VISITS:,} nodes without waiting")


def attempt(ledger: Ledger, action: Callable[[], bool]) -> bool:
    """Send a failure down the nearest failure edge: the node's own, or a calling flow's."""
    try:
        return action()
    except (NodeError, ExpressionError) as error:
        callers = ledger.run.callers
        for depth, place in reversed(list(enumerate((*callers, ledger.run.place)))):
            if "on_error" in ledger.flows[place.flow].nodes[place.node].edges():
                ledger.update(place=place, callers=callers[:depth])
                ledger.follow("on_error")
                return True
        abort(ledger, str(error))
        return False


def failure_at(place: NodeRef, cause: str) -> Failure:
    message = f"The flow {place.flow.id!r} stopped at its step {place.node!r}: {cause}."
    return Failure(code="flow_failed", message=message)


def abort(ledger: Ledger, cause: str) -> None:
    """Give up the active flow, and those waiting below it. Slots are kept."""
    ledger.failure = failure_at(ledger.run.place, cause)
    for run in ledger.state.runs:
        ledger.endings.append(_ending(run, "failed"))
    ledger.state = ledger.state.but(runs=(), effect=None)


def end_run(ledger: Ledger, outcome: str, *, submit: bool) -> None:
    run = ledger.run
    submitted = ledger.values_of(slot_names(ledger)) if submit else None
    ledger.endings.append(_ending(run, outcome).but(submitted=submitted))
    leave_run(ledger, Ended(run=run.but(submitted=submitted)) if submit else None)


def leave_run(ledger: Ledger, ended: Ended | None) -> None:
    ledger.state = ledger.state.but(runs=ledger.state.runs[:-1], ended=ended)
    if ledger.state.runs:
        ledger.speak("returning")
        ask(ledger)


def slot_names(ledger: Ledger) -> set[str]:
    return {name for ref in ledger.run.pinned for name in ledger.flows[ref].slots}


def _ending(run: Run, outcome: str) -> Ending:
    amends = run.submitted is not None
    return Ending(run=run.number, flow=run.pinned[0], outcome=outcome, amends=amends)


def ask(ledger: Ledger) -> None:
    """Put the current question, for the first time or again."""
    node = ledger.node
    if not isinstance(node, nodes.Question):
        return
    ledger.drop_guess()
    later = dict(ledger.run.later_guesses)
    guess = later.pop(node.slot, None)
    ledger.update(later_guesses=later)
    if ledger.slot(node.slot).accepts(guess):
        put_guess(ledger, node.slot, guess, "guess_other")
    else:
        _put_question(ledger, node)


def ask_again(ledger: Ledger) -> None:
    """After an interruption. A guess that was waiting still does."""
    run, node = ledger.run, ledger.node
    if isinstance(node, nodes.Question) and not isinstance(run.guess, bool | None):
        put_guess(ledger, run.guessed or node.slot, run.guess, "guess_other")
    else:
        ask(ledger)


def put_guess(ledger: Ledger, name: str, guess: SlotValue, phrase: PhraseName) -> None:
    node = ledger.node
    assert isinstance(node, nodes.Question)
    ledger.update(guess=guess, guessed=name)
    if isinstance(guess, bool):
        # Nobody could tell what a yes to "Did you mean No?" means.
        ledger.speak("yes_or_no", about=name)
        _put_question(ledger, node)
    else:
        _set_reminder(ledger, node)
        ledger.speak(phrase, about=name)


def _put_question(ledger: Ledger, node: nodes.Question) -> None:
    _set_reminder(ledger, node)
    if node.instruction:
        ledger.request("speak")
    else:
        ledger.speak()


def _set_reminder(ledger: Ledger, node: nodes.Question) -> None:
    if node.remind:
        ledger.update(remind_at=ledger.now + timedelta(seconds=node.remind.after), reminders=0)


def pass_question(ledger: Ledger, node: nodes.Question, edge: str = "next") -> None:
    run = ledger.run
    ledger.remember(edge, {} if node.slot in run.given else {node.slot: None})
    ledger.update(offered=tuple(name for name in run.offered if name != node.slot))
    ledger.follow(edge)


def store(ledger: Ledger, name: str, value: SlotValue, origin: Origin) -> None:
    """Set a slot to what a node produced. None clears it."""
    slot = ledger.slot(name)
    if value is not None and not ledger.can_hold(name, slot, value):
        raise NodeError(f"its result does not fit the {slot.type} slot {name!r}")
    ledger.write(name, value, origin, slot)
    if rewind.last_asked(ledger, name) is None:
        ledger.offer(name)


def leave_flow(ledger: Ledger, outcome: str) -> bool:
    """From an `end`, return to the calling flow, or finish the run."""
    if not ledger.run.callers:
        end_run(ledger, outcome, submit=True)
        return False
    *outer, caller = ledger.run.callers
    ledger.update(place=caller, callers=tuple(outer))
    label = f"outcomes.{outcome}"
    ledger.follow(label if label in ledger.node.edges() else "next")
    return True


def webhook_data(ledger: Ledger, target: nodes.WebhookTarget) -> dict[str, SlotValue]:
    if target.body is None:
        return ledger.values_of(ledger.flow.slots)
    return expressions.evaluate_all(target.body, ledger.slots)


def _question(ledger: Ledger, node: nodes.Question) -> bool:
    slot = ledger.slot(node.slot)
    if isinstance(slot, ChoiceSlot) and not slot.choices:
        raise NodeError(f"there is nothing to choose from for {node.slot!r}")
    # A yes that the slot holds from elsewhere was no yes to this.
    must_ask = node.confirm and isinstance(slot, BooleanSlot)
    if (
        node.slot in ledger.run.offered
        and slot.accepts(ledger.slots.get(node.slot))
        and not must_ask
    ):
        pass_question(ledger, node)
    elif not rewind.pass_as_before(ledger):
        ask(ledger)
        return False
    return True


def _say(ledger: Ledger, node: nodes.Say) -> bool:
    if rewind.pass_as_before(ledger):
        return True
    if node.instruction:
        ledger.request("speak")
        return False
    ledger.speak()
    ledger.remember("next")
    ledger.follow("next")
    return True


def _set(ledger: Ledger, node: nodes.SetSlot) -> bool:
    before = {node.slot: ledger.slots.get(node.slot)}
    value = expressions.evaluate_all({"value": node.value}, ledger.slots)["value"]
    store(ledger, node.slot, value, "node")
    ledger.remember("next", before)
    ledger.follow("next")
    return True


def _condition(ledger: Ledger, node: nodes.Condition) -> bool:
    ledger.follow("then" if expressions.holds(node.when, ledger.slots) else "else")
    return True


def case_key(value: object) -> str:
    """How a value is written as a key under `cases`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _switch(ledger: Ledger, node: nodes.Switch) -> bool:
    key = case_key(expressions.evaluate(node.on, ledger.slots))
    if key not in node.cases and not node.default:
        raise NodeError("no case matches, and it has no default")
    ledger.follow(f"cases.{key}" if key in node.cases else "default")
    return True


def _call(
    ledger: Ledger, node: nodes.ToolNode | nodes.Webhook | nodes.ModelStep | nodes.Extract
) -> bool:
    if rewind.pass_as_before(ledger):
        return True
    if isinstance(node, nodes.ToolNode):
        ledger.request("tool", expressions.evaluate_all(node.args, ledger.slots))
    elif isinstance(node, nodes.Webhook):
        ledger.request("webhook", webhook_data(ledger, node))
    elif isinstance(node, nodes.Extract):
        ledger.request("extract", ledger.values_of([node.source]))
    else:
        ledger.request("think" if node.into else "speak")
    return False


def _sub_flow(ledger: Ledger, node: nodes.SubFlow) -> bool:
    run = ledger.run
    callee = next(ref for ref in run.pinned if ref.id == node.flow)
    ledger.update(callers=(*run.callers, run.place))
    ledger.move_to(NodeRef(flow=callee, node=ledger.flows[callee].start))
    return True


def _park(
    ledger: Ledger, node: nodes.Approval | nodes.Suspend | nodes.Handoff | nodes.Wait
) -> bool:
    if rewind.pass_as_before(ledger):
        return True
    if isinstance(node, nodes.Wait):
        until = _end_of_wait(ledger, node)
    else:
        until = ledger.now + timedelta(seconds=node.timeout) if node.timeout else None
    if node.say:
        ledger.speak()
    ledger.update(parked=Parked(number=ledger.next_number(), kind=_WAITS[node.type], until=until))
    return False


def _end_of_wait(ledger: Ledger, node: nodes.Wait) -> datetime | None:
    if not node.until:
        return ledger.now + timedelta(seconds=node.duration or 0)
    value = expressions.evaluate(node.until, ledger.slots)
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
        moment = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(ledger.state.timezone))
        # A moment that has passed still takes a second, so that a loop through it cannot spin.
        until = max(moment.astimezone(UTC), ledger.now + timedelta(seconds=1))
    except (TypeError, ValueError, OverflowError) as error:
        raise NodeError("'until' is not an ISO date or time") from error
    if until - ledger.now > _LONGEST_WAIT:
        raise NodeError("'until' is more than ten years away")
    return until


def _end(ledger: Ledger, node: nodes.End) -> bool:
    if node.instruction:
        ledger.request("speak")
        return False
    if node.say:
        ledger.speak()
    return leave_flow(ledger, node.outcome)


_ENTER: dict[str, Callable[[Ledger, Any], bool]] = {
    "question": _question,
    "say": _say,
    "set": _set,
    "condition": _condition,
    "switch": _switch,
    "tool": _call,
    "webhook": _call,
    "model": _call,
    "extract": _call,
    "flow": _sub_flow,
    "approval": _park,
    "suspend": _park,
    "handoff": _park,
    "wait": _park,
    "end": _end,
}
