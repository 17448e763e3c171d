"""A web address."""

from typing import Literal

from turnkeeper.flows.slots.base import Slot, SlotValue, is_text


class UrlSlot(Slot):
    is_shaped = True
    has_one_spelling = True

    type: Literal["url"]

    def accepts(self, value: object) -> bool:
        return is_text(value, r"https?://[\w-]+(\.[\w-]+)+(:\d{1,5})?([/?#]\S*)?")

    def example(self) -> SlotValue:
        return "https://example.com"
