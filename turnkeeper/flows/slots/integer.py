"""A whole number."""

from typing import Literal

from pydantic import Field

from turnkeeper.base.json_values import MAX_INTEGER
from turnkeeper.flows.slots.base import Bounded, SlotValue


class IntegerSlot(Bounded):
    json_type = "integer"

    type: Literal["integer"]
    min: int | None = Field(None, ge=-MAX_INTEGER, le=MAX_INTEGER)
    max: int | None = Field(None, ge=-MAX_INTEGER, le=MAX_INTEGER)

    def accepts(self, value: object) -> bool:
        return type(value) is int and abs(value) <= MAX_INTEGER and self.within(value)

    def example(self) -> SlotValue:
        return self.max or self.min or 1
