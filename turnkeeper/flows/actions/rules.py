"""What a slot's value has to satisfy, beyond its type."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from turnkeeper.base.records import Authored, Identifier
from turnkeeper.flows.actions.base import Action
from turnkeeper.flows.actions.tool import ToolAction
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.fields import Expression, Keys, SlotName
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    pass


class Rule(Authored):
    rule: Expression
    """True for a good value. `value` is the value, and `result` what the call gave."""
    say: Localized | None = None
    """What the visitor is told if it is false."""
    tool: Identifier | None = None
    args: dict[SlotName, Expression] = Field({}, max_length=50)

    @model_validator(mode="after")
    def _check_call(self) -> Self:
        if self.args and not self.tool:
            raise ValueError("has args but no tool. Name the tool")
        return self

    @property
    def action(self) -> Action | None:
        return ToolAction(tool=self.tool, args=self.args) if self.tool else None

    def expressions(self) -> dict[Keys, str]:
        return {("rule",): self.rule} | (self.action.expressions() if self.action else {})

    def texts(self) -> dict[Keys, dict[str, str]]:
        return ({("say",): self.say} if self.say else {}) | (
            self.action.texts() if self.action else {}
        )

    def reads(self) -> set[str]:
        texts = self.action.texts().values() if self.action else ()
        in_texts = templates.words_in(source for text in texts for source in text.values())
        return in_texts.union(*map(expressions.names_in, self.expressions().values()))
