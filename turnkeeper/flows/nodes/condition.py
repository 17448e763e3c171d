"""Go one of two ways."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Identifier
from turnkeeper.flows import expressions
from turnkeeper.flows.expressions import ExpressionError
from turnkeeper.flows.fields import Expression
from turnkeeper.flows.nodes.base import Fallible, Keys
from turnkeeper.flows.nodes.canvas import OnCanvas

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class Condition(Fallible):
    canvas = OnCanvas(
        icon="git-branch", purpose="Go one of two ways", summary=("when",), position=30
    )
    edge_keys = ("then", "else", "on_error")
    diagram_shape = "{{{}}}"

    type: Literal["condition"]
    when: Expression
    then: Identifier
    otherwise: Identifier = Field(alias="else")

    def expressions(self) -> dict[Keys, str]:
        return {("when",): self.when}

    @property
    def gist(self) -> str:
        return f"condition: {self.when}"

    def check_value(self, flow: Flow, at: Location, value: Any) -> Iterator[Finding]:
        _as_boolean(value)
        yield from ()

    def enter(self, ledger: Ledger) -> bool:
        holds = _as_boolean(expressions.evaluate(self.when, ledger.slots))
        return ledger.follow("then" if holds else "else")


def _as_boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise ExpressionError("it gives neither true nor false", certain=True)
    return value
