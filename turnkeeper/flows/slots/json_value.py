"""Any JSON."""

from typing import Literal

from turnkeeper.base.json_values import MAX_RESULT_BYTES, check_json
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.slots.base import Slot


class JsonSlot(Slot):
    """For a tool's or a webhook's result. Wording may use it, but visitors are not sent it."""

    type: Literal["json"]

    def accepts(self, value: object) -> bool:
        try:
            check_json(value, max_bytes=MAX_RESULT_BYTES, max_depth=10, as_sent=True)
        except ValueError:
            return False
        return value is not None

    def example(self) -> SlotValue:
        return {}

    @property
    def is_hidden(self) -> bool:
        return True
