"""A reply, prepared once for all the readers."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from py_rust_stemmers import SnowballStemmer
from text_to_num import alpha2digit

from turnkeeper.core.flows.fields import language_of
from turnkeeper.core.flows.slots import EMAIL, SlotValue

URL = re.compile(
    r"(?<![\w@.-])(?:https?://)?(?:[\w-]+\.)+[a-z]{2,24}(?::\d{1,5})?(?![\w@-])(?:[/?#]\S*)?", re.I
)
# These are left as words, since they are as often articles or pronouns.
ONE = r"(?:one|uma?|un[oa]?)"

_STEMMERS = {"en": "english", "pt": "portuguese", "es": "spanish", "fr": "french", "de": "german"}
_NUMBER_WORD_LANGUAGES = ("en", "pt", "es", "fr", "de", "it", "nl")
# Weekdays and quarter hours that are also ordinals.
_NOT_NUMBERS = re.compile(r"\b(segunda|ter[cç]a|quarta|quinta|sexta|[cq]uarto)\b", re.I)
_NEGATED = re.compile(
    r"(?:\b(?:not|never|neither|nor|except|without|(?:any|every)\w* but|instead of|rather than|"
    r"nao|nem|exceto|em vez de|ni|excepto|en vez de|sem|sin|dont|cant|cannot)|n't|(?<!^)\bno|"
    r"^no(?= (?:quiero|puedo|es)\b))(?: (?!but|mas|pero|sino)[a-z']+){0,3} \W?$"
)


class Found(NamedTuple):
    """A value, and where `Reply.plain` has it. None marks a place that could mean several."""

    value: SlotValue
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Situation:
    now: datetime
    """In the visitor's time zone."""
    locale: str | None = None

    @property
    def language(self) -> str:
        return language_of(self.locale)

    @cached_property
    def conventions(self) -> Locale:
        for tag in (self.locale or "en", self.language):
            with suppress(UnknownLocaleError, ValueError):
                return Locale.parse(tag, sep="-")
        return Locale("en")


class Reply:
    def __init__(self, text: str, situation: Situation, question: str = "") -> None:
        self.original = text.strip()
        self.text = unicodedata.normalize("NFKC", self.original).replace("\u2019", "'")
        self.situation = situation
        self.question = fold(question)

    @cached_property
    def plain(self) -> str:
        """Lower case, with no accents or addresses, and numbers in digits."""
        without_addresses = re.sub(r"(?i)\b(?:https?://|www\.)\S+", " ", EMAIL.sub(" ", self.text))
        return simplify(without_addresses, self.situation.language)

    def negated(self, found: Found) -> bool:
        before = self.plain[max(found.start - 60, 0) : found.start]
        # In Portuguese, "no" is "on the".
        if self.situation.language == "pt":
            before = re.sub(r"\bno\b", "em", before)
        return bool(_NEGATED.search(before))

    def sentence_of(self, found: Found) -> str:
        breaks = [m.end() for m in re.finditer(r"[.!?]+(?= |$)", self.plain)]
        start = max((b for b in breaks if b <= found.start), default=0)
        return self.plain[start : min((b for b in breaks if b >= found.end), default=None)].strip()

    def stems(self, text: str) -> set[str]:
        return stems(text, self.situation.language)


def fold(text: str) -> str:
    """Without case or accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("º", "o").replace("ª", "a"))
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def simplify(text: str, language: str) -> str:
    usual = language if language in _NUMBER_WORD_LANGUAGES else "en"
    pieces = _NOT_NUMBERS.split(" ".join(text.split()))
    converted = "".join(
        piece if index % 2 else alpha2digit(piece, usual, threshold=2)
        for index, piece in enumerate(pieces)
    )
    # A browser's locale is often not the language typed, which a bare number word gives away.
    for other in ("en", "pt", "es"):
        if (whole := alpha2digit(converted.strip(" .!"), other, threshold=2)).isdigit():
            return fold(whole)
    return fold(converted)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", fold(text))


def stem(word: str, language: str) -> str:
    return str(_stemmer(language).stem_word(word))


def stems(text: str, language: str) -> set[str]:
    return {stem(word, language) for word in words(text.replace("_", " "))}


def blank(text: str, places: list[Found]) -> str:
    """The text with those places overwritten, so that the others keep their positions."""
    for _, start, end in places:
        text = text[:start] + "_" * (end - start) + text[end:]
    return text


@cache
def _stemmer(language: str) -> SnowballStemmer:
    return SnowballStemmer(_STEMMERS.get(language, "english"))
