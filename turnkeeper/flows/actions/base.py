"""What every action supplies."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from turnkeeper.base.json_values import MAX_RESULT_BYTES, check_json
from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Authored
from turnkeeper.flows.actions.outside import Outside, Repetition
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Keys, SlotValue
from turnkeeper.flows.inputs import Returned
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.tools.interface import ToolSignature


class Performer(Authored):
    """What a node and an action share. `perform` runs in an activity."""

    def expressions(self) -> dict[Keys, str]:
        return {}

    def texts(self) -> dict[Keys, dict[str, str]]:
        return {}

    async def perform(self, outside: Outside) -> Returned:
        raise NotImplementedError(f"{type(self).__name__} has no effect to perform")

    def repetition(self, outside: Outside) -> Repetition:
        return "never"

    @property
    def tool_name(self) -> str | None:
        """The tool that a worker needs to have."""
        return None

    def as_stubbed(
        self, stub: Returned, reply: SlotValue, arguments: Mapping[str, SlotValue], scope: Scope
    ) -> Returned:
        """Its result, in a test. `reply` is a service's whole reply, if the stub gives that."""
        return stub if reply is None else stub.but(value=reply)

    def fit_for_history(self, result: Returned) -> Returned:
        """What goes on into the workflow."""
        try:
            check_json(result.value, max_bytes=MAX_RESULT_BYTES, max_depth=10, as_sent=True)
        except ValueError as error:
            return result.but(status="unusable", value=None, cause=f"its result {error}")
        return result


class Action(Performer):
    @abstractmethod
    def arguments_in(self, scope: Scope) -> dict[str, SlotValue]:
        """What `perform` finds in `outside.effect.arguments`. May raise `ExpressionError`."""

    def check_action(self, tools: Mapping[str, ToolSignature], at: Location) -> Iterator[Finding]:
        yield from ()


class Undo(Action):
    """An action that takes a step back."""

    say: Localized | None = None
    """What the visitor is told once it is undone."""
    when: tuple[Literal["abandoned"], ...] = ()
    """It always runs if the flow is cancelled, fails or gives up, or after a correction."""

    def fit_for_history(self, result: Returned) -> Returned:
        return result.but(value=None)
