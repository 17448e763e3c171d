"""Go one of many ways."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.base.records import Identifier, Name
from turnkeeper.flows import expressions
from turnkeeper.flows.fields import Expression
from turnkeeper.flows.nodes.base import Fallible, Keys, NodeError
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.slots.boolean import BooleanSlot
from turnkeeper.flows.slots.choice import ChoiceSlot

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class Switch(Fallible):
    canvas = OnCanvas(icon="split", purpose="Go one of many ways", summary=("on",), position=40)
    edge_keys = ("default", "on_error")
    edge_maps = ("cases",)
    diagram_shape = "{{{}}}"

    type: Literal["switch"]
    on: Expression
    cases: dict[Name, Identifier] = Field(min_length=1, max_length=200)
    default: Identifier | None = None

    def expressions(self) -> dict[Keys, str]:
        return {("on",): self.on}

    @property
    def gist(self) -> str:
        return f"switch: {self.on}"

    def check(self, flow: Flow, at: Location) -> Iterator[Finding]:
        slot = flow.slots.get(self.on.strip())
        if isinstance(slot, BooleanSlot):
            possible = ["true", "false"]
        elif isinstance(slot, ChoiceSlot) and slot.choices and not slot.multiple:
            possible = list(slot.choices)
        else:
            return
        if impossible := [case for case in self.cases if case not in (*possible, "null")]:
            cause = f"{self.on} can never be {impossible[0]!r}."
            yield Finding(
                (*at, "cases", impossible[0]), cause, choose_from(impossible[0], possible)
            )
        elif not self.default and (missing := [v for v in possible if v not in self.cases]):
            cause = f"The switch is a dead end when {self.on} is {missing[0]!r}."
            yield Finding((*at, "cases"), cause, "Add that case, or a 'default'.")

    def takes_null(self, keys: Keys) -> bool:
        return True

    def enter(self, ledger: Ledger) -> bool:
        key = _case_key(expressions.evaluate(self.on, ledger.slots))
        if key not in self.cases and not self.default:
            raise NodeError("no case matches, and it has no default")
        return ledger.follow(f"cases.{key}" if key in self.cases else "default")


def _case_key(value: object) -> str:
    """How a value is written as a key under `cases`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, default=str)
