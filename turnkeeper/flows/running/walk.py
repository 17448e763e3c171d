"""Moving a flow from node to node."""

from collections.abc import Callable

from turnkeeper.flows.expressions import ExpressionError
from turnkeeper.flows.nodes.base import NodeError
from turnkeeper.flows.running import rewind
from turnkeeper.flows.running.ledger import Ledger
from turnkeeper.flows.running.runs import abort

# Checks rule out endless loops, but sub-flows that call sub-flows can still multiply.
MAX_VISITS = 1000
# A step is one document, which MongoDB limits to 16 MB.
_MOST_RECORDED_BYTES = 4_000_000


def go(ledger: Ledger) -> None:
    """Move on from the current node until the flow waits, asks for an effect, or ends."""
    for _ in range(MAX_VISITS):
        ledger.visits.append(ledger.run.place)
        if not attempt(ledger, lambda: _enter(ledger)):
            if ledger.state.runs:
                rewind.restore_certain_answers(ledger)
            return
        if ledger.recorded_bytes > _MOST_RECORDED_BYTES:
            abort(ledger, "it wrote or said more than 4 MB without waiting")
            return
    abort(ledger, f"it passed {MAX_VISITS:,} nodes without waiting")


def _enter(ledger: Ledger) -> bool:
    node = ledger.node
    return (node.passed_again_in_silence and ledger.pass_as_before()) or node.enter(ledger)


def attempt(ledger: Ledger, action: Callable[[], bool]) -> bool:
    """Send a failure down the nearest failure edge: the node's own, or a calling flow's."""
    try:
        return action()
    except (NodeError, ExpressionError) as error:
        callers = ledger.run.callers
        for depth, place in reversed(list(enumerate((*callers, ledger.run.place)))):
            if "on_error" in ledger.flows[place.flow].nodes[place.node].edges():
                ledger.update(place=place, callers=callers[:depth])
                return ledger.follow("on_error")
        abort(ledger, str(error))
        return False
