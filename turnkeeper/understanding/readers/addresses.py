"""Postal addresses. They are kept as typed, so what matters is where one begins and ends."""

from collections.abc import Iterator

from turnkeeper.languages.tokens import WEB
from turnkeeper.understanding.readers.dates import any_dates
from turnkeeper.understanding.reply import SENTENCE_ENDS, Found, Reply, Target

_NEVER_INSIDE = ("pronoun", "negation", "condition", "contrast", "unsure", "change", "possessive")
_NOT_AT_THE_EDGE = ("courtesy", "harmless", "request", "yes", "okay", "and", "for", "preposition")
# From the number to the word for a street, as in "12 Martin Luther King Jr Avenue".
_FARTHEST_NUMBER = 7


def find_addresses(reply: Reply, target: Target) -> list[Found]:
    found = list(_by_their_parts(reply, target))
    # "Unter den Linden 1" has no word for a street, and begins like a sentence.
    is_bare = not reply.having("pronoun", "negation", "request", "courtesy", "term")
    has_parts = any(map(reply.number, reply.places)) and any(
        map(reply.is_capitalised, reply.places[1:])
    )
    if (
        target.asked
        and is_bare
        and has_parts
        and "?" not in reply.text
        and not any(f.sure for f in found)
    ):
        return [Found(reply.text.rstrip(".!"), 0, len(reply.tokens), sure=False)]
    return found


def _by_their_parts(reply: Reply, target: Target) -> Iterator[Found]:
    for first, end in _stretches(reply):
        start = _after_lead_in(reply, first, end)
        streets = [place for place in range(start, end) if _is_street(reply, place)]
        numbers = [
            i for i in range(start, end) if reply.word(i)[0].isdigit() and not _counts(reply, i)
        ]
        names = [i for i in range(start, end) if reply.is_unknown(i) or reply.is_capitalised(i)]
        is_near = any(abs(n - street) <= _FARTHEST_NUMBER for n in numbers for street in streets)
        sure = is_near and end - start > 2 - any(len(reply.word(i)) > 7 for i in streets)
        is_likely = target.asked and names and (numbers or (streets and end - start > 1))
        if sure or is_likely:
            introduction = reply.ending_at(start, "my_address_is")
            opening = introduction.start if introduction else start
            yield Found(reply.typed(start, end), opening, end, sure, fitting=sure)


def _after_lead_in(reply: Reply, start: int, end: int) -> int:
    """Past the "moved to" of "moved to 12 Main St"."""
    for place in range(start, end):
        if (
            reply.number(place)
            or _is_street(reply, place)
            or (reply.is_capitalised(place) and place > 0)
        ):
            return place if reply.is_a(place - 1, "preposition") else start
    return start


def _stretches(reply: Reply) -> Iterator[tuple[int, int]]:
    """Between the words that no address has."""
    start = 0
    for place in (*reply.places, len(reply.tokens)):
        if place not in reply.places or _breaks(reply, place):
            end = place
            while start < end and _is_edge(reply, start):
                start += 1
            while start < end and _is_edge(reply, end - 1):
                end -= 1
            if start < end:
                yield start, end + (reply.word(end) == ")" and "(" in reply.typed(start, end))
            start = place + 1


def _breaks(reply: Reply, place: int) -> bool:
    word = reply.word(place)
    if word == ".":
        # Not the stop of "St." or "Apt.".
        is_whole = len(reply.word(place - 1)) > 4 or reply.word(place - 1).isdigit()
        return is_whole and reply.ends(place, SENTENCE_ENDS)
    introduces = any(
        p.start <= place < p.end for p in reply.anywhere("my_address_is") if p.end - p.start > 1
    )
    # "No. 5", "Will Street" and the state of "Portland, OR" are part of it.
    is_word = not reply.is_capitalised(place) or place == 0 or reply.text.isupper()
    is_word |= word == "i" and reply.word(place + 1).isalpha()
    is_prose = reply.is_a(place, *_NEVER_INSIDE, "doubt", "bound", "request") and not reply.number(
        place
    )
    is_label = reply.number(place + 1 + (reply.word(place + 1) == ".")) and reply.is_a(
        place, "option", "no"
    )
    return word in ("?", "!", WEB) or introduces or _is_dated(reply, place) or (
        is_word and is_prose and not is_label and not _is_street(reply, place)
    )  # fmt: skip


def _is_dated(reply: Reply, place: int) -> bool:
    """ "Rua 25 de Março" and "5th Avenue" name no day, but the end of "…, on Friday" does."""
    dates = (found for found in any_dates(reply) if place in found.places)
    return any(
        reply.is_a(d.start - 1, "link", "harmless")
        or (not reply.is_capitalised(d.end - 1) and not any(map(reply.number, d.places)))
        for d in dates
    )


def _is_edge(reply: Reply, place: int) -> bool:
    if reply.is_sign(place):
        return True
    is_named = reply.is_capitalised(place) and place > 0 and not reply.is_a(place, "courtesy")
    # The state of "Honolulu, HI".
    is_named |= place > 0 and reply.typed(place, place + 1).isupper() and not reply.text.isupper()
    is_part = is_named or reply.number(place) or _is_street(reply, place)
    return not is_part and reply.is_a(place, *_NOT_AT_THE_EDGE, "my_address_is")


def _is_street(reply: Reply, place: int) -> bool:
    endings = reply.lexicon.street_endings
    is_named = bool(reply.starting_at(place, "street")) or reply.word(place).endswith(endings)
    # Not "down the road".
    return is_named and not (reply.is_a(place - 1, "determiner") and reply.lexicon.code == "en")


def _counts(reply: Reply, place: int) -> bool:
    unit = reply.lexicon.table("units").get(f"{reply.word(place + 1)} ")
    return bool(unit) or reply.is_a(place + 1, "people", "per_person")


def street_addresses(reply: Reply) -> Iterator[Found]:
    """Such as "347 Geary Street", in a reply that is about something else."""
    for phrase in reply.having("street"):
        start = phrase.start
        while reply.is_unknown(start - 1) and reply.is_capitalised(start - 1):
            start -= 1
        start -= bool(reply.number(start - 1))
        if start < phrase.start and reply.is_capitalised(phrase.start):
            yield Found(reply.typed(start, phrase.end), start, phrase.end)
