"""Going back to an earlier question, and coming forward again without repeating anything.

Rewinding moves the trail's later entries to `undone` and takes back the slots that they set, so
every later branch is decided afresh. Coming forward, a node that finds its undone entry still valid
is passed as before, in silence. What is never reached again stays dropped.
"""

from collections.abc import Collection

from turnkeeper.flows import graph
from turnkeeper.flows.nodes.question import Question
from turnkeeper.flows.running.ledger import Ledger


def is_locked(ledger: Ledger, index: int, slots: Collection[str]) -> bool:
    """Whether something irreversible has since used one of these slots, or one made from them."""
    affected = set(slots)
    for passed in ledger.run.trail[index + 1 :]:
        if passed.locks is not None and affected & set(passed.locks):
            return True
        node = ledger.flows[passed.place.flow].nodes[passed.place.node]
        if not passed.asked and affected & ledger.names_read(passed.place):
            affected |= set(node.writes().values())
    return False


def rewind(ledger: Ledger, index: int) -> None:
    """Return to that question. Its own answer is taken back for good."""
    run, undone = ledger.run, []
    for passed in reversed(run.trail[index:]):
        kept = [passed.asked] if passed.asked else []
        held = {name: ledger.slots.get(name) for name in (*kept, *passed.values)}
        undone.append(passed.but(values=held))
        ledger.put(passed.values)
    target = undone.pop()
    ledger.update(trail=run.trail[:index], undone=(*undone, *run.undone), callers=target.callers)
    ledger.move_to(target.place)


def forget(ledger: Ledger, slots: Collection[str]) -> None:
    """New answers have replaced these."""
    ledger.update(undone=tuple(p for p in ledger.run.undone if p.asked not in slots))


def restore_certain_answers(ledger: Ledger) -> None:
    """While an earlier question waits, give back the answers that no branch can drop."""
    if not ledger.run.undone:
        return
    flow, here = ledger.flow, ledger.node
    for passed in ledger.run.undone:
        name = passed.asked
        if not name or passed.inputs or name in ledger.slots or name not in flow.slots:
            continue
        waiting_for_it = isinstance(here, Question) and here.slot == name
        valid = ledger.slot(name).accepts(passed.values[name])
        if valid and not waiting_for_it and graph.must_ask(flow, ledger.run.place.node, name):
            ledger.put(passed.values)
            ledger.offer(name)
            forget(ledger, [name])
