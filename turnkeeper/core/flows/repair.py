"""What a flow does with a reply: take it, correct with it, obey it, or ask again."""

from collections.abc import Mapping

from turnkeeper.core.flows import rewind, walk
from turnkeeper.core.flows.inputs import Answered
from turnkeeper.core.flows.ledger import Ledger, askable_slots
from turnkeeper.core.flows.nodes import Question
from turnkeeper.core.flows.phrases import PhraseName
from turnkeeper.core.flows.slots import SlotValue
from turnkeeper.core.flows.state import Origin


def take_reply(ledger: Ledger, reply: Answered) -> None:
    node = ledger.node
    if reply.command == "cancel":
        ledger.speak("cancelled")
        walk.end_run(ledger, "cancelled", submit=False)
    elif ledger.run.parked:
        ledger.speak("holding")
    elif not isinstance(node, Question):
        # The visitor had stopped the flow here, and has now written again.
        walk.go(ledger)
    elif reply.aside:
        ledger.update(remind_at=None)
        ledger.call("aside", {})
        assert ledger.state.call
        ledger.state = ledger.state.but(call=ledger.state.call.but(then=reply.but(aside=False)))
    elif reply.command == "skip":
        _skip(ledger, node)
    elif reply.command == "back":
        _go_back(ledger)
    elif values := usable(ledger, reply.values):
        if not take_values(ledger, node, values, "extract" if reply.by_model else None):
            _repeat(ledger, "noted")
    else:
        _retry(ledger, node, reply.guess)


def usable(ledger: Ledger, values: Mapping[str, SlotValue]) -> dict[str, SlotValue]:
    slots = askable_slots(ledger.flows, ledger.state)
    return {
        name: value
        for name, value in values.items()
        if name in slots and ledger.can_hold(name, slots[name], value)
    }


def take_values(
    ledger: Ledger, question: Question, values: dict[str, SlotValue], origin: Origin | None
) -> bool:
    """Store answers, to this question or to others. Return whether that moved the flow on."""
    slots = askable_slots(ledger.flows, ledger.state)
    earlier = {
        name: index
        for name in values
        if name != question.slot and (index := rewind.last_asked(ledger, name)) is not None
    }
    changed = {name: i for name, i in earlier.items() if ledger.slots.get(name) != values[name]}
    if any(rewind.is_locked(ledger, index, [name]) for name, index in changed.items()):
        _repeat(ledger, "locked")
        return True
    values = {name: v for name, v in values.items() if name in changed or name not in earlier}
    if changed and ledger.names_read():
        # A yes or no to a summary does not apply to the corrected one.
        values.pop(question.slot, None)
    if changed:
        rewind.rewind(ledger, min(changed.values()))
    for name, value in values.items():
        usual: Origin = "node" if name == question.slot else "extract"
        ledger.write(name, value, origin or usual, slots[name])
    ledger.offer(*values)
    ledger.update(given=tuple(name for name in ledger.run.given if name not in values))
    rewind.forget(ledger, values)
    for name in changed:
        if name not in ledger.state.hidden and origin != "endpoint":
            ledger.speak("corrected", about=name)
    if not changed and question.slot not in values:
        return False
    assert isinstance(ledger.node, Question)
    walk.pass_question(ledger, ledger.node)
    walk.go(ledger)
    return True


def _repeat(ledger: Ledger, phrase: PhraseName) -> None:
    ledger.speak(phrase)
    walk.ask(ledger)


def _leave_unanswered(ledger: Ledger, node: Question, edge: str) -> None:
    ledger.put({node.slot: None})
    walk.pass_question(ledger, node, edge)
    walk.go(ledger)


def _skip(ledger: Ledger, node: Question) -> None:
    if node.optional:
        _leave_unanswered(ledger, node, "next")
    else:
        _repeat(ledger, "required")


def _go_back(ledger: Ledger) -> None:
    trail, given = ledger.run.trail, ledger.run.given
    # Not to a question that the visitor never saw because its slot was set for them.
    seen = [i for i, passed in enumerate(trail) if passed.asked and passed.asked not in given]
    if not seen:
        _repeat(ledger, "cannot_go_back")
    elif rewind.is_locked(ledger, seen[-1], [str(trail[seen[-1]].asked)]):
        _repeat(ledger, "locked")
    else:
        rewind.rewind(ledger, seen[-1])
        ledger.visits.append(ledger.run.place)
        walk.ask(ledger)
        rewind.restore_certain_answers(ledger)


def _retry(ledger: Ledger, node: Question, guess: SlotValue) -> None:
    if node.retry_limit is None or ledger.run.retries < node.retry_limit:
        ledger.update(retries=ledger.run.retries + 1)
        if ledger.slot(node.slot).accepts(guess):
            ledger.update(guess=guess)
            ledger.speak("guess", about=node.slot)
        else:
            _repeat(ledger, "retry")
    elif node.on_exhausted:
        _leave_unanswered(ledger, node, "on_exhausted")
    else:
        ledger.speak("gave_up")
        walk.end_run(ledger, "exhausted", submit=False)
