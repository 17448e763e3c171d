"""Run another flow, and go on by its outcome."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.base.records import Identifier
from turnkeeper.flows import graph
from turnkeeper.flows.nodes.base import Fallible
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.refs import NodeRef

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger
    from turnkeeper.tools.interface import ToolSignature


class SubFlow(Fallible):
    canvas = OnCanvas(
        icon="workflow",
        purpose="Run another flow",
        summary=("flow",),
        position=100,
        takes_stubs=True,
    )
    edge_maps = ("outcomes",)
    diagram_shape = "[[{}]]"

    type: Literal["flow"]
    flow: Identifier
    outcomes: dict[Identifier, Identifier] = Field({}, max_length=50)
    next: Identifier

    @property
    def callee(self) -> str:
        return self.flow

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.flow

    @property
    def gist(self) -> str:
        return f"flow: {self.flow}"

    def check_links(
        self, id: str, flows: Mapping[str, Flow], tools: Mapping[str, ToolSignature], at: Location
    ) -> Iterator[Finding]:
        if self.flow not in flows:
            yield Finding(
                (*at, "flow"), f"There is no flows/{self.flow}.yaml.", choose_from(self.flow, flows)
            )
            return
        if id in {self.flow, *graph.called_by(self.flow, flows)}:
            cause = f"Sub-flow cycle: calling {self.flow!r} leads back to {id!r}."
            yield Finding((*at, "flow"), cause, "Move the shared steps into a flow that both call.")
        callee = flows[self.flow]
        outcomes = sorted({end.ends_with for end in callee.nodes.values() if end.ends_with})
        for outcome in sorted(set(self.outcomes) - set(outcomes)):
            cause = f"{self.flow!r} never ends with the outcome {outcome!r}."
            yield Finding((*at, "outcomes", outcome), cause, choose_from(outcome, outcomes))
        for name, slot in flows[id].slots.items():
            if name in callee.slots and callee.slots[name].type != slot.type:
                cause = f"Type error: {name!r} is {callee.slots[name].type} in {self.flow!r}."
                yield Finding(
                    ("slots", name), cause, "Flows share slots: use one type, or two names."
                )

    def enter(self, ledger: Ledger) -> bool:
        run = ledger.run
        callee = next(ref for ref in run.pinned if ref.id == self.flow)
        ledger.update(callers=(*run.callers, run.place))
        ledger.move_to(NodeRef(flow=callee, node=ledger.flows[callee].start))
        return True
