"""Run a flow once for each item of a list."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.base.records import Identifier
from turnkeeper.flows import graph
from turnkeeper.flows.checks.callees import check_callee
from turnkeeper.flows.computing import expressions
from turnkeeper.flows.fields import Expression, Keys, SlotName
from turnkeeper.flows.nodes.base import Fallible, NodeError
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.refs import NodeRef
from turnkeeper.flows.state import Loop

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger
    from turnkeeper.tools.interface import ToolSignature


MAX_ITEMS = 200


class ForEach(Fallible):
    canvas = OnCanvas(
        icon="repeat",
        purpose="Run a flow for each item",
        summary=("in", "flow", "as", "into"),
        position=105,
        takes_stubs=True,
    )
    diagram_shape = "[[{}]]"

    type: Literal["for_each"]
    items: Expression = Field(alias="in")
    """A list, such as the slot of a multiple choice."""
    item: str = Field(alias="as", pattern=r"^[A-Za-z]\w{0,63}$")
    """The slot of that flow which holds the item."""
    flow: Identifier
    """Its slots are its own for each item, but for those that it marks `given`."""
    into: SlotName | None = None
    """A JSON slot, for a list with that flow's slots and `outcome` for each item."""
    next: Identifier

    def expressions(self) -> dict[Keys, str]:
        return {("in",): self.items}

    def hands_on(self) -> dict[str, set[str]]:
        return {self.flow: {self.item}}

    @property
    def callee(self) -> str:
        return self.flow

    @property
    def shares_slots_with_callee(self) -> bool:
        return False

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.flow, self.item

    @property
    def gist(self) -> str:
        return f"for each of {self.items}: {self.flow}"

    def takes_null(self, keys: Keys) -> bool:
        return True

    def check(self, flow: Flow, at: Location) -> Iterator[Finding]:
        if (slot := flow.slots.get(self.into or "")) and slot.type != "json":
            cause = f"Type error: {self.into!r} is a {slot.type} slot, and would get a list."
            yield Finding((*at, "into"), cause, "Name a slot of the type json.")

    def check_value(self, flow: Flow, at: Location, value: Any) -> Iterator[Finding]:
        if not isinstance(value, list | None):
            yield Finding(
                at, "Type error: this is not a list.", "Give a list, or a multiple choice."
            )

    def check_links(
        self, id: str, flows: Mapping[str, Flow], tools: Mapping[str, ToolSignature], at: Location
    ) -> Iterator[Finding]:
        yield from check_callee(id, self.flow, flows, at)
        if self.flow in flows and self.item not in (slots := flows[self.flow].slots):
            remedy = choose_from(self.item, slots) if slots else "Declare it under its 'slots'."
            yield Finding((*at, "as"), f"{self.flow!r} has no slot {self.item!r}.", remedy)

    def enter(self, ledger: Ledger) -> bool:
        items = expressions.value_of(self.items, ledger.scope)
        if not isinstance(items, list | None):
            raise NodeError("'in' is not a list")
        if len(items or ()) > MAX_ITEMS:
            raise NodeError(f"'in' has more than {MAX_ITEMS} items")
        outer = {name: ledger.slots.get(name) for name in self._own_slots(ledger)}
        return self._go_on(
            ledger, Loop(depth=len(ledger.run.callers), items=items or (), outer=outer)
        )

    def take_outcome(self, ledger: Ledger, outcome: str) -> bool:
        loop = ledger.run.loops[-1]
        held = {name: ledger.slots.get(name) for name in loop.outer}
        ledger.leave_loops(loop.depth)
        ledger.remember("next", held)
        return self._go_on(ledger, loop.but(results=(*loop.results, {"outcome": outcome, **held})))

    def _go_on(self, ledger: Ledger, loop: Loop) -> bool:
        run, index, own = ledger.run, len(loop.results), loop.outer
        # An answer that came ahead of its question was not given for this item.
        ledger.update(
            offered=tuple(name for name in run.offered if name not in own),
            given=tuple(name for name in run.given if name not in own),
            later_guesses={n: guess for n, guess in run.later_guesses.items() if n not in own},
        )
        if index == len(loop.items):
            before = ledger.slots.get(self.into or "")
            if self.into:
                ledger.store(self.into, list(loop.results), "node")
            return ledger.leave("next", {self.into: before} if self.into else {})
        item, callee = loop.items[index], next(ref for ref in run.pinned if ref.id == self.flow)
        if not ledger.can_hold(
            self.item, slot := ledger.flows[callee].slot(self.item, ledger.state), item
        ):
            raise NodeError(f"an item does not fit the {slot.type} slot {self.item!r}")
        ledger.remember("next", own)
        ledger.put(dict.fromkeys(own))
        ledger.write(self.item, item, "node", slot)
        # Equal items are told apart by their order.
        named = json.dumps([run.place.node, item, loop.items[:index].count(item)], sort_keys=True)
        name = f"{run.item}{hashlib.sha256(named.encode()).hexdigest()[:12]}/"
        ledger.update(loops=(*run.loops, loop.but(item=name)), callers=(*run.callers, run.place))
        ledger.move_to(NodeRef(flow=callee, node=ledger.flows[callee].start))
        return True

    def _own_slots(self, ledger: Ledger) -> list[str]:
        flows = {ref.id: ledger.flows[ref] for ref in ledger.run.pinned}
        members = (flows[id] for id in (self.flow, *graph.called_by(self.flow, flows)))
        declared = {
            name for flow in members for name, slot in flow.slots.items() if not slot.outlives_runs
        }
        shared = {name for name, slot in flows[self.flow].slots.items() if slot.outlives_runs}
        return sorted((declared - shared) | {self.item})
