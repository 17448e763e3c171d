"""One slot's value in a reply, with no model."""

from itertools import pairwise

from turnkeeper.core.flows import slots
from turnkeeper.core.flows.slots import Slot, SlotValue
from turnkeeper.services.reading import contacts, vocabulary
from turnkeeper.services.reading.choices import exact_choice, find_choices, read_yes_or_no
from turnkeeper.services.reading.dates import find_dates
from turnkeeper.services.reading.numbers import find_numbers
from turnkeeper.services.reading.reply import Found, Reply
from turnkeeper.services.reading.times import find_times

# Nobody answers a typed question at such length, and it keeps every pattern quick.
LONGEST_TYPED_REPLY = 1000
_MOST_CANDIDATES = 12
RANGE_WORDS = (
    "-",
    "\u2013",
    "/",
    ",",
    "or",
    "to",
    "and",
    "ou",
    "o",
    "a",
    "e",
    "y",
    "maybe",
    ", maybe",
)


def read_value(slot: Slot, reply: Reply) -> SlotValue:
    """The answer to a question for this slot; None if there is none, or more than one."""
    if isinstance(slot, slots.TextSlot):
        value: SlotValue = reply.original
    elif len(reply.text) > LONGEST_TYPED_REPLY:
        return None
    elif isinstance(slot, slots.BooleanSlot):
        value = read_yes_or_no(reply)
    else:
        value = settle(slot, reply, candidates(slot, reply, asked=True))
    return value if slot.accepts(value) else None


def candidates(slot: Slot, reply: Reply, *, asked: bool) -> list[Found]:
    """Each place in the reply that reads as this type, unless it is denied or only asked about."""
    if isinstance(slot, slots.ChoiceSlot) and (choice := exact_choice(reply, slot)):
        return [Found(choice, 0, len(reply.plain))]
    found = sorted(_find(slot, reply, asked), key=lambda place: place.start)
    if len(found) > _MOST_CANDIDATES and not getattr(slot, "multiple", False):
        return [Found(None, 0, len(reply.plain))]
    return [f for f in found if not (reply.negated(f) or _only_asked_about(slot, reply, f))]


def settle(slot: Slot, reply: Reply, found: list[Found]) -> SlotValue:
    if len({str(place.value) for place in found}) > 1 and not getattr(slot, "multiple", False):
        found = _after_correction(reply, found) or _about_the_question(slot, reply, found)
    distinct = list({str(place.value): place.value for place in found}.values())
    if isinstance(slot, slots.ChoiceSlot) and slot.multiple:
        return [choice for choice in slot.choices if choice in distinct] or None
    return distinct[0] if len(distinct) == 1 else None


def word_after(reply: Reply, found: Found) -> set[str]:
    """The stem of what a number counts, as in "2 adults"."""
    following = reply.plain[found.end :].lstrip(" -").split(" ")[0]
    counted = following[:1].isalpha() and following not in vocabulary.FILLER
    return reply.stems(following) if counted else set()


def _find(slot: Slot, reply: Reply, asked: bool) -> list[Found]:
    match slot:
        case slots.IntegerSlot() | slots.NumberSlot():
            return find_numbers(reply, whole=slot.type == "integer")
        case slots.ChoiceSlot():
            return find_choices(reply, slot, loosely=asked)
        case slots.DateSlot():
            return find_dates(reply, past=slot.prefer == "past")
        case slots.TimeSlot():
            # Asked for a time, a bare number is one.
            bare = asked and reply.plain.strip(" .!").isdigit()
            spoken = Reply(f"at {reply.plain}", reply.situation) if bare else reply
            return find_times(spoken, slot.accepts)
        case slots.FileSlot():
            return []
        case _:
            return list(contacts.find(slot, reply))


def _only_asked_about(slot: Slot, reply: Reply, found: Found) -> bool:
    """ "Is Enterprise cheaper?" chooses nothing. "Is 3 pm free?" does propose a time."""
    sentence = reply.sentence_of(found)
    if not sentence.endswith("?") or found.start == found.end:
        return False
    proposes = isinstance(slot, slots.DateSlot | slots.TimeSlot)
    closed = not proposes and vocabulary.CLOSED_QUESTION.match(sentence)
    return bool(closed or vocabulary.OPEN_QUESTION.match(sentence))


def _after_correction(reply: Reply, found: list[Found]) -> list[Found]:
    """ "4, sorry, I meant 5"."""
    markers = [m.start() for m in vocabulary.CORRECTION.finditer(reply.plain, found[0].end)]
    return [place for place in found if markers and place.start > markers[-1]]


def _about_the_question(slot: Slot, reply: Reply, found: list[Found]) -> list[Found]:
    """Asked "How many bedrooms?", take the 4 of "4 bedrooms and 3 baths"."""
    if not isinstance(slot, slots.IntegerSlot | slots.NumberSlot):
        return []
    # In "5 or 6 seats" the word belongs to both.
    if any(reply.plain[a.end : b.start].strip() in RANGE_WORDS for a, b in pairwise(found)):
        return []
    topic = reply.stems(reply.question)
    return [place for place in found if word_after(reply, place) & topic]
