"""Free text."""

from typing import Literal

from pydantic import Field

from turnkeeper.flows.slots.base import Slot, SlotValue


class TextSlot(Slot):
    type: Literal["text"]
    max_length: int = Field(2000, ge=1, le=8000)
    verbatim: bool = False
    """Take the whole reply, even if it looks like a question or holds other answers."""

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and bool(value.strip()) and len(value) <= self.max_length

    def example(self) -> SlotValue:
        return "1"

    def expects(self, locale: str | None = None) -> str:
        return super().expects(locale).format(max_length=self.max_length)

    def as_guess(self, value: SlotValue, locale: str | None) -> str:
        return f"“{value}”"
