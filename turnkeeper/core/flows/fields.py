"""Kinds of value that several parts of a flow file use."""

import re
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from turnkeeper.core.base import Wording

ANY_LOCALE = "*"
LOCALE_PATTERN = r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,6}$"
SLOT_NAME_PATTERN = r"^[A-Za-z][A-Za-z0-9_]{0,63}$"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_time_zones = cache(available_timezones)


def _for_any_locale(value: object) -> object:
    return {ANY_LOCALE: value} if isinstance(value, str) else value


def _in_seconds(value: object) -> object:
    if not isinstance(value, str) or re.fullmatch(r"[\d.]+", value):
        return value
    units = r"w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
    part = rf"(\d{{1,9}}(?:\.\d+)?) ?({units}) ?"
    if not re.fullmatch(f"(?:{part})+", value):
        raise ValueError("is not a length of time. Write it like 90s, 15m, 1h30m or 2d")
    return sum(float(amount) * _SECONDS[unit[0]] for amount, unit in re.findall(part, value))


def _check_time_zone(name: str) -> str:
    if name not in _time_zones():
        raise ValueError("must be an IANA time zone, like Europe/Lisbon")
    return name


Locale = Annotated[
    str, Field(pattern=LOCALE_PATTERN), AfterValidator(lambda t: t.replace("_", "-"))
]
TimeZone = Annotated[str, AfterValidator(_check_time_zone)]
SlotName = Annotated[str, Field(pattern=SLOT_NAME_PATTERN)]
Expression = Annotated[str, Field(min_length=1, max_length=1000)]
LocaleKey = Annotated[str, Field(pattern=rf"^\*$|{LOCALE_PATTERN}")]
Localized = Annotated[
    dict[LocaleKey, Wording],
    Field(min_length=1, max_length=50),
    BeforeValidator(_for_any_locale, json_schema_input_type=str | dict[str, str]),
]
"""One text, or one for each locale."""
Duration = Annotated[
    float,
    Field(gt=0, le=400 * _SECONDS["d"]),
    BeforeValidator(_in_seconds, json_schema_input_type=str | float),
]


def language_of(locale: str | None) -> str:
    return (locale or "en").partition("-")[0].lower()


def pick(texts: dict[str, str], locale: str | None) -> str:
    """That locale's text, else its language's, else the catch-all, English or the first."""
    by_tag = {tag.lower().replace("_", "-"): text for tag, text in texts.items()}
    language = language_of(locale)
    same_language = (tag for tag in by_tag if language_of(tag) == language)
    preferred = ((locale or "").lower(), language, *same_language, ANY_LOCALE, "en", *by_tag)
    return next(by_tag[tag] for tag in preferred if tag in by_tag)
