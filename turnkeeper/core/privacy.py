"""Slots whose names begin with `pii_` are masked wherever values leave a conversation."""

from collections.abc import Mapping

from pydantic import JsonValue

MASK = "[masked]"


def is_personal(slot: str) -> bool:
    return slot.lower().startswith("pii_")


def masked_value(slot: str, value: JsonValue) -> JsonValue:
    return MASK if is_personal(slot) and value is not None else value


def masked(slots: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    return {name: masked_value(name, value) for name, value in slots.items()}


def scrub(text: str, slots: Mapping[str, JsonValue]) -> str:
    """For a log line that may quote slot values, such as a tool's error."""
    values = [str(value) for name, value in slots.items() if is_personal(name) and value]
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, MASK)
    return text
