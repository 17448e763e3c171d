"""What a slot's value has to satisfy, beyond its type."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from turnkeeper.base.records import Authored, Identifier
from turnkeeper.flows.actions.base import Action
from turnkeeper.flows.actions.http import HttpCheck
from turnkeeper.flows.actions.tool import ToolAction
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.fields import Expression, Keys, SlotName
from turnkeeper.languages.locales import Localized


class Rule(Authored):
    rule: Expression
    """True for a good value. `value` is the value, and `result` what the call gave.
    After a request, `status` is its reply's."""
    say: Localized | None = None
    """What the visitor is told if it is false."""
    tool: Identifier | None = None
    args: dict[SlotName, Expression] = Field({}, max_length=50)
    http: HttpCheck | None = None

    @model_validator(mode="after")
    def _check_call(self) -> Self:
        if self.args and not self.tool:
            raise ValueError("has args but no tool. Name the tool")
        if self.tool and self.http:
            raise ValueError("has both tool and http. Give each a rule of its own")
        return self

    @property
    def action(self) -> Action | None:
        return ToolAction(tool=self.tool, args=self.args) if self.tool else self.http

    def expressions(self) -> dict[Keys, str]:
        own = self.action.expressions() if self.action else {}
        return {("rule",): self.rule} | {self._within(keys): own[keys] for keys in own}

    def texts(self) -> dict[Keys, dict[str, str]]:
        own = self.action.texts() if self.action else {}
        return ({("say",): self.say} if self.say else {}) | {self._within(k): own[k] for k in own}

    def _within(self, keys: Keys) -> Keys:
        return ("http", *keys) if self.http else keys

    def reads(self) -> set[str]:
        texts = self.action.texts().values() if self.action else ()
        in_texts = templates.words_in(source for text in texts for source in text.values())
        return in_texts.union(*map(expressions.names_in, self.expressions().values()))
