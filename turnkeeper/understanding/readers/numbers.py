"""Whole numbers and decimals, with a check that they count what was asked about."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import Literal

from turnkeeper.languages.tokens import stem
from turnkeeper.understanding.readers.amounts import Amount, find_amounts
from turnkeeper.understanding.readers.dates import any_dates
from turnkeeper.understanding.readers.people import count_people
from turnkeeper.understanding.readers.times import any_times
from turnkeeper.understanding.reply import SMALL_WORDS, Found, Reply, Target, Text

_PEOPLE = ("people", "per_person")
_NOT_NOUNS = ("harmless", "courtesy", "request", "closed_question", *SMALL_WORDS)
_MEASURES = ("kg", "g", "lb", "lbs", "oz", "km", "cm", "ft", "ml", "gb", "tb")
_SHORTEST_NOUN = 3
_Subject = Literal["people", "things", "unknown"]


def find_numbers(reply: Reply, target: Target) -> list[Found]:
    subject = _subject(target)
    hidden = [] if _units(target) & {"hours", "minutes"} else moments(reply)
    people = [] if target.mentions("age_group") and subject != "people" else count_people(reply)
    found = [
        number
        for amount in find_amounts(reply, [*hidden, *people])
        if (number := _number(reply, target, amount, subject))
    ]
    if subject != "things":
        found += (_as_heads(reply, target, heads, subject) for heads in people)
    found = found or list(_without_digits(reply, target))
    return [_for_slot(number, target) for number in found]


def moments(reply: Reply) -> list[Found]:
    """The dates and times, whose digits are no numbers. 3/4 may be either."""
    dates = (d for d in any_dates(reply) if d.end - d.start != 3 or reply.word(d.end - 2) != "/")
    return [*dates, *any_times(reply)]


def change_beside(reply: Reply, start: int, end: int) -> tuple[int, int, int]:
    """For "10 fewer" and "add 2": the direction, and the places with those words."""
    for kind, direction in (("more", 1), ("fewer", -1)):
        after = reply.starting_at(end, kind) if reply.is_a(end, kind) else None
        before = reply.ending_at(start, kind) if reply.is_a(start - 1, kind) else None
        if after or before:
            return direction, before.start if before else start, after.end if after else end
    return 0, start, end


def _subject(target: Target) -> _Subject:
    question = target.question
    for phrase in question.anywhere("how_many"):
        nouns = range(phrase.end, phrase.end + 2)
        if any(question.is_a(place, *_PEOPLE) for place in nouns):
            return "people"
        if question.word(phrase.end).isalpha() and not question.is_a(phrase.end, *_NOT_NOUNS):
            return "things"
    if target.mentions("how_much") or _units(target):
        return "things"
    counts_heads = target.mentions(*_PEOPLE, "how_many", "group", "alone")
    return "people" if counts_heads else "unknown"


def _units(target: Target) -> set[str]:
    return {
        unit
        for text in (target.question, target.label)
        for table in (text.lexicon.table("units"), text.lexicon.table("implied_units"))
        for token in text.tokens
        if (unit := table.get(f"{token.word} "))
    }


def _number(reply: Reply, target: Target, amount: Amount, subject: _Subject) -> Found | None:
    """None if it counts something else."""
    value, start, end, sure, currencies = amount
    direction, start, end = change_beside(reply, start, end)
    if reply.word(end) == "-" and reply.is_glued(end) and reply.word(end + 1).isalpha():
        end += 1
    unit = reply.lexicon.table("units").get(f"{reply.word(end)} ")
    fitting = unit in _units(target) if unit else _names_the_subject(reply, target, end, subject)
    counts_heads = reply.is_a(end, *_PEOPLE, "age_group")
    if currencies:
        if subject == "people" or (target.mentions("how_many") and not _currencies(target)):
            return None
        sure &= not _currencies(target) or currencies[0] in _currencies(target)
    elif (not fitting and (unit or counts_heads) and subject != "unknown") or (
        not fitting and _is_only_an_article(reply, amount)
    ):
        return None
    elif percent := reply.starting_at(end, "percent"):
        end, fitting = percent.end, target.mentions("percent")
        value, sure = None if subject == "people" else value, sure and fitting
    elif fitting or _is_any_unit(reply, target, end):
        end += 1
    elif stem(reply.word(end) + reply.word(end + 1), reply.lexicon.code) in target.topic:
        # "Bed rooms".
        end, fitting = end + (2 if reply.is_unknown(end) else 0), reply.is_unknown(end)
    if subject == "people" and reply.is_a(start - 1, "link") and reply.is_a(start - 2, "group"):
        start, fitting = start - 2, True
    if not direction:
        direction, start, end = change_beside(reply, start, end)
    value = _changed(value, direction, target)
    return Found(_plain(value), start, end, sure, fitting or bool(currencies))


def _names_the_subject(reply: Reply, target: Target, place: int, subject: _Subject) -> bool:
    if not reply.word(place).isalpha() or reply.number(place):
        return False
    if subject == "people" and reply.is_a(place, *_PEOPLE):
        return True
    is_noun = reply.is_unknown(place) or reply.is_a(place, "age_group", "scheduling", *_PEOPLE)
    said = reply.stems[place]
    # "Baths" are bathrooms.
    is_short = any(
        len(short) >= _SHORTEST_NOUN and whole.startswith(short) and len(whole) > len(short) + 2
        for word in target.question.unknown
        for short, whole in permutations((said, stem(word, reply.lexicon.code)))
    )
    return is_noun and (said in target.topic or is_short)


def _is_any_unit(reply: Reply, target: Target, place: int) -> bool:
    """With no question and no label, there is nothing that it could fail to count."""
    return not target.topic and (reply.is_a(place, *_PEOPLE) or reply.word(place) in _MEASURES)


def _currencies(target: Target) -> set[str]:
    table = target.question.lexicon.table("currencies")
    said = (token.word for token in (*target.question.tokens, *target.label.tokens))
    known = {code for codes in table.values() for code in codes.split()}
    return known & {code for word in said for code in table.get(f"{word} ", word.upper()).split()}


def _is_only_an_article(reply: Text, amount: Amount) -> bool:
    """As in "that one", "one moment" and "uma mesa"."""
    start, end = amount.start, amount.end
    if end - start > 1 or not reply.starting_at(start, "one"):
        return False
    in_a_phrase = not any(phrase.start == start for phrase in reply.having("one"))
    before_noun = reply.word(end).isalpha() and not reply.starting_at(end, *_NOT_NOUNS)
    after_word = reply.is_unknown(start - 1) or reply.is_a(start - 1, "determiner", "this", "next")
    after_word |= reply.is_a(start - 1, "okay") and reply.is_a(start - 2, "determiner")
    after_word |= bool(
        reply.is_a(start - 1, "pronoun") and reply.starting_at(start - 1, "pointing_back")
    )
    return in_a_phrase or before_noun or after_word


def _as_heads(reply: Reply, target: Target, heads: Found, subject: _Subject) -> Found:
    direction, start, end = change_beside(reply, heads.start, heads.end)
    if not direction and reply.is_a(start + 1, "more") and target.held is not None:
        direction = 1
    if reply.is_a(start - 1, "link") and reply.is_a(start - 2, "group"):
        start -= 2
    said = Fraction(heads.value) if isinstance(heads.value, int) else None
    sure = heads.sure and (subject == "people" or not target.question.tokens)
    if direction:
        digits = next(filter(None, map(reply.number, heads.places)), "")
        said, sure = Fraction(digits) if digits.isdigit() else None, subject == "people"
    # Asked who comes with them, visitors may or may not count themselves.
    counts_self = any(phrase.start in heads.places for phrase in reply.anywhere("self"))
    sure &= not (counts_self and target.question.anywhere("with") and said != 1)
    return Found(_plain(_changed(said, direction, target)), start, end, sure, fitting=True)


def _changed(value: Fraction | None, direction: int, target: Target) -> Fraction | None:
    if not direction or value is None:
        return value
    held = target.held
    return Fraction(str(held)) + direction * value if isinstance(held, int | float) else None


def _without_digits(reply: Reply, target: Target) -> Iterator[Found]:
    for phrase in reply.anywhere("zero")[-1:]:
        yield Found(0, phrase.start, phrase.end)
    for phrase in reply.anywhere("one", "negation"):
        noun = phrase.end
        if noun in reply.places and _names_the_subject(reply, target, noun, "things"):
            if "one" in phrase.kinds:
                yield Found(1, phrase.start, noun + 1, sure=False, fitting=True)
            elif "no" in phrase.kinds and not reply.anywhere("zero"):
                yield Found(0, phrase.start, noun + 1, fitting=True)


def _plain(value: Fraction | None) -> int | float | None:
    if value is None:
        return None
    return int(value) if value.denominator == 1 else float(value)


def _for_slot(number: Found, target: Target) -> Found:
    if isinstance(number.value, int) and target.slot.type == "number":
        return number._replace(value=float(number.value))
    return number
