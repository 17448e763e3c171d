"""A phone number, stored with its country code."""

from collections.abc import Iterator
from typing import Annotated, Literal

import phonenumbers
from pydantic import Field

from turnkeeper.flows.slots.base import ShapedSlot, SlotValue, Span, is_text


class PhoneSlot(ShapedSlot):
    has_one_spelling = True

    type: Literal["phone"]
    region: Annotated[str, Field(pattern=r"^[A-Z]{2}$")] | None = None
    """The country of a number given without one. By default, that of the visitor's locale."""

    def accepts(self, value: object) -> bool:
        return is_text(value, r"\+[1-9][0-9]{5,14}")

    def example(self) -> SlotValue:
        return "+12025550123"

    def find(self, text: str, country: str | None) -> Iterator[Span]:
        for match in phonenumbers.PhoneNumberMatcher(text, self.region or country):
            number = phonenumbers.format_number(match.number, phonenumbers.PhoneNumberFormat.E164)
            # What is stored has no room for an extension.
            yield Span(number, match.start, match.end, sure=not match.number.extension)
