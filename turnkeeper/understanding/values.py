"""One slot's value in a reply, with no model: a value, a guess, or nothing."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from turnkeeper.flows.slots.base import ShapedSlot, Slot, SlotValue
from turnkeeper.flows.slots.boolean import BooleanSlot
from turnkeeper.flows.slots.choice import ChoiceSlot
from turnkeeper.flows.slots.money import MoneySlot
from turnkeeper.flows.slots.text import TextSlot
from turnkeeper.understanding import accounting
from turnkeeper.understanding.readers.addresses import find_addresses
from turnkeeper.understanding.readers.choices import exact_choice, find_choices
from turnkeeper.understanding.readers.dates import find_dates
from turnkeeper.understanding.readers.money import find_money
from turnkeeper.understanding.readers.names import find_names
from turnkeeper.understanding.readers.numbers import find_numbers
from turnkeeper.understanding.readers.times import find_times
from turnkeeper.understanding.readers.web_addresses import find_emails, find_urls
from turnkeeper.understanding.readers.yes_no import read_yes_or_no
from turnkeeper.understanding.reply import Found, Reply, Target, places_of, target_of

_MOST_CANDIDATES = 12
# For the types that are read from a language's words. A `ShapedSlot` finds its own values.
_READERS: dict[str, Callable[[Reply, Target], Iterable[Found]]] = {
    "integer": find_numbers,
    "number": find_numbers,
    "date": find_dates,
    "time": find_times,
    "name": find_names,
    "address": find_addresses,
    "email": lambda reply, _: find_emails(reply),
    "url": lambda reply, _: find_urls(reply),
    # These have no place within a reply.
    **dict.fromkeys(("text", "boolean", "file", "json"), lambda _reply, _target: ()),
}


class ValueOrGuess(NamedTuple):
    """At most one of the two is set."""

    value: SlotValue = None
    guess: SlotValue = None

    @classmethod
    def of(cls, slot: Slot, value: SlotValue, *, sure: bool) -> "ValueOrGuess":
        if not slot.accepts(value):
            return cls()
        # A guess is shown to the visitor, which a private value never is.
        return cls(value) if sure else cls(guess=None if slot.private else value)


class Candidates(NamedTuple):
    found: list[Found]
    denied: list[Found]


def read_value(slot: Slot, reply: Reply) -> ValueOrGuess:
    """The answer to a question for this slot alone."""
    target = target_of(slot, reply)
    if isinstance(slot, TextSlot):
        return ValueOrGuess.of(slot, reply.text, sure=True)
    if reply.is_too_long:
        return ValueOrGuess()
    if isinstance(slot, BooleanSlot):
        return ValueOrGuess.of(
            slot, (answer := read_yes_or_no(reply, target)).value, sure=answer.sure
        )
    return settle(reply, target, candidates(reply, target))


def candidates(reply: Reply, target: Target) -> Candidates:
    """Each place in the reply that reads as this type."""
    whole = 0, len(reply.tokens)
    if isinstance(target.slot, ChoiceSlot) and (choice := exact_choice(reply, target.slot)):
        return Candidates([Found(choice, *whole, fitting=True)], [])
    found = sorted(_find(reply, target), key=lambda place: place.start)
    if len(found) > _MOST_CANDIDATES and not getattr(target.slot, "multiple", False):
        return Candidates([Found(None, *whole)], [])
    denied = [one for one in found if accounting.is_denied(reply, target, one, found)]
    return Candidates([one for one in found if one not in denied], denied)


def settle(
    reply: Reply, target: Target, given: Candidates, others: Collection[int] = ()
) -> ValueOrGuess:
    """`others` are places that belong to other slots."""
    slot, chosen = target.slot, given.found
    explained = set(others)
    if isinstance(slot, ChoiceSlot) and slot.multiple:
        picked = [found.value for found in chosen]
        value: SlotValue = [choice for choice in slot.choices if choice in picked]
        value = None if None in picked else value
    else:
        if _differ(chosen) and (corrected := _after_correction(reply, chosen)):
            explained |= places_of(chosen)
            chosen = corrected
        if _differ(chosen) and (_is_a_span(reply, chosen) or not _are_alternatives(reply, chosen)):
            rivals, chosen = chosen, _about_the_question(reply, target, chosen)
            # The start of a stay needs no explaining beside its end.
            explained |= places_of(rivals) if slot.type in ("date", "time") else set()
        value = chosen[0].value if chosen and not _differ(chosen) else None
    if value is None:
        return ValueOrGuess()
    explained |= accounting.corrected_away(reply, given.denied, chosen)
    left = accounting.leftovers(reply, target, chosen, explained)
    sure = any(found.sure for found in chosen) and not left
    sure &= all(found.sure for found in chosen) or not isinstance(value, list)
    return ValueOrGuess.of(slot, value, sure=sure and not _may_be_misread(reply, target, chosen))


def _find(reply: Reply, target: Target) -> Iterable[Found]:
    match slot := target.slot:
        case ShapedSlot():
            spans = slot.find(reply.text, reply.situation.country)
            return [reply.found_at(s.value, s.start, s.end, sure=s.sure) for s in spans]
        case MoneySlot():
            return find_money(reply, target, slot)
        case ChoiceSlot():
            return find_choices(reply, target, slot)
    if slot.type not in _READERS:
        raise TypeError(f"Nothing reads a {slot.type} slot. Make it a ShapedSlot")
    return _READERS[slot.type](reply, target)


def _differ(found: Sequence[Found]) -> bool:
    return any(one.value != found[0].value for one in found)


def _after_correction(reply: Reply, found: list[Found]) -> list[Found]:
    """ "4, sorry, I meant 5"."""
    markers = [p.start for p in reply.having("change", "replace", "no") if p.start >= found[0].end]
    return [place for place in found if markers and place.start > markers[-1]]


def _are_alternatives(reply: Reply, found: list[Found]) -> bool:
    """In "5 or 6 seats" the noun belongs to both."""
    return any(
        not first.fitting
        and not any(
            reply.is_unknown(i) or reply.is_a(i, "scheduling", "outset", "finish")
            for i in range(first.end, second.start)
        )
        and second.start - first.end <= 2
        for first, second in pairwise(found)
    )


def _about_the_question(reply: Reply, target: Target, found: list[Found]) -> list[Found]:
    """The 3 of "4 beds and 3 baths", if baths were asked for. Likewise the two ends of a stay."""
    if fitting := [place for place in found if place.fitting]:
        return fitting
    ends = [kind for kind in ("outset", "finish") if target.mentions(kind)]
    if len(ends) == 1 and _is_a_span(reply, found):
        return [found[ends == ["finish"]]]
    marked = (
        f
        for f in found
        if reply.is_a(reply.back_over(f.start, "link", "determiner", "at") - 1, *ends)
    )
    return list(marked) if len(ends) == 1 else found


def _is_a_span(reply: Reply, found: list[Found]) -> bool:
    """ "From the 7th to the 11th"."""
    opening = reply.back_over(found[0].start, "determiner", "link")
    is_pair = len(found) == 2 and found[1].start - found[0].end <= 2
    return is_pair and bool(reply.ending_at(opening, "starting")) and not reply.having("change")


def _may_be_misread(reply: Reply, target: Target, chosen: list[Found]) -> bool:
    """In a language with no file, "pet" and "once" need not be what they seem."""
    if not reply.is_foreign or target.slot.is_shaped or target.slot.type in ("choice", "name"):
        return False
    return any(reply.word(place).isalpha() for place in reply.places)
