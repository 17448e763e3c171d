"""Finish the flow, or return to the one that called it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from turnkeeper.base.records import Identifier
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.running import runs
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


class End(Node):
    canvas = OnCanvas(
        icon="flag",
        purpose="Finish",
        summary=("say", "outcome"),
        summary_fallback=("instruction",),
        position=1000,
    )
    edge_keys = ()
    decides_by_values = False
    diagram_shape = "([{}])"

    type: Literal["end"]
    say: Localized | None = None
    instruction: Localized | None = None
    outcome: Identifier = "completed"

    @property
    def ends_with(self) -> str:
        return self.outcome

    @property
    def gist(self) -> str:
        return f"end: {self.outcome}"

    def enter(self, ledger: Ledger) -> bool:
        if self.instruction:
            ledger.request("speak")
            return False
        if self.say:
            ledger.speak()
        return self._leave_flow(ledger)

    def take_result(self, ledger: Ledger, result: Returned) -> bool:
        if result.status != "ok" and self.say:
            ledger.speak()
        return self._leave_flow(ledger)

    def _leave_flow(self, ledger: Ledger) -> bool:
        if not ledger.run.callers:
            runs.end_run(ledger, self.outcome, submit=True)
            return False
        *outer, caller = ledger.run.callers
        ledger.update(place=caller, callers=tuple(outer))
        label = f"outcomes.{self.outcome}"
        return ledger.follow(label if label in ledger.node.edges() else "next")
