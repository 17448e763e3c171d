"""Locales, and texts that are written for several of them."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from turnkeeper.base.records import Wording

ANY_LOCALE = "*"
LOCALE_PATTERN = r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,6}$"


def _for_any_locale(value: object) -> object:
    return {ANY_LOCALE: value} if isinstance(value, str) else value


Locale = Annotated[
    str, Field(pattern=LOCALE_PATTERN), AfterValidator(lambda t: t.replace("_", "-"))
]
LocaleKey = Annotated[str, Field(pattern=rf"^\*$|{LOCALE_PATTERN}")]
Localized = Annotated[
    dict[LocaleKey, Wording],
    Field(min_length=1, max_length=50),
    BeforeValidator(_for_any_locale, json_schema_input_type=str | dict[str, str]),
]
"""One text, or one for each locale."""


def language_of(locale: str | None) -> str:
    return (locale or "en").partition("-")[0].lower()


def pick(texts: dict[str, str], locale: str | None) -> str:
    """That locale's text, else its language's, else the catch-all, English or the first."""
    by_tag = {tag.lower().replace("_", "-"): text for tag, text in texts.items()}
    language = language_of(locale)
    same_language = (tag for tag in by_tag if language_of(tag) == language)
    preferred = ((locale or "").lower(), language, *same_language, ANY_LOCALE, "en", *by_tag)
    return next(by_tag[tag] for tag in preferred if tag in by_tag)
