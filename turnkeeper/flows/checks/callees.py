"""Flows that a node runs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.flows import graph

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow


def check_exists(flow: str, flows: Mapping[str, Flow], at: Location) -> Iterator[Finding]:
    if flow not in flows:
        yield Finding((*at, "flow"), f"There is no flows/{flow}.yaml.", choose_from(flow, flows))


def check_callee(
    id: str, callee: str, flows: Mapping[str, Flow], at: Location
) -> Iterator[Finding]:
    yield from check_exists(callee, flows, at)
    if callee in flows and id in {callee, *graph.called_by(callee, flows)}:
        cause = f"Sub-flow cycle: calling {callee!r} leads back to {id!r}."
        yield Finding((*at, "flow"), cause, "Move the shared steps into a flow that both call.")
