"""A person's name."""

from typing import Literal

from turnkeeper.flows.slots.base import Slot, SlotValue, is_text


class NameSlot(Slot):
    """A person's name, without the words around it."""

    type: Literal["name"]

    def accepts(self, value: object) -> bool:
        return is_text(value, r"\S[^\n]{0,199}")

    def example(self) -> SlotValue:
        return "Ana Lee"
