"""How a run ends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from turnkeeper.base.errors import Failure
from turnkeeper.flows.refs import NodeRef
from turnkeeper.flows.state import Ended, Ending, Run

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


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
        ledger.node.put_again(ledger)


def slot_names(ledger: Ledger) -> set[str]:
    return {name for ref in ledger.run.pinned for name in ledger.flows[ref].slots}


def _ending(run: Run, outcome: str) -> Ending:
    amends = run.submitted is not None
    return Ending(run=run.number, flow=run.pinned[0], outcome=outcome, amends=amends)
