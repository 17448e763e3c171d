"""Slot types, and which values each accepts.

The machine calls `accepts` in workflow code, so it uses no library whose upgrade could change a
verdict on replay.
"""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from turnkeeper.core.base import Authored, Name

# The largest integer that survives JSON in a browser.
MAX_INTEGER = 2**53 - 1

EMAIL = re.compile(r"\w[\w.!#$%&'*+/=?^`{|}~-]*@[\w-]+(?:\.[\w-]+)+")

SlotValue = str | int
SlotName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")]


class SlotBase(Authored):
    writable: bool = False
    """A visitor may supply the value when creating a conversation."""
    private: bool = False
    """Visitors never see the value."""


class TextSlot(SlotBase):
    type: Literal["text"]
    max_length: int = Field(2000, ge=1, le=8000)

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and bool(value.strip()) and len(value) <= self.max_length

    def expects(self) -> str:
        return f"some text of at most {self.max_length} characters"

    def example(self) -> SlotValue:
        return "1"


class EmailSlot(SlotBase):
    type: Literal["email"]

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and len(value) <= 254 and bool(EMAIL.fullmatch(value))

    def expects(self) -> str:
        return "one email address, like name@example.com"

    def example(self) -> SlotValue:
        return "name@example.com"


class IntegerSlot(SlotBase):
    type: Literal["integer"]
    min: int | None = Field(None, ge=-MAX_INTEGER, le=MAX_INTEGER)
    max: int | None = Field(None, ge=-MAX_INTEGER, le=MAX_INTEGER)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a min above its max. Swap them")
        return self

    def accepts(self, value: object) -> bool:
        if not isinstance(value, int) or isinstance(value, bool) or abs(value) > MAX_INTEGER:
            return False
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)

    def expects(self) -> str:
        if self.min is not None and self.max is not None:
            return f"a whole number from {self.min} to {self.max}"
        if self.min is not None:
            return f"a whole number, {self.min} or more"
        return "a whole number" if self.max is None else f"a whole number, {self.max} or less"

    def example(self) -> SlotValue:
        return self.max or self.min or 1


class ChoiceSlot(SlotBase):
    type: Literal["choice"]
    choices: tuple[Name, ...] = Field(min_length=1, max_length=200)

    @field_validator("choices")
    @classmethod
    def _check_distinct(cls, choices: tuple[str, ...]) -> tuple[str, ...]:
        if len({choice.casefold() for choice in choices}) < len(choices):
            raise ValueError("lists a choice twice. Remove one")
        return choices

    def accepts(self, value: object) -> bool:
        return value in self.choices

    def expects(self) -> str:
        return f"one of these: {', '.join(self.choices)}"

    def example(self) -> SlotValue:
        return self.choices[0]


Slot = Annotated[TextSlot | EmailSlot | IntegerSlot | ChoiceSlot, Field(discriminator="type")]
