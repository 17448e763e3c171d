"""Call another system's API."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from turnkeeper.base.exchanges import Exchange
from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Identifier
from turnkeeper.flows.actions.http import HttpAction, HttpUndo
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Keys, SlotName
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.nodes.acting.effects import ActionNode
from turnkeeper.flows.nodes.canvas import OnCanvas

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.slots.base import Slot


def _as_status(key: object) -> str:
    if not re.fullmatch(r"[2-5]([0-9]{2}|xx)", status := str(key).lower()):
        raise ValueError("is not a status. Write a code like 404, or a class like 4xx")
    return status


class Http(ActionNode, HttpAction):
    canvas = OnCanvas(
        icon="globe",
        purpose="Call an API",
        summary=("path", "connection", "method", "into"),
        position=65,
        takes_stubs=True,
    )
    edge_keys = ("next", "on_error", "on_unknown")
    edge_maps = ("on_status",)

    type: Literal["http"]
    connection: Identifier
    into: SlotName | None = None
    undo: HttpUndo | None = None
    next: Identifier
    on_status: dict[Annotated[str, BeforeValidator(_as_status)], Identifier] = Field(
        {}, max_length=30
    )
    """By a code like 404, or else a class like 4xx."""
    on_unknown: Identifier | None = None
    """For a request that may or may not have had its effect. By default, `on_error`."""

    @property
    def gist(self) -> str:
        return f"{self.method} {self.connection}"

    @property
    def undoing(self) -> HttpUndo | None:
        return self.undo and self.undo.but(connection=self.undo.connection or self.connection)

    def check(self, flow: Flow, at: Location) -> Iterator[Finding]:
        if self.pick and not self.into:
            yield Finding((*at, "pick"), "What is picked goes nowhere.", "Add 'into'.")

    def takes_null(self, keys: Keys) -> bool:
        return True

    def leaves_unset(self, edge: str) -> bool:
        return super().leaves_unset(edge) and not edge.startswith("on_status.2")

    def _edge_of(self, code: int) -> str | None:
        keys = (key for key in (str(code), f"{code // 100}xx") if key in self.on_status)
        return next((f"on_status.{key}" for key in keys), None)

    def expects(self, code: int) -> bool:
        return self._edge_of(code) is not None

    def edge_for(self, result: Returned) -> str:
        is_answered = result.status in ("ok", "failed")
        by_status = self._edge_of(result.code) if result.code and is_answered else None
        return by_status or super().edge_for(result)

    def taken(self, sent: Exchange, scope: Scope | None, slot: Slot | None) -> Returned | None:
        # A body that no slot wants may be anything.
        return super().taken(sent, scope if self.into else None, slot)

    def effect_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"type", "connection", "body_format", "pick", "into"})
