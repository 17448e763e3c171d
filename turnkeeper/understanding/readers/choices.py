"""Choices: by name, by part of a name, through typing mistakes, by position, and by meaning."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import OSA

from turnkeeper.flows.slots.choice import ChoiceSlot, ListedChoice
from turnkeeper.languages.tokens import ORDINAL
from turnkeeper.understanding.readers.appointments import find_appointments
from turnkeeper.understanding.readers.yes_no import read_yes_or_no
from turnkeeper.understanding.reply import Found, Reply, Target, Text, places_of, prepared
from turnkeeper.understanding.words import frequencies

_SHORTEST_PART = 3
_AFTER_A_PLACE = ("one", "courtesy", "and", "yes", "closed_question", "for")
_IN_A_LIST = ("and", "with", "except", "contrast", "negation")
_PLURAL_ENDINGS = ("", "s", "es")
# Cosines: how like a choice a reply must be, and how much more than like any other.
_LEAST_LIKENESS, _LEAST_LEAD = 0.3, 0.06


def exact_choice(reply: Reply, slot: ChoiceSlot) -> str | None:
    """As a quick reply sends it."""
    typed = reply.text.casefold()
    return next((choice for name, choice in _names(slot) if name.casefold() == typed), None)


def find_choices(reply: Reply, target: Target, slot: ChoiceSlot) -> list[Found]:
    """Only the slot that was asked for is read loosely."""
    names = [(prepared(name, reply.lexicon.code), choice) for name, choice in _names(slot)]
    found = _by_name(reply, names)
    if not found and isinstance(slot, ListedChoice) and not slot.multiple:
        found = find_appointments(reply, slot)
    if not target.asked:
        return found
    if not found or slot.multiple:
        found += _by_part(reply, names, places_of(found))
    # Not the "all" of "that is all".
    everything = [p for p in reply.anywhere("all") if reply.is_a(p.start, "all", "except")]
    if slot.multiple and everything:
        return _all_but(reply, slot, found, everything[-1].start, everything[-1].end)
    found = found or list(_by_position(reply, target, slot))
    found += _within_ranges(reply, slot, found) if slot.multiple else ()
    return found or list(_as_yes_or_no(reply, target, slot)) or list(_by_meaning(reply, slot))


def _names(slot: ChoiceSlot) -> Iterator[tuple[str, str]]:
    for choice in slot.choices:
        others = (*slot.display.get(choice, {}).values(), *slot.synonyms.get(choice, ()))
        yield from ((name, choice) for name in (choice, *others))


def _by_name(reply: Reply, names: list[tuple[Text, str]]) -> list[Found]:
    found: list[Found] = []
    said = [token.plain for token in reply.tokens]
    # Longest first, so that "Team Plus" is not also read as "Team".
    for name, choice in sorted(names, key=lambda pair: -len(pair[0].tokens)):
        *first, last = [token.plain for token in name.tokens] or [""]
        endings = [last + ending for ending in _PLURAL_ENDINGS] + [last.removesuffix("s")]
        for start in range(len(said) - len(first)):
            end = start + len(first) + 1
            if said[start : end - 1] == first and said[end - 1] in endings:
                same = [
                    f for f in found if (f.start, f.end) == (start, end) and said[end - 1] == last
                ]
                is_free = same or places_of(found).isdisjoint(range(start, end))
                if is_free and not _means_something_else(reply, start, end):
                    found.append(Found(choice, start, end))
    return found or list(_with_an_article(reply, names))


def _with_an_article(reply: Reply, names: list[tuple[Text, str]]) -> Iterator[Found]:
    """ "Cancel my order", for "Cancel order"."""
    kept = [i for i in reply.places if not reply.is_a(i, "determiner", "possessive")]
    said = [reply.word(place) for place in kept]
    for name, choice in names:
        words = [name.word(i) for i in name.places if not name.is_a(i, "determiner", "possessive")]
        for index in range(len(said) if len(words) > 1 else 0):
            if said[index : index + len(words)] == words:
                yield Found(choice, kept[index], kept[index + len(words) - 1] + 1)


def _means_something_else(reply: Reply, start: int, end: int) -> bool:
    """As in "my team", "a team of 60", and the "no" of "no idea"."""
    if end - start == 1 and reply.is_a(start, "group"):
        is_counted = reply.is_a(end, "link") and reply.number(end + 1)
        is_any = reply.is_a(start - 1, "one") and not reply.word(end).isalpha()
        return bool(is_counted or is_any or reply.is_a(start - 1, "possessive"))
    longer = (
        p for p in reply.phrases if p.start <= start and end <= p.end and p[:2] != (start, end)
    )
    return any(phrase.kinds & {"unsure", "yes", "courtesy", "negation"} for phrase in longer)


def _by_part(reply: Reply, names: list[tuple[Text, str]], taken: set[int]) -> Iterator[Found]:
    """ "Delta" for "Delta Airlines", "ent" or "enterprize" for "Enterprise"."""
    owned = {(name.word(i), name.stems[i], choice) for name, choice in names for i in name.places}
    owners = Counter(word for word, _, _ in owned)
    parts = [part for part in sorted(owned) if owners[part[0]] == 1 and part[0].isalpha()]
    for place in reply.places:
        typed = reply.word(place)
        is_usable = (
            reply.is_unknown(place)
            or reply.is_a(place, "term")
            or (len(reply.tokens) == 1 and (typed in owners or reply.is_a(place, "group")))
        )
        if place in taken or len(typed) < _SHORTEST_PART or not is_usable or owners[typed] > 1:
            continue
        is_word = frequencies.is_ordinary(typed, reply.lexicon.code)
        same = {choice for _, base, choice in parts if base == reply.stems[place]}
        near = {
            choice for word, _, choice in parts if word.startswith(typed) or _misspelt(typed, word)
        }
        # "Steam" is a word of its own, so only by itself may it be a slip for "Team".
        if same or not is_word or len(reply.unknown) <= 1:
            sure = not frequencies.is_everyday(typed, reply.lexicon.code) if same else not is_word
            sure |= bool(same) and len(reply.unknown) == 1
            yield from (Found(choice, place, place + 1, sure) for choice in sorted(same or near))


def _misspelt(typed: str, word: str) -> bool:
    slips = (len(word) >= 4) + (len(word) >= 8)
    # "Nonrefundable" and "unlimited" are no slips for "refundable" and "limited".
    same_start = typed[0] == word[0] or (len(typed) <= len(word) and len(word) >= 6)
    return same_start and OSA.distance(typed, word, score_cutoff=slips) <= slips


def _within_ranges(reply: Reply, slot: ChoiceSlot, found: list[Found]) -> list[Found]:
    """ "Monday to Friday" most likely has three days between."""
    between: list[Found] = []
    for first, last in pairwise(sorted(found, key=lambda one: one.start)):
        gap = range(first.end, last.start)
        is_list = any(reply.word(i) in ",;/\n" or reply.is_a(i, *_IN_A_LIST) for i in gap)
        are_places = reply.number(first.start) or reply.number(last.start)
        is_hyphened = "-" in reply.typed(first.end - 1, last.start + 1)
        if not is_list and (gap or are_places or is_hyphened) and first.value and last.value:
            low, high = (slot.choices.index(str(one.value)) for one in (first, last))
            inner = slot.choices[low + 1 : high]
            between += (Found(choice, first.end, last.start, sure=False) for choice in inner)
    return between


def _all_but(
    reply: Reply, slot: ChoiceSlot, named: list[Found], start: int, end: int
) -> list[Found]:
    exception = next((p for p in reversed(reply.anywhere("except")) if p.start >= start), None)
    if named and not (exception and all(exception.end <= found.start for found in named)):
        return named
    left_out = [found.value for found in named]
    end = max([end, *(found.end for found in named)])
    # "Both" of five choices does not say which.
    counted = [
        reply.number(i) for i in range(start, end) if reply.number(i).isdigit() and not named
    ]
    is_two = reply.starting_at(start, "both") and len(slot.choices) != 2
    if is_two or (counted and counted != [str(len(slot.choices))]) or (exception and not named):
        return [Found(None, start, end)]
    between = range(exception.end, end) if exception else ()
    sure = all(found.sure for found in named) and all(
        i in places_of(named) or reply.is_sign(i) or reply.is_a(i, "and", "determiner")
        for i in between
    )
    return [Found(choice, start, end, sure) for choice in slot.choices if choice not in left_out]


def _by_position(reply: Reply, target: Target, slot: ChoiceSlot) -> Iterator[Found]:
    if any(reply.stems[i] not in target.topic for i in reply.places if reply.is_unknown(i)):
        return
    # Among "5 users" and "10 users", a bare 2 is not the second.
    has_digits = any(char.isdigit() for choice in slot.choices for char in choice)
    table, plain = reply.lexicon.table("positions"), reply.plain()
    named = [(p, n) for word, n in table.items() for p in _places_of_phrase(plain, word)]
    for place in reply.places:
        number, is_labelled = reply.number(place), reply.is_a(place - 1, "option")
        others = (i for i in reply.places if i != place and not reply.number(i))
        is_alone = all(reply.is_sign(i) or reply.is_a(i, "courtesy", "and") for i in others)
        if number.endswith(ORDINAL) or (
            number.isdigit() and not has_digits and (is_labelled or is_alone)
        ):
            named.append((range(place - is_labelled, place + 1), number.rstrip(ORDINAL)))
    spoken = _as_spoken(target, slot)
    for places, position in named:
        if any(other != places and {*places} <= {*other} for other, _ in named):
            continue
        index, end = int(position[:9]), places.stop
        index -= index > 0
        end += reply.is_a(end, "option")
        is_valid = position != "0" and -len(spoken) <= index < len(spoken)
        # The question may name them in another order than the buttons.
        sure = is_valid and spoken[index] == slot.choices[index]
        # "One, please" may be how many, and "first time" is no place in a list.
        sure &= not reply.is_a(places.start, "one") or bool(reply.is_a(places.start - 1, "option"))
        sure &= (
            not reply.word(end).isalpha()
            or reply.is_a(end, *_AFTER_A_PLACE)
            or reply.stems[end] in target.topic
        )
        yield Found(spoken[index] if is_valid else None, places.start, end, sure)


def _places_of_phrase(plain: str, phrase: str) -> Iterator[range]:
    if (index := f" {plain}".find(f" {phrase}")) >= 0:
        start = plain.count(" ", 0, index)
        yield range(start, start + phrase.count(" "))


def _as_spoken(target: Target, slot: ChoiceSlot) -> list[str]:
    question = target.question
    places = {
        choice: found.start
        for name, choice in _names(slot)
        for found in _places_of_phrase(question.plain(), question.lexicon.plain(name))
    }
    return sorted(places, key=places.__getitem__) if len(places) > 1 else list(slot.choices)


def _as_yes_or_no(reply: Reply, target: Target, slot: ChoiceSlot) -> Iterator[Found]:
    """ "Sure", where the choices are Yes and No."""
    answer = read_yes_or_no(reply, target)
    for name, choice in _names(slot) if answer.value is not None else ():
        said = prepared(name, reply.lexicon.code)
        if len(said.tokens) == 1 and said.is_a(0, "yes" if answer.value else "no"):
            yield answer._replace(value=choice, start=0, end=len(reply.tokens))


def _by_meaning(reply: Reply, slot: ChoiceSlot) -> Iterator[Found]:
    """ "A concert", where the choices are Music and Sports. It is only ever a guess."""
    places = [place for place in reply.places if reply.is_unknown(place)]
    embed, doubts = reply.situation.embed, reply.having("negation", "unsure", "condition", "group")
    if not (embed and places) or doubts or len(slot.choices) < 2:
        return
    said = " ".join(reply.word(place) for place in places)
    if (choices := embed(slot.choices)) is not None and (meant := embed((said,))) is not None:
        likeness = choices @ meant[0]
        second, first = sorted(likeness)[-2:]
        if first >= _LEAST_LIKENESS and first - second >= _LEAST_LEAD:
            yield Found(slot.choices[int(likeness.argmax())], places[0], places[-1] + 1, sure=False)
