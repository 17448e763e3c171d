"""An email address."""

import re
from typing import Literal

from turnkeeper.flows.slots.base import Slot, SlotValue, is_text

_EMAIL = re.compile(r"\w[\w.!#$%&'*+/=?^`{|}~-]*@[\w-]+(?:\.[\w-]+)+")


class EmailSlot(Slot):
    is_shaped = True

    type: Literal["email"]

    def accepts(self, value: object) -> bool:
        return is_text(value, _EMAIL.pattern) and len(str(value)) <= 254

    def example(self) -> SlotValue:
        return "name@example.com"
