"""Any number."""

from typing import Literal

from pydantic import Field

from turnkeeper.flows.slots.base import Bounded, SlotValue, is_number


class NumberSlot(Bounded):
    json_type = "number"

    type: Literal["number"]
    min: float | None = Field(None, allow_inf_nan=False)
    max: float | None = Field(None, allow_inf_nan=False)

    def accepts(self, value: object) -> bool:
        return is_number(value) and self.within(value)

    def example(self) -> SlotValue:
        return self.max or self.min or 1.5

    def as_stored(self, value: SlotValue) -> SlotValue:
        """CEL does not mix integers and doubles, so it always holds a double."""
        return float(value) if isinstance(value, int) else value
