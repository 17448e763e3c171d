"""A day, stored like 2027-03-01."""

import datetime
from typing import Annotated, Literal

from babel import dates
from pydantic import AfterValidator

from turnkeeper.flows.slots.base import (
    Bounded,
    SlotValue,
)
from turnkeeper.languages import language


def _is_date(value: object) -> bool:
    try:
        return datetime.date.fromisoformat(str(value)).isoformat() == value
    except ValueError:
        return False


def _check_date(value: str) -> str:
    if not _is_date(value):
        raise ValueError("is not a date. Write it like 2027-03-01")
    return value


class DateSlot(Bounded):
    has_one_spelling = True

    type: Literal["date"]
    min: Annotated[str, AfterValidator(_check_date)] | None = None
    max: Annotated[str, AfterValidator(_check_date)] | None = None
    prefer: Literal["future", "past"] = "future"
    """Which Friday, or which 3 March, is meant when the reply does not say."""

    def accepts(self, value: object) -> bool:
        return _is_date(value) and self.within(value)

    def example(self) -> SlotValue:
        return self.min or self.max or "2027-03-01"

    def as_guess(self, value: SlotValue, locale: str | None) -> str:
        """A wrong "next Friday" is easier to see with its weekday than as 2027-01-22."""
        day = datetime.date.fromisoformat(str(value))
        return dates.format_date(day, "full", language.conventions(locale))
