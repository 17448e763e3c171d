"""Patterns for the ways in which people and tools write a slot's value."""

import json
import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

from babel.dates import get_month_names
from pydantic import JsonValue

from turnkeeper.flows.computing.written import as_written
from turnkeeper.flows.slots.base import Slot
from turnkeeper.languages import language

# Anything shorter turns up in any text.
SHORTEST = 3
# A longer value is still that value inside a word.
_LONGEST_WORD = 7
# A long number is the same with other punctuation, and a phone's without its country's code.
_FEWEST_DIGITS = 7
_BETWEEN_DIGITS = r"(?:[\s()./-]|%2[089F]){0,3}"


class Form(NamedTuple):
    text: str
    pattern: str
    """To be matched in any letter case."""


def as_text(value: JsonValue) -> str:
    return as_written(value).strip()


def whole_form(slot: Slot | None, value: JsonValue) -> Form | None:
    if isinstance(value, dict | list | bool) or not (text := as_text(value)):
        return None
    if slot and slot.type == "date" and slot.accepts(value):
        return Form(text, _date_pattern(date.fromisoformat(text)))
    return form_of(text)


def parts_of(slot: Slot | None, value: JsonValue) -> Iterator[Form]:
    if slot and slot.type == "name" and isinstance(value, str) and " " in value:
        for word in (word for word in value.split() if len(word) >= SHORTEST):
            # Will is a name, and will is not.
            cases = dict.fromkeys((word, word.title(), word.upper()))
            yield Form(word, f"(?-i:{'|'.join(form_of(case).pattern for case in cases)})")
    elif isinstance(value, dict | list):
        yield from (form_of(leaf) for leaf in leaves_of(value) if len(leaf) >= SHORTEST)


def leaves_of(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves_of(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield as_text(value)


def form_of(text: str) -> Form:
    digits = re.sub(r"[\s()./+-]", "", text)
    if digits.isdecimal() and _FEWEST_DIGITS <= len(digits) <= 30:
        optional = min(3, len(digits) - _FEWEST_DIGITS) if text.startswith("+") else 0
        start = "".join(f"(?:{digit}{_BETWEEN_DIGITS})?" for digit in digits[:optional])
        return Form(text, rf"\+?{start}{_BETWEEN_DIGITS.join(digits[optional:])}")
    # A tool's result is JSON, in which quotes and line breaks are escaped.
    spellings = {text, json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1]}
    # And a request's path is escaped.
    spellings.add(quote(text, safe="", errors="replace"))
    either = f"(?:{'|'.join(map(re.escape, sorted(spellings)))})"
    if len(text) > _LONGEST_WORD or not text.isascii():
        return Form(text, either)
    # Nor is 2 in 2.5, or in a date.
    return Form(text, rf"(?<![^\W_])(?<!\d[.,:/-]){either}(?![^\W_]|[.,:/-]\d)")


def _date_pattern(day: date) -> str:
    d, year = f"0?{day.day}(?:st|nd|rd|th|er|º)?", f"(?:{day.year // 100})?{day.year % 100:02}"
    month = f"(?:0?{day.month}|{_month_names(day.month)})"
    between = r"(?:\W{1,3}(?:(?:of|de)\s)?)"
    orders = (d, month, year), (month, d, year), (str(day.year), month, d)
    return rf"(?<![^\W_])(?:{'|'.join(between.join(order) for order in orders)})(?!\d)"


@cache
def _month_names(month: int) -> str:
    names = {
        get_month_names(width, locale=code)[month].rstrip(".")
        for code in language.codes()
        for width in ("wide", "abbreviated")
    }
    return "|".join(map(re.escape, sorted(names)))
