"""A reply, prepared once for all the readers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache, wraps
from itertools import pairwise
from typing import NamedTuple, TypeVar, cast

import numpy as np
from babel import Locale
from babel.core import get_global
from numpy.typing import NDArray

from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.slots.base import Slot
from turnkeeper.languages.language import code_for, codes, conventions
from turnkeeper.languages.locales import language_of
from turnkeeper.languages.tokens import gist, stem
from turnkeeper.understanding.words import frequencies
from turnkeeper.understanding.words.lexicon import Lexicon, Phrase, lexicon_of

# Nobody answers a typed question at such length, and it keeps every pattern quick.
LONGEST_TYPED_REPLY = 1000
SENTENCE_ENDS = frozenset(".!?\n")
PUNCTUATION = SENTENCE_ENDS | frozenset(",;:-()[]\"'“”„«»\u2018¿¡~*")
_CLAUSE_ENDS = SENTENCE_ENDS | frozenset(",;()")

# Lists that are only looked through, and never hide what else their words are.
_OVERLAID = frozenset(
    {
        "approval",
        "because",
        "therefore",
        "pointing_back",
        "confirmation",
        "only_asks",
        "content",
        "minding",
        "musing",
        "until",
        "duty",
        "around_changes",
        "staff",
        "after_staff",
    }
)
# Likewise their longer phrases, such as "for me".
_LOOSE = frozenset({"after_yes", "around_acts"})

SMALL_WORDS = ("determiner", "possessive", "preposition", "for", "and", "link")

T = TypeVar("T")
Embed = Callable[[tuple[str, ...]], NDArray[np.float32] | None]


class Found(NamedTuple):
    """A value, and the tokens that say it. None marks an expression that gives no single value."""

    value: SlotValue
    start: int
    end: int
    sure: bool = True
    """False if the expression itself could be read another way."""
    fitting: bool = False
    """Its own words show that it is for this slot, as "people" does for a number of seats."""

    @property
    def places(self) -> range:
        return range(self.start, self.end)


@dataclass(frozen=True)
class Situation:
    now: datetime
    """In the visitor's time zone."""
    locale: str | None = None
    embed: Embed | None = None

    @property
    def language(self) -> str:
        return language_of(self.locale)

    @cached_property
    def conventions(self) -> Locale:
        return conventions(self.locale)

    @property
    def country(self) -> str | None:
        """The locale's, or else the likeliest for its language."""
        likely = str(get_global("likely_subtags").get(self.conventions.language, ""))
        return self.conventions.territory or likely.rpartition("_")[2] or None


class Text:
    """Some words in one language, with what its lexicon makes of them."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text = text.strip()
        self.lexicon = lexicon
        self.tokens = lexicon.tokens(self.text[:LONGEST_TYPED_REPLY])
        self.every_phrase = [
            phrase for start in self.places for phrase in lexicon.phrases_at(self.tokens, start)
        ]

    @property
    def places(self) -> range:
        return range(len(self.tokens))

    @cached_property
    def phrases(self) -> list[Phrase]:
        """The longest at each place, from left to right: "no problem" has no "no" in it."""
        telling = (
            p._replace(kinds=p.kinds - (_OVERLAID if p.end - p.start == 1 else _OVERLAID | _LOOSE))
            for p in self.every_phrase
        )
        longest = {phrase.start: phrase for phrase in telling if phrase.kinds}
        chosen: list[Phrase] = []
        for start, phrase in longest.items():
            if self._means_if(start):
                chosen += [Phrase(start, start + 1, frozenset({"condition"}))]
            elif not chosen or start >= chosen[-1].end:
                chosen += [] if self._is_only_a_verb(phrase) else [phrase]
        return chosen

    @cached_property
    def kinds(self) -> list[frozenset[str]]:
        """For each token, those of the phrase that it is in."""
        kinds: list[frozenset[str]] = [frozenset()] * len(self.tokens)
        for start, end, of_phrase in self.phrases:
            kinds[start:end] = [of_phrase] * (end - start)
        return kinds

    @cached_property
    def stems(self) -> list[str]:
        return [stem(token.word, self.lexicon.code) for token in self.tokens]

    @cached_property
    def clauses(self) -> list[range]:
        """For each token, the clause that it is in."""
        after_signs = (i + 1 for i in self.places if self.ends(i, _CLAUSE_ENDS))
        return self._divided([*after_signs, *(p.start for p in self.having("contrast"))])

    @cached_property
    def sentences(self) -> list[range]:
        ends = (i for i in self.places if self.ends(i, SENTENCE_ENDS))
        return self._divided(i + 1 for i in ends if self.word(i + 1) not in SENTENCE_ENDS)

    @cached_property
    def unknown(self) -> list[str]:
        """Words that the language's file does not have."""
        spoken = (self.word(place) for place in self.places if self.is_unknown(place))
        return [word for word in spoken if f"{word} " not in self.lexicon.months]

    def word(self, place: int) -> str:
        return self.tokens[place].word if place in self.places else ""

    def is_a(self, place: int, *kinds: str) -> bool:
        return place in self.places and not self.kinds[place].isdisjoint(kinds)

    def ends(self, place: int, signs: frozenset[str]) -> bool:
        """Not the stop of "Dr. Lee", "Goethestr. 12" or "3. Juli"."""
        if self.word(place) != ".":
            return self.word(place) in signs
        before = self.word(place - 1)
        is_short = len(before) <= len("prof") and self.is_a(place - 1, "name_particle", "street")
        is_initial = len(before) == 1 and before.isalpha() and self.is_capitalised(place - 1)
        is_day = before.isdigit() and f"{self.word(place + 1)} " in self.lexicon.months
        is_street = before.endswith(self.lexicon.street_endings) and bool(self.number(place + 1))
        return not (is_short or is_initial or is_day or is_street)

    def is_sign(self, place: int) -> bool:
        return self.word(place) in PUNCTUATION

    def is_glued(self, place: int) -> bool:
        """To the token before it."""
        inside = 0 < place < len(self.tokens)
        return inside and self.tokens[place - 1].end == self.tokens[place].start

    def is_unknown(self, place: int) -> bool:
        word = self.word(place)
        return word[:1].isalpha() and not self.kinds[place] and not self.tokens[place].number

    def is_capitalised(self, place: int) -> bool:
        return place in self.places and self.text[self.tokens[place].start].isupper()

    def number(self, place: int) -> str:
        return self.tokens[place].number if place in self.places else ""

    def back_over(self, place: int, *kinds: str) -> int:
        """Where the words of these kinds just before this place begin."""
        while self.is_a(place - 1, *kinds):
            place -= 1
        return place

    def having(self, *kinds: str) -> list[Phrase]:
        return [phrase for phrase in self.phrases if not phrase.kinds.isdisjoint(kinds)]

    def negations(self) -> list[Phrase]:
        """Also the "not" of "not today", but not that of "why not"."""
        inside = (
            p
            for p in self.anywhere("negation")
            if self.is_a(p.start, "no", "except") and not self.is_a(p.start, "negation")
        )
        return [*self.having("negation"), *inside]

    def anywhere(self, *kinds: str) -> list[Phrase]:
        """Even inside a longer phrase."""
        return [phrase for phrase in self.every_phrase if not phrase.kinds.isdisjoint(kinds)]

    def starting_at(self, place: int, *kinds: str) -> Phrase | None:
        return next((p for p in reversed(self.anywhere(*kinds)) if p.start == place), None)

    def ending_at(self, place: int, *kinds: str) -> Phrase | None:
        return next((p for p in self.anywhere(*kinds) if p.end == place), None)

    def covered_by(self, *kinds: str) -> set[int]:
        return {place for p in self.anywhere(*kinds) for place in range(p.start, p.end)}

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end] if start < end else ""

    def found_at(self, value: SlotValue, start: int, end: int, *, sure: bool = True) -> Found:
        """From places among the characters."""
        inside = [i for i, t in enumerate(self.tokens) if t.start < end and start < t.end] or [0]
        return Found(value, inside[0], inside[-1] + 1, sure)

    def plain(self, hidden: Iterable[Found] = ()) -> str:
        """For patterns: each token and a space, with "_" for those that are spoken for."""
        taken = places_of(hidden)
        return "".join("_ " if i in taken else f"{t.plain} " for i, t in enumerate(self.tokens))

    def matches(
        self, pattern: re.Pattern[str], hidden: Iterable[Found] = ()
    ) -> Iterator[tuple[re.Match[str], int, int]]:
        """Each with the places of its first token and of the one after its last."""
        plain = self.plain(hidden)
        for match in pattern.finditer(plain):
            if match[0]:
                yield match, plain.count(" ", 0, match.start()), plain.count(" ", 0, match.end())

    def _means_if(self, place: int) -> bool:
        """Without its accent, the Spanish yes is "if" before any word but "claro" and "gracias"."""
        if self.tokens[place].written not in self.lexicon.yes_or_if:
            return False
        agrees = any(p.start == place + 1 for p in self.anywhere("okay", "courtesy", "yes"))
        follows_a_yes = any(
            p.end <= place
            for p in self.anywhere("yes", "okay")
            if self.word(p.start) != self.word(place)
        )
        follows_a_yes |= any(self.word(i) == self.word(place) for i in range(place - 1))
        return self.word(place + 1).isalpha() and (follows_a_yes or not agrees)

    def _is_only_a_verb(self, phrase: Phrase) -> bool:
        """The "wait" of "wait at the gate" takes nothing back."""
        if not phrase.kinds >= {"change", "act:wait"} or not self.word(phrase.end).isalpha():
            return False
        goes_on = (
            "change",
            "replace",
            "no",
            "pronoun",
            "possessive",
            "term",
            "courtesy",
            "request",
        )
        return not (self.number(phrase.end) or self.starting_at(phrase.end, *goes_on))

    def _divided(self, starts: Iterable[int]) -> list[range]:
        bounds = sorted({0, *starts, len(self.tokens)})
        parts = (range(a, b) for a, b in pairwise(bounds))
        return [part for part in parts for _ in part]


def places_of(found: Iterable[Found]) -> set[int]:
    return {place for one in found for place in one.places}


def pattern(source: str) -> re.Pattern[str]:
    """For `Text.matches`. It begins at a token, and each of its parts ends with a space."""
    return re.compile(rf"(?<!\S)(?:{source})")


@lru_cache(maxsize=2048)
def prepared(text: str, language: str) -> Text:
    """For a designer's texts, which are read again with every reply."""
    return Text(text, lexicon_of(language))


class Reply(Text):
    def __init__(self, text: str, situation: Situation, lexicon: Lexicon, question: str) -> None:
        super().__init__(text, lexicon)
        self.situation = situation
        self.question = question
        self.findings: dict[object, object] = {}

    @property
    def is_too_long(self) -> bool:
        return len(self.text) > LONGEST_TYPED_REPLY

    def is_one_of(self, phrases: Iterable[str]) -> bool:
        """It has nothing else in it but courtesies."""
        return any(gist(phrase) in self._gists for phrase in phrases)

    @cached_property
    def _gists(self) -> set[str]:
        bare = " ".join(self.word(i) for i in self.places if not self.is_a(i, "courtesy"))
        return set() if self.is_too_long else {gist(self.text), gist(bare)} - {""}

    @cached_property
    def is_foreign(self) -> bool:
        """The conversation is in a language with no file, so a familiar word may mean anything."""
        if self.situation.language in codes():
            return False
        asked = prepared(self.question, self.lexicon.code)
        return not asked.tokens or 2 * len(asked.unknown) >= len(asked.tokens) - 1


@dataclass(frozen=True)
class Target:
    """A slot that a reply may fill, with what is known of it."""

    slot: Slot
    question: Text
    label: Text
    """The words that name it."""
    asked: bool = True
    held: SlotValue = None
    """The visitor's earlier answer."""
    begins: str | None = None
    """The last date that they gave for another slot."""

    @cached_property
    def cues(self) -> frozenset[str]:
        label = self.label
        telling = (i for i in label.places if not label.is_a(i, *SMALL_WORDS))
        return frozenset(label.stems[i] for i in telling if label.word(i).isalpha())

    @cached_property
    def topic(self) -> frozenset[str]:
        return self.cues | frozenset(self.question.stems)

    def mentions(self, *kinds: str) -> bool:
        return bool(self.question.anywhere(*kinds) or self.label.anywhere(*kinds))


def target_of(slot: Slot, reply: Reply, name: str = "") -> Target:
    """As the slot that the reply's question asks for."""
    named = (name.removeprefix("pii_").replace("_", " "), *(slot.label or {}).values(), *slot.cues)
    code = reply.lexicon.code
    return Target(slot, prepared(reply.question, code), prepared(", ".join(named), code))


def shared(find: Callable[[Reply], T]) -> Callable[[Reply], T]:
    """For what several readers need of one reply. It goes when the reply does."""

    @wraps(find)
    def once(reply: Reply) -> T:
        if find not in reply.findings:
            reply.findings[find] = find(reply)
        return cast("T", reply.findings[find])

    return once


def prepare(text: str, situation: Situation, question: str = "") -> Reply:
    """In the language that knows most of its words, which is often not the browser's."""
    home = code_for(situation.locale)
    expected = list(dict.fromkeys([_language_of(question, home), home]))
    replies = [Reply(text, situation, lexicon_of(code), question) for code in expected]
    best = min(replies, key=lambda reply: len(reply.unknown))
    if not best.unknown:
        return best
    for code in (code for code in codes() if code not in expected):
        other = Reply(text, situation, lexicon_of(code), question)
        if len(other.unknown) < len(best.unknown) and _explains_more(other, best, situation):
            best = other
    return best


def _explains_more(other: Text, best: Text, situation: Situation) -> bool:
    """The English "once" is no Spanish eleven."""
    gained = set(best.unknown) - set(other.unknown)
    return not all(frequencies.is_everyday(word, situation.language) for word in gained)


@lru_cache(maxsize=2048)
def _language_of(question: str, home: str) -> str:
    if 3 * len(prepared(question, home).unknown) <= len(question.split()):
        return home
    return min((home, *codes()), key=lambda code: len(prepared(question, code).unknown))
