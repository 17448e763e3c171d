"""One or more of a list."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from turnkeeper.base.records import Name
from turnkeeper.flows.fields import Expression
from turnkeeper.flows.slots.base import Slot, SlotValue
from turnkeeper.languages import language
from turnkeeper.languages.locales import Localized, pick


class ChoiceSlot(Slot):
    type: Literal["choice"]
    choices: tuple[Name, ...] = Field((), max_length=200)
    choices_from: Expression | None = None
    """Gives the list while the flow runs, such as from a tool's result."""
    multiple: bool = False
    synonyms: dict[Name, tuple[Name, ...]] = Field({}, max_length=200)
    display: dict[Name, Localized] = Field({}, max_length=200)
    """What a choice is called, where that differs from what is stored."""

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if bool(self.choices) == bool(self.choices_from):
            raise ValueError("needs either choices or choices_from. Give it one of them")
        if len({choice.casefold() for choice in self.choices}) < len(self.choices):
            raise ValueError("lists a choice twice. Remove one")
        if self.choices and (unknown := {*self.synonyms, *self.display} - {*self.choices}):
            raise ValueError(f"describes {min(unknown)!r}, which is not a choice. Correct it")
        return self

    def accepts(self, value: object) -> bool:
        if not self.multiple:
            return value in self.choices
        if not isinstance(value, list) or not all(item in self.choices for item in value):
            return False
        return 0 < len(value) == len(set(value))

    def example(self) -> SlotValue:
        first = self.choices[0] if self.choices else "1"
        return [first] if self.multiple else first

    def expects(self, locale: str | None = None) -> str:
        shown = (pick(self.display.get(choice, {"*": choice}), locale) for choice in self.choices)
        opening = language.expected("choices" if self.multiple else "choice", locale)
        return opening + ", ".join(shown)

    def expressions(self) -> dict[str, str]:
        return {"choices_from": self.choices_from} if self.choices_from else {}

    def value_schema(self) -> dict[str, Any]:
        if not self.choices:
            return super().value_schema()
        one = {"enum": list(self.choices)}
        return {"type": "array", "items": one} if self.multiple else one
