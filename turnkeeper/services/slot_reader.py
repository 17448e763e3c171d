"""Reading a slot's value from a visitor's reply, with no model.

When a reply could mean two things the result is None, and the flow asks again.
"""

import re
import unicodedata
from contextlib import suppress

from babel import Locale, UnknownLocaleError
from babel.numbers import NumberFormatError, parse_decimal
from email_validator import EmailNotValidError, validate_email
from text_to_num import alpha2digit

from turnkeeper.core.flows.slots import (
    EMAIL,
    ChoiceSlot,
    EmailSlot,
    IntegerSlot,
    Slot,
    SlotValue,
    TextSlot,
)

# Nobody answers a typed question at such length, and it keeps the patterns below quick.
_LONGEST_TYPED_REPLY = 1000
_NUMBER_WORD_LANGUAGES = ("en", "pt", "es", "fr", "de", "it", "nl")

_NUMBER = re.compile(r"(?:(?<!\w)-)?[.,]?\d+(?:[.,]\d+)*")
# Words that make a number or a choice mean something other than itself.
_NEGATION = re.compile(
    r"\b(not|no|never|neither|nor|except|without|but|nao|nem|ni|sem|sin|dont)\b|n['\u2019]t\b"
)
_QUALIFIER = re.compile(
    r"\b(than|over|under|above|below|dozens?|half|minus|hundreds?|thousands?|millions?)\b|[<>%@]"
)


def read_slot(slot: Slot, reply: str, locale: str | None = None) -> SlotValue | None:
    if isinstance(slot, TextSlot):
        return reply.strip()
    if len(reply) > _LONGEST_TYPED_REPLY:
        return None
    reply = unicodedata.normalize("NFKC", reply)
    match slot:
        case EmailSlot():
            return _read_email(reply)
        case IntegerSlot():
            return _read_integer(reply, _known_locale(locale))
        case ChoiceSlot(choices=choices):
            return _read_choice(reply, choices)


def _read_email(reply: str) -> str | None:
    found = EMAIL.search(reply)
    if not found or reply.count("@") > 1:
        return None
    try:
        validate_email(found[0], check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return None
    return found[0]


def _known_locale(tag: str | None) -> Locale:
    with suppress(UnknownLocaleError, ValueError):
        return Locale.parse(tag or "en", sep="-")
    return Locale("en")


def _read_integer(reply: str, locale: Locale) -> int | None:
    language = locale.language if locale.language in _NUMBER_WORD_LANGUAGES else "en"
    text = _fold(alpha2digit(reply, language, threshold=0))
    numbers = list(_NUMBER.finditer(text))
    if len(numbers) != 1 or _NEGATION.search(text) or _QUALIFIER.search(text):
        return None
    # As in 5k, 2nd or B2B.
    before, after = text[: numbers[0].start()][-1:], text[numbers[0].end() :][:1]
    if any(side.isascii() and side.isalpha() for side in (before, after)):
        return None
    try:
        number = parse_decimal(numbers[0][0], locale, strict=True)
    except NumberFormatError:
        return None
    # To many people 1.000 is a thousand, so a decimal mark is never read past.
    return int(number) if number.as_tuple().exponent == 0 else None


def _read_choice(reply: str, choices: tuple[str, ...]) -> str | None:
    text = _fold(reply)
    for choice in choices:
        if reply.strip().casefold() == unicodedata.normalize("NFKC", choice).casefold():
            return choice
    named = []
    # Longest first, so that "Team Plus" is not also read as "Team".
    for choice in sorted(choices, key=len, reverse=True):
        text, count = re.subn(rf"(?<!\w){re.escape(_fold(choice))}(?!\w)", " ", text)
        named += [choice] * bool(count)
    return named[0] if len(named) == 1 and not _NEGATION.search(text) and "?" not in text else None


def _fold(text: str) -> str:
    """Without case or accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))
