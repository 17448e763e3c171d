"""Any JSON."""

from typing import Literal

from turnkeeper.base.json_values import check_json
from turnkeeper.flows.slots.base import Slot, SlotValue

MAX_JSON_SLOT_BYTES = 16_384


class JsonSlot(Slot):
    """For a tool's or a webhook's result. Wording may use it, but visitors are not sent it."""

    type: Literal["json"]

    def accepts(self, value: object) -> bool:
        try:
            check_json(value, max_bytes=MAX_JSON_SLOT_BYTES, max_depth=10)
        except ValueError:
            return False
        return value is not None

    def example(self) -> SlotValue:
        return {}

    @property
    def is_hidden(self) -> bool:
        return True
