"""What a slot gets of another system's reply."""

from __future__ import annotations

from typing import TYPE_CHECKING

from turnkeeper.base.exchanges import Reply
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.inputs import Returned

if TYPE_CHECKING:
    from turnkeeper.flows.slots.base import Slot


def result_of(reply: Reply, slot: Slot | None) -> Returned:
    """Of a success. A body that no slot wants may be anything."""
    if slot is None:
        return Returned()
    if reply.unreadable:
        return Returned(status="unusable", cause=f"its reply {reply.unreadable}")
    return Returned(value=_value_for(slot, reply))


def _value_for(slot: Slot, reply: Reply) -> SlotValue:
    """`7.50` is that text for a text slot, and a number for a number slot."""
    is_structured = isinstance(reply.value, dict | list)
    is_plain_json = reply.says_json and isinstance(reply.value, str | None)
    if slot.type == "json" or is_structured or is_plain_json or not reply.text.strip():
        return reply.value
    # The line break that ends a body is no part of its value.
    text = reply.text.rstrip("\r\n")
    return text if slot.accepts(text) else reply.value
