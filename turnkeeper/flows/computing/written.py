"""How a value appears in a message."""

from datetime import datetime, timedelta
from typing import Any

from jinja2 import Undefined

from turnkeeper.flows.computing import times
from turnkeeper.flows.computing.scope import Scope


class ShownText(str):
    """Reads as what a choice is called, and compares as what is stored."""

    value: str

    def __new__(cls, value: str, shown: str) -> "ShownText":
        text = super().__new__(cls, shown)
        text.value = value
        return text

    def __eq__(self, other: object) -> bool:
        return self.value == (other.value if isinstance(other, ShownText) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.value)


class ShownRecord(dict[str, Any]):
    """A chosen record, which reads as its label."""

    def __init__(self, record: dict[str, Any], shown: str) -> None:
        super().__init__(record)
        self._shown = shown

    def __str__(self) -> str:
        return self._shown


def as_written(value: object, scope: Scope | None = None) -> str:
    match value:
        case None | Undefined():
            return ""
        case list():
            return ", ".join(as_written(item, scope) for item in value)
        case dict() if not isinstance(value, ShownRecord):
            return _record(value)
        case float() if value.is_integer():
            return str(int(value))
        case datetime():
            return times.as_datetime(scope or Scope(), value)
        case timedelta():
            return times.timespan(scope or Scope(), value)
    # A key that a record lacks may be the name of a method of `dict`.
    return "" if callable(value) else str(value)


def _record(value: dict[str, Any]) -> str:
    if {"name", "mediaType"} <= value.keys():
        return str(value["name"])
    if value.keys() != {"amount", "currency"}:
        return str(value)
    amount = value["amount"]
    cents = isinstance(amount, float) and not amount.is_integer() and round(amount, 2) == amount
    return f"{f'{amount:.2f}' if cents else as_written(amount)} {value['currency'] or ''}".strip()
