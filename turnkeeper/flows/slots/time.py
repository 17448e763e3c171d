"""A time of day, stored like 09:30."""

import datetime
from typing import Annotated, Literal

from babel import dates
from pydantic import AfterValidator

from turnkeeper.flows.slots.base import (
    Bounded,
    SlotValue,
    is_text,
)
from turnkeeper.languages import language


def _is_time(value: object) -> bool:
    return is_text(value, r"([01][0-9]|2[0-3]):[0-5][0-9]")


def _check_time(value: str) -> str:
    if not _is_time(value):
        raise ValueError("is not a time. Write it like 09:30")
    return value


class TimeSlot(Bounded):
    has_one_spelling = True

    type: Literal["time"]
    min: Annotated[str, AfterValidator(_check_time)] | None = None
    max: Annotated[str, AfterValidator(_check_time)] | None = None

    def accepts(self, value: object) -> bool:
        return _is_time(value) and self.within(value)

    def example(self) -> SlotValue:
        return self.min or self.max or "09:30"

    def as_guess(self, value: SlotValue, locale: str | None) -> str:
        time = datetime.time.fromisoformat(str(value))
        return dates.format_time(time, "short", locale=language.conventions(locale))
