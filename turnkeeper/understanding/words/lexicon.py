"""A language's file, prepared for looking phrases up and for building patterns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NamedTuple

from babel import Locale
from rapidfuzz import process
from rapidfuzz.distance import OSA
from text_to_num import find_numbers

from turnkeeper.languages import tokens
from turnkeeper.languages.language import ENGLISH, TableName, WordKind, codes, load_language
from turnkeeper.languages.tokens import ORDINAL, Token, fold
from turnkeeper.understanding.words import frequencies

ANY_NUMBER = "#"
# The kind of every word in a table, and of the names of months and weekdays.
TERM = "term"

_SIGNS = {
    "yes": "👍👌✅✔☑✓🆗💯🙌🤝",
    "no": "👎❌✖✗🚫⛔🙅",
    "unsure": "🤔🤷😕😐😬🙄",
    "courtesy": "🙂😊😀😃😄😁☺😉🙏❤🎉😍🥰✨👋",
    "act:greet": "👋",
    "act:wait": "⏳⌛✋",
    "percent": "%",
}
# Tables of words that mean something else in most places.
_HINTS = ("implied_units", "money_scales", "echoes")
_SHORTEST_RESPELT = 6
_NEVER = "(?!)"


class Phrase(NamedTuple):
    start: int
    end: int
    kinds: frozenset[str]


class _Word(NamedTuple):
    """A token, as text2num takes it."""

    written: str

    def text(self) -> str:
        return self.written

    def nt_separated(self, _: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


@cache
def lexicon_of(code: str) -> "Lexicon":
    return Lexicon(code)


@cache
def filler_words() -> frozenset[str]:
    """Those that say nothing of what a message is about, in any language."""
    kinds: tuple[WordKind, ...] = (
        "determiner",
        "possessive",
        "preposition",
        "for",
        "pronoun",
        "around_acts",
    )
    lists = (load_language(code).words.get(kind, "") for code in codes() for kind in kinds)
    return frozenset(
        word for listed in lists for phrase in expand(listed) for word in tokens.words(phrase)
    )


def expand(listed: str) -> Iterator[str]:
    """Every phrase that a list in a language's file stands for."""
    pending = [phrase.strip() for phrase in listed.split(",")]
    while pending:
        phrase = pending.pop()
        if group := re.search(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]", phrase):
            options = group[1].split("|") if group[2] is None else [group[2], ""]
            pending += (phrase[: group.start()] + one + phrase[group.end() :] for one in options)
        elif phrase.strip():
            yield phrase.strip()


class Lexicon:
    def __init__(self, code: str) -> None:
        self.code = code
        self.language = language = load_language(code)
        self._spellings = {
            fold(short): full
            for full, listed in language.spellings.items()
            for short in expand(listed)
        }
        self._ordinal_endings = set(expand(language.words.get("ordinal_ending", "")))
        self.yes_or_if = set(expand(language.words.get("yes_or_if", "")))
        self.street_endings = tuple(map(fold, expand(language.words.get("street_ending", ""))))
        self._tables: dict[TableName, dict[str, str]] = {}
        self._patterns: dict[tuple[WordKind, ...], str] = {}
        tables = language.tables
        # As words they may be ordinals too, like the Portuguese for Monday.
        kept = (tables.get(name, {}).values() for name in ("weekdays", "fractions", "scales"))
        self._never_digits = {fold(w) for lists in kept for one in lists for w in expand(one)}
        self._calendar_words = [
            *(fold(name) for name in self._cldr("months", "wide").values()),
            *(fold(name).partition("-")[0] for name in self._cldr("days", "wide").values()),
            *(fold(w) for one in tables.get("days", {}).values() for w in expand(one)),
        ]
        self._phrases = self._collect_phrases()
        self._beginnings = {key[:n] for key in self._phrases for n in range(1, len(key) + 1)}
        self.vocabulary = frozenset(word for key in self._phrases for word in key)

    def tokens(self, text: str) -> list[Token]:
        return self._with_numbers(list(map(self._respelt, tokens.split(text, self._spellings))))

    def plain(self, text: str) -> str:
        """As patterns see it: each token, and then a space."""
        split = self._with_numbers(tokens.split(text, self._spellings))
        return "".join(f"{token.plain} " for token in split)

    def phrases_at(self, said: Sequence[Token], start: int) -> Iterator[Phrase]:
        """The shortest first."""
        keys: list[tuple[str, ...]] = [()]
        for end, token in enumerate(said[start:], start + 1):
            counts = token.number and not token.number.endswith(ORDINAL)
            forms = (token.word, ANY_NUMBER) if counts else (token.word,)
            keys = [(*k, form) for k in keys for form in forms if (*k, form) in self._beginnings]
            if not keys:
                return
            if kinds := frozenset().union(*(self._phrases.get(key, ()) for key in keys)):
                yield Phrase(start, end, kinds)

    def either(self, *kinds: WordKind) -> str:
        """A pattern for any phrase of these kinds."""
        if kinds not in self._patterns:
            listed = (self.language.words.get(kind, "") for kind in kinds)
            self._patterns[kinds] = any_of(self.plain(p) for one in listed for p in expand(one))
        return self._patterns[kinds]

    def is_number(self, said: str) -> bool:
        """Whether this word counts by itself."""
        return len(said) > len("k ") and bool(self._numbers_in([_Word(said.strip())]))

    def table(self, name: TableName) -> dict[str, str]:
        """What each of its phrases means."""
        if name not in self._tables:
            rows = self.language.tables.get(name, {}).items()
            self._tables[name] = {self.plain(p): key for key, one in rows for p in expand(one)}
        return self._tables[name]

    def any_in(self, name: TableName) -> str:
        """A pattern for any phrase of that table."""
        return any_of(self.table(name))

    @cached_property
    def months(self) -> dict[str, int]:
        """English names too, since people paste dates that other programs wrote."""
        names = {"sept ": 9}
        for code in (ENGLISH, self.code):
            for width in ("abbreviated", "wide"):
                for number, name in Locale(code).months["format"][width].items():
                    names |= {f"{fold(name).rstrip('.')} ": number}
                    names.setdefault(f"{fold(name)[:3]} ", number)
        return names

    @cached_property
    def weekdays(self) -> dict[str, int]:
        named = {self.plain(name): day for day, name in self._cldr("days", "wide").items()}
        return named | {name: int(day) for name, day in self.table("weekdays").items()}

    def _cldr(self, kind: str, width: str) -> dict[int, str]:
        return dict(getattr(Locale(self.code), kind)["format"][width])

    def _collect_phrases(self) -> dict[tuple[str, ...], set[str]]:
        language, tables = self.language, self.language.tables.items()
        lists = [
            *language.words.items(),
            *((f"act:{act}", listed) for act, listed in language.acts.items()),
            ("act:person", language.words.get("staff", "")),
            *((TERM, one) for name, rows in tables if name not in _HINTS for one in rows.values()),
            *(("period", one) for one in language.tables.get("periods", {}).values()),
            (TERM, ",".join(self._calendar_words)),
            *((kind, ",".join(signs)) for kind, signs in _SIGNS.items()),
        ]
        phrases: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for kind, listed in lists:
            if not kind.endswith(("_ending", "_or_if")):
                for phrase in expand(listed):
                    phrases[self._key(phrase)].add(kind)
        return dict(phrases)

    def _key(self, phrase: str) -> tuple[str, ...]:
        parts = fold(phrase).split()
        # Most are plain words, for which splitting properly would double the time to load.
        if all(part.isalpha() and part not in self._spellings for part in parts):
            return tuple(parts)
        return tuple(token.word for token in tokens.split(phrase, self._spellings))

    def _respelt(self, token: Token) -> Token:
        """Mends "yesss" and "wendesday"."""
        word = token.word
        if word in self.vocabulary or not word.isalpha():
            return token
        if (shortened := re.sub(r"(.)\1{2,}", r"\1", word)) != word:
            for option in (shortened, re.sub(r"(.)\1{2,}", r"\1\1", word)):
                if (spelt := fold(self._spellings.get(option, option))) in self.vocabulary:
                    return token._replace(word=spelt)
        if len(word) >= _SHORTEST_RESPELT:
            near = process.extractOne(
                word, self._calendar_words, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7)
            )
            if near and near[0][0] == word[0] and not frequencies.is_ordinary(word, self.code):
                return token._replace(word=near[0])
        return token

    def _numbers_in(self, words: list[_Word]) -> list[Any]:
        # It raises for a language that it does not know, whose numbers are then read in digits.
        with suppress(ValueError):
            return list(find_numbers(words, self.code, 0))
        return []

    def _with_numbers(self, said: list[Token]) -> list[Token]:
        numbers = self._numbers_in([_Word(token.written) for token in said])
        counts = {number.end for number in numbers if not number.is_ordinal}
        counts |= {place + 1 for place, token in enumerate(said) if token.number}
        # In "2 quartos", they are rooms.
        for number in reversed([n for n in numbers if not (n.is_ordinal and n.start in counts)]):
            parts = said[number.start : number.end]
            word = " ".join(part.word for part in parts)
            # The Portuguese for ten is also short for December.
            is_month = f"{word} " in self.months and _follows_digits(said, number.start)
            if word not in self._never_digits and not parts[0].number and not is_month:
                digits = re.sub(r"\D+$", "", number.text) + (ORDINAL if number.is_ordinal else "")
                said[number.start : number.end] = [
                    Token(word, parts[0].start, parts[-1].end, word, digits)
                ]
        for index in range(len(said) - 1, 0, -1):
            digits_before, ending = said[index - 1 : index + 1]
            glued = digits_before.end == ending.start and digits_before.word.isdigit()
            if glued and ending.word in self._ordinal_endings:
                ordinal = digits_before._replace(
                    end=ending.end, number=digits_before.word + ORDINAL
                )
                said[index - 1 : index + 1] = [ordinal]
        return said


def _follows_digits(said: Sequence[Token], place: int) -> bool:
    return any(token.word.isdigit() for token in said[max(place - 2, 0) : place])


def any_of(phrases: Iterable[str]) -> str:
    longest_first = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    return f"(?:{'|'.join(map(re.escape, longest_first)) or _NEVER})"
