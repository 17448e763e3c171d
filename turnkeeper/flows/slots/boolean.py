"""A yes or a no."""

from typing import Literal

from turnkeeper.flows.slots.base import Slot, SlotValue


class BooleanSlot(Slot):
    has_one_spelling = True
    json_type = "boolean"

    type: Literal["boolean"]

    def accepts(self, value: object) -> bool:
        return isinstance(value, bool)

    def example(self) -> SlotValue:
        return True
