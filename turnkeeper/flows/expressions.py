"""Conditions and computed values, written in the Common Expression Language."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import cel

from turnkeeper.base.json_values import check_json
from turnkeeper.flows.slots.base import Slot, SlotValue
from turnkeeper.flows.slots.choice import ChoiceSlot

# For all of a conversation's slots together. They travel in workflow payloads, which have a limit.
MAX_SLOTS_BYTES = 128_000


class ExpressionError(Exception):
    def __init__(self, cause: str, *, certain: bool = False) -> None:
        super().__init__(cause)
        self.certain = certain
        """It would fail with any values of the same types."""


@lru_cache(maxsize=4096)
def _compile(source: str) -> cel.Program:
    try:
        return cel.compile(source)
    except ValueError as error:
        column = re.search(r"<input>:\d+:(\d+)", str(error))
        place = f" near character {column[1]}" if column else ""
        raise ExpressionError(f"it is not valid CEL{place}", certain=True) from error


def names_in(source: str) -> set[str]:
    """The slots that an expression reads."""
    bound_by_macros = re.findall(r"\.(?:all|exists|exists_one|map|filter)\(\s*(\w+)\s*,", source)
    return set(_compile(source).variables()) - set(bound_by_macros)


def evaluate(source: str, slots: Mapping[str, SlotValue]) -> Any:
    """A slot with no value is `null`."""
    values = {name: slots.get(name) for name in names_in(source)}
    try:
        return _compile(source).execute(values)
    # The library raises half a dozen built-in types, whose messages may quote slot values.
    except Exception as error:
        if unknown := re.match(r"Undefined variable or function: ('\w+')", str(error)):
            raise ExpressionError(f"there is no function {unknown[1]}", certain=True) from error
        if unset := sorted(name for name, value in values.items() if value is None):
            raise ExpressionError(f"{unset[0]} has no value") from error
        if isinstance(error, TypeError):
            raise ExpressionError("its operands do not go together", certain=True) from error
        raise ExpressionError(f"it cannot be worked out ({type(error).__name__})") from error


def evaluate_all(sources: Mapping[str, str], slots: Mapping[str, SlotValue]) -> dict[str, Any]:
    values = {name: evaluate(source, slots) for name, source in sources.items()}
    try:
        check_json(values, max_bytes=MAX_SLOTS_BYTES, max_depth=12)
    except ValueError as error:
        raise ExpressionError(f"what it would send {error}") from error
    return _in_order(values)  # type: ignore[no-any-return]


def _in_order(value: Any) -> Any:
    """CEL's maps come out in a different order in each process, which a replay must not see."""
    if isinstance(value, dict):
        return {key: _in_order(value[key]) for key in sorted(value)}
    return [_in_order(item) for item in value] if isinstance(value, list) else value


def with_choices(slot: Slot, slots: Mapping[str, SlotValue]) -> Slot:
    """The slot with its `choices_from` worked out. If that fails, it has no choices."""
    if not isinstance(slot, ChoiceSlot) or not slot.choices_from:
        return slot
    try:
        found = evaluate(slot.choices_from, slots)
    except ExpressionError:
        return slot
    usable = isinstance(found, list) and all(isinstance(item, str | int | float) for item in found)
    choices = dict.fromkeys(filter(str.strip, map(str, found))) if usable else {}
    return slot.but(choices=tuple(choices)[:200])
