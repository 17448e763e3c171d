"""Conditions, written in the Common Expression Language."""

import re
from collections.abc import Mapping
from functools import lru_cache

import cel

from turnkeeper.core.flows.slots import SlotValue


class ExpressionError(Exception):
    pass


@lru_cache(maxsize=4096)
def _compile(source: str) -> cel.Program:
    try:
        return cel.compile(source)
    except ValueError as error:
        column = re.search(r"<input>:\d+:(\d+)", str(error))
        place = f" near character {column[1]}" if column else ""
        raise ExpressionError(f"it is not valid CEL{place}") from error


def names_in(source: str) -> set[str]:
    """The slots that an expression reads."""
    bound_by_macros = re.findall(r"\.(?:all|exists|exists_one|map|filter)\(\s*(\w+)\s*,", source)
    return set(_compile(source).variables()) - set(bound_by_macros)


def holds(source: str, slots: Mapping[str, SlotValue]) -> bool:
    """Evaluate a condition. A slot with no value is `null`."""
    values = {name: slots.get(name) for name in names_in(source)}
    try:
        result = _compile(source).execute(values)
    # The library raises half a dozen built-in types, whose messages may quote slot values.
    except Exception as error:
        unset = sorted(name for name, value in values.items() if value is None)
        cause = f"{unset[0]} has no value" if unset else "its operands do not go together"
        raise ExpressionError(cause) from error
    if not isinstance(result, bool):
        raise ExpressionError("it gives neither true nor false")
    return result


def check_types(source: str, examples: Mapping[str, SlotValue]) -> None:
    """Try a condition on made-up values, ignoring errors that other values might not cause."""
    try:
        holds(source, examples)
    except ExpressionError as error:
        if unknown := re.match(r"Undefined variable or function: ('\w+')", str(error.__cause__)):
            raise ExpressionError(f"there is no function {unknown[1]}") from error
        if error.__cause__ is None or isinstance(error.__cause__, TypeError):
            raise
