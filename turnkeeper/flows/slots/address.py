"""A postal address."""

from typing import Literal

from turnkeeper.flows.slots.base import Slot, SlotValue, is_text


class AddressSlot(Slot):
    """A postal address, as it was typed."""

    type: Literal["address"]

    def accepts(self, value: object) -> bool:
        return is_text(value, r"(?s)\S.{0,499}")

    def example(self) -> SlotValue:
        return "1 Main Street"
