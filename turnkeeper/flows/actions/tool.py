"""Running a tool."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.base.records import Identifier
from turnkeeper.flows.actions.base import Action, Undo
from turnkeeper.flows.actions.outside import Outside, Repetition
from turnkeeper.flows.checks.tool_names import unavailable
from turnkeeper.flows.computing import expressions
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Expression, Keys, SlotName, SlotValue
from turnkeeper.flows.form_hints import begins_with
from turnkeeper.flows.inputs import Returned

if TYPE_CHECKING:
    from turnkeeper.tools.interface import ToolSignature


class ToolAction(Action):
    tool: Identifier
    args: dict[SlotName, Expression] = Field({}, max_length=50)
    sites: tuple[Identifier, ...] = Field((), max_length=50)
    """For a tool that searches. By default, the agent's."""

    def expressions(self) -> dict[Keys, str]:
        return {("args", name): source for name, source in self.args.items()}

    def arguments_in(self, scope: Scope) -> dict[str, SlotValue]:
        return expressions.evaluate_all(self.args, scope)

    def check_action(self, tools: Mapping[str, ToolSignature], at: Location) -> Iterator[Finding]:
        if self.tool not in tools:
            yield unavailable(self.tool, list(tools), (*at, "tool"))
            return
        signature = tools[self.tool]
        known = (*signature.required, *signature.optional)
        if unknown := [name for name in self.args if name not in known]:
            remedy = choose_from(unknown[0], known) if known else "Remove it."
            yield Finding(
                (*at, "args", unknown[0]), f"{self.tool} takes no {unknown[0]!r}.", remedy
            )
        elif missing := [name for name in signature.required if name not in self.args]:
            yield Finding(
                (*at, "args"), f"{self.tool} needs {missing[0]!r}.", "Add it under 'args'."
            )
        if signature.needs_approval:
            cause = f"{self.tool} asks for approval only when a model calls it."
            yield Finding(
                (*at, "tool"), cause, "See that an approval node comes first.", warning=True
            )

    @property
    def tool_name(self) -> str:
        return self.tool

    def repetition(self, outside: Outside) -> Repetition:
        return "never" if outside.is_safe_to_repeat(self.tool) is False else "harmless"

    async def perform(self, outside: Outside) -> Returned:
        return await outside.run_tool(self.tool, outside.effect.arguments, self.sites)


class ToolUndo(Undo, ToolAction):
    model_config = begins_with("tool", "args", "say")
