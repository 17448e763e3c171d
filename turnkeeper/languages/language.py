"""What Turnkeeper knows of a language: one YAML file in `turnkeeper/languages/`.

`en.yaml` explains each part. Lists of phrases are separated by commas. In a phrase, `(a|b)` is
either, `[a]` is optional, and `#` is any number.
"""

from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Literal

from babel import Locale, UnknownLocaleError
from pydantic import Field
from ruamel.yaml import YAML

from turnkeeper.base.records import Authored
from turnkeeper.languages.locales import language_of
from turnkeeper.languages.phrases import Command, Consent, MailWords, NoticeName, PhraseName

FOLDER = files("turnkeeper") / "languages"
ENGLISH = "en"

WordKind = Literal[
    # Leave a value as it is.
    "courtesy",
    "harmless",
    "scheduling",
    "travel",
    "duty",
    "outset",
    "finish",
    "owning",
    "request",
    "approval",
    "because",
    "therefore",
    "pointing_back",
    "determiner",
    "possessive",
    "preposition",
    "for",
    "and",
    "around_acts",
    # Put it in doubt.
    "negation",
    "condition",
    "contrast",
    "bound",
    "until",
    "doubt",
    "unsure",
    # Show what the visitor is doing.
    "change",
    "replace",
    "around_changes",
    "open_question",
    "only_asks",
    "closed_question",
    "pronoun",
    "yes",
    "yes_or_if",
    "okay",
    "musing",
    "after_yes",
    "content",
    "no",
    "minding",
    "confirmation",
    "staff",
    "after_staff",
    # Numbers.
    "one",
    "zero",
    "minus",
    "ordinal_ending",
    "percent",
    "cents",
    "more",
    "fewer",
    "how_many",
    "how_much",
    "per_person",
    "people",
    "age_group",
    "relative",
    "companions",
    "pair",
    "group",
    "self",
    "alone",
    "with",
    # Choices.
    "option",
    "all",
    "both",
    "except",
    # Dates and times.
    "link",
    "day_number",
    "this",
    "next",
    "last",
    "in",
    "ago",
    "before",
    "after",
    "starting",
    "earlier",
    "later",
    "at",
    "clock",
    "am",
    "pm",
    "past_hour",
    "to_hour",
    "half_to_hour",
    "plus_minutes",
    "minus_minutes",
    # Names and addresses.
    "name",
    "your_name",
    "my_name_is",
    "i_am",
    "is_my_name",
    "name_particle",
    "my_address_is",
    "street",
    "street_ending",
]
TableName = Literal[
    "scales",
    "money_scales",
    "fractions",
    "currencies",
    "positions",
    "days",
    "weekdays",
    "feasts",
    "units",
    "implied_units",
    "echoes",
    "periods",
    "hours",
]


class Language(Authored):
    """Whatever a file leaves out is said in English, or is not understood."""

    phrases: dict[PhraseName | NoticeName, str] = Field({})
    expected: dict[str, str] = Field({})
    spellings: dict[str, str] = Field({})
    acts: dict[Command, str] = Field({})
    consent: dict[Consent, str] = Field({})
    examples: dict[Command | Literal["answer"], str] = Field({})
    words: dict[WordKind, str] = Field({})
    mail: dict[MailWords, str] = Field({})
    tables: dict[TableName, dict[str, str]] = Field({})


@cache
def codes() -> tuple[str, ...]:
    """Of the languages that have a file. English comes first."""
    found = (f.name.removesuffix(".yaml") for f in FOLDER.iterdir() if f.name.endswith(".yaml"))
    return tuple(sorted(found, key=lambda code: (code != ENGLISH, code)))


@cache
def load_language(code: str) -> Language:
    # The base loader reads `no` and `1/2` as the text that they are.
    return Language.model_validate(YAML(typ="base").load((FOLDER / f"{code}.yaml").read_bytes()))


def code_for(locale: str | None) -> str:
    return language_of(locale) if language_of(locale) in codes() else ENGLISH


def conventions(locale: str | None) -> Locale:
    """For writing dates and numbers."""
    for tag in (locale or ENGLISH, language_of(locale)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(tag, sep="-")
    return Locale(ENGLISH)


def phrase(name: PhraseName | NoticeName, locale: str | None) -> str:
    return load_language(code_for(locale)).phrases.get(name) or load_language(ENGLISH).phrases[name]


def expected(name: str, locale: str | None) -> str:
    return (
        load_language(code_for(locale)).expected.get(name) or load_language(ENGLISH).expected[name]
    )
