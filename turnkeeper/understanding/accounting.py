"""Whether a value accounts for the whole reply.

The proof lies with the value: a word that is left over counts against it, unless it is known to be
harmless. No list of words that spoil an answer could ever be complete.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from turnkeeper.languages.tokens import WEB
from turnkeeper.understanding import remarks
from turnkeeper.understanding.questions import questions_in
from turnkeeper.understanding.readers.addresses import street_addresses
from turnkeeper.understanding.readers.amounts import find_amounts
from turnkeeper.understanding.readers.dates import any_dates
from turnkeeper.understanding.readers.people import count_people
from turnkeeper.understanding.readers.times import any_times
from turnkeeper.understanding.reply import SMALL_WORDS, Found, Reply, Target, places_of
from turnkeeper.understanding.words import frequencies
from turnkeeper.understanding.words.harmless import (
    COUNTS,
    SCHEDULED,
    WARNINGS,
    is_harmless,
    is_opening_no,
)
from turnkeeper.understanding.words.lexicon import Phrase

_BEFORE_A_VALUE = (*SMALL_WORDS, "at", "harmless", "request", "scheduling")


def is_denied(reply: Reply, target: Target, found: Found, rivals: Sequence[Found]) -> bool:
    """Negated, a limit, only asked about, or what is being changed from."""
    spoken_for = places_of(rivals)
    for phrase in reply.negations():
        is_own = phrase.start in reply.clauses[found.start] and phrase.start not in spoken_for
        # "This is Ana and I cannot come".
        is_own &= not (
            target.slot.type == "name" and found.fitting and reply.is_a(found.end, "and")
        )
        is_own &= not _takes_back(reply, target, phrase, rivals)
        if is_own and not (phrase.start < found.start and is_opening_no(reply, phrase.start)):
            bound = _value_after(reply, phrase.end, rivals)
            if bound is None or bound == found:
                return True
    before = reply.back_over(found.start, "determiner", "at", "link") - 1
    if reply.is_a(before, "bound") and before not in spoken_for:
        return True
    lower = next((r for r in rivals if r.end == found.start - 1 and reply.is_a(r.end, "and")), None)
    if lower and reply.is_a(reply.back_over(lower.start, "determiner", "at", "link") - 1, "bound"):
        return True
    limits = reply.is_a(found.end, "bound") and reply.starting_at(found.end, "doubt")
    if limits or (reply.word(found.end) == "+" and not reply.number(found.end + 1)):
        return True
    if reply.starting_at(before, "starting") and reply.having("change"):
        return True
    forms = ("open",) if target.slot.type in SCHEDULED else ("open", "closed")
    return any(found.start in q.places and q.form in forms for q in questions_in(reply))


def _takes_back(reply: Reply, target: Target, no: Phrase, values: Sequence[Found]) -> bool:
    """As in "4, no 5"."""
    is_between = values[0].end <= no.start and any(found.start == no.end for found in values)
    return "no" in no.kinds and is_between and not getattr(target.slot, "multiple", False)


def leftovers(
    reply: Reply, target: Target, chosen: Sequence[Found], explained: Collection[int] = ()
) -> list[int]:
    """The places that count against these values. `explained` ones belong to something else."""
    own = places_of(chosen)
    settled = {*own, *explained, *_other_details(reply, target, chosen)}
    asides = set(_side_questions(reply, own))
    added: set[int] = set()
    # Capitals make a name of any word, so around one nothing is taken on trust.
    if chosen and target.slot.type != "name":
        settled.update(remarks.reasons(reply, chosen))
        added.update(remarks.additions(reply, chosen))
    left = []
    for place in (place for place in reply.places if place not in settled):
        if reply.is_a(place, *WARNINGS):
            counts = not is_opening_no(reply, place)
            # An aside may well say "per" or "other". It may not say "or" or "if" next to the value.
            if place in asides and reply.is_a(place, "doubt", "bound"):
                counts = reply.clauses[place].start == place
        else:
            counts = place not in asides | added and not is_harmless(reply, target, place, chosen)
        if counts:
            left.append(place)
    return [*left, *_asked_back(reply, target, own), *_deadlines(reply, target, chosen)]


def corrected_away(reply: Reply, denied: Iterable[Found], chosen: Sequence[Found]) -> set[int]:
    """What "not 4 but 5" says besides the 5."""
    places: set[int] = set()
    for found in denied:
        start = reply.back_over(found.start, *_BEFORE_A_VALUE, "starting")
        if negation := next((p for p in reply.negations() if p.end == start), None):
            start = negation.start
        if negation or reply.having("change"):
            places |= {*range(reply.back_over(start, "negation", "contrast", "except"), found.end)}
            after = found.end + reply.is_sign(found.end)
            places |= {after} if reply.is_a(after, "contrast") else set()
    return places - places_of(chosen)


def _value_after(reply: Reply, place: int, values: Sequence[Found]) -> Found | None:
    while place in reply.places:
        if value := next((found for found in values if found.start == place), None):
            return value
        if not reply.is_a(place, *_BEFORE_A_VALUE):
            break
        place += 1
    return None


def _other_details(reply: Reply, target: Target, chosen: Sequence[Found]) -> Iterator[int]:
    """Values of other types, which answer other questions."""
    kind, own = target.slot.type, places_of(chosen)
    details = [
        *(any_dates(reply) if kind != "date" else ()),
        *(any_times(reply) if kind != "time" else ()),
        *(street_addresses(reply) if kind != "address" else ()),
        *(count_people(reply) if kind not in ("integer", "number") else ()),
    ]
    for amount in find_amounts(reply, [*details, *chosen]):
        noun = amount.end + (reply.is_unknown(amount.end) or reply.is_a(amount.end, "per_person"))
        is_for = reply.is_a(amount.start - 1, "for")
        noun += is_for and reply.is_a(amount.end, "term")
        if kind in COUNTS:
            # Among people, any other number may be more of them.
            counts_things = noun > amount.end and not own & places_of(count_people(reply))
            is_other = counts_things and all(found.fitting for found in chosen)
        else:
            # "2 bedrooms" says nothing of a date, though "2 days" may.
            is_other = is_for or bool(amount.currencies) or reply.is_a(amount.end, "per_person")
            is_other |= (
                noun > amount.end
                and frequencies.is_ordinary(reply.word(amount.end), reply.lexicon.code)
                and not reply.is_a(amount.start, "one")
                and not reply.starting_at(noun, "starting", "before", "after", "ago", "later")
            )
        if is_other:
            details.append(Found(0, amount.start, noun))
    for detail in details:
        if detail.value is not None and own.isdisjoint(detail.places):
            yield from detail.places
    if kind not in ("email", "url"):
        yield from (place for place in reply.places if reply.word(place) == WEB)


def _side_questions(reply: Reply, own: set[int]) -> Iterator[int]:
    for asking in questions_in(reply):
        if asking.plain and asking.form in ("open", "closed") and own.isdisjoint(asking.places):
            yield from asking.places


def _deadlines(reply: Reply, target: Target, chosen: Sequence[Found]) -> Iterator[int]:
    """ "By 7 pm" and "until Friday" answer only a question that asks for an end."""
    if target.slot.type not in ("date", "time") or target.mentions("finish", "until"):
        return
    for found in chosen:
        start = reply.back_over(found.start, "determiner", "at", "link", "this", "next")
        for phrase in reply.anywhere("until"):
            # Not the "by" of "drop by".
            is_own = not any(p.start < phrase.start < p.end for p in reply.anywhere("scheduling"))
            if is_own and phrase.start < found.end and phrase.end >= start:
                yield phrase.start


def _asked_back(reply: Reply, target: Target, own: set[int]) -> Iterator[int]:
    """ "Is Friday free?" proposes Friday. "Team?" and "Do you have 5?" propose nothing yet."""
    if target.slot.type not in ("date", "time"):
        for asking in questions_in(reply):
            is_request = asking.form == "request" or any(
                reply.is_a(i, "request") or reply.starting_at(i, "approval") for i in asking.places
            )
            if not own.isdisjoint(asking.places) and (asking.form == "closed" or not is_request):
                yield asking.places.stop - 1
