"""Which words beside a value are known to leave it as it is."""

from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from turnkeeper.flows.slots.choice import ChoiceSlot
from turnkeeper.understanding.reply import SMALL_WORDS, Found, Reply, Target, prepared
from turnkeeper.understanding.words import frequencies

WARNINGS = ("negation", "condition", "contrast", "bound", "doubt", "unsure")
_HARMLESS = ("courtesy", "harmless", "request", "yes", "okay", "change", "replace", "at")
_OTHER_USES = (
    "act:resume",
    "with",
    "i_am",
    "my_address_is",
    "my_name_is",
    "is_my_name",
    "your_name",
    "after_yes",
    "around_acts",
    "pronoun",
)
_SHORTEST_SLIP = 5
COUNTS = ("integer", "number", "money")
SCHEDULED = ("date", "time", *COUNTS)


def is_opening_no(reply: Reply, place: int) -> bool:
    """Of "No, Friday"."""
    phrase = next(p for p in reply.phrases if p.start <= place < p.end)
    opens = all(reply.is_sign(i) or reply.is_a(i, *_HARMLESS, "no") for i in range(phrase.start))
    # "No the date is…" has only lost its comma.
    speaks_on = reply.is_a(phrase.end, "determiner") and reply.is_a(
        phrase.end + 1, "harmless", "outset", "finish"
    )
    is_apart = (
        reply.is_sign(phrase.end) or speaks_on or bool(reply.starting_at(phrase.end, "pronoun"))
    )
    is_word = not any(reply.starting_at(i, "term") for i in range(phrase.start, phrase.end))
    return "no" in phrase.kinds and opens and is_apart and is_word


def is_harmless(reply: Reply, target: Target, place: int, chosen: Sequence[Found]) -> bool:
    kind = target.slot.type
    lists = getattr(target.slot, "multiple", False) and reply.is_a(place, "both")
    if reply.is_sign(place) or _is_opening_no_phrase(reply, place) or (lists and len(chosen) == 2):
        return True
    if reply.is_a(place, "outset", "finish"):
        return _is_the_end_asked_for(reply, target, place)
    if reply.is_a(place, "owning"):
        return kind != "choice" or reply.is_a(place, "pronoun") or _was_asked(reply, target, place)
    if kind in ("date", "time") and _may_be_away(reply, target, place):
        return False
    if reply.number(place):
        is_an_hour = kind == "date" and reply.is_a(place - 1, "period")
        return is_an_hour or (reply.is_a(place, "harmless") and not reply.word(place).isdigit())
    if reply.is_a(place, *_HARMLESS, *SMALL_WORDS) or _was_asked(reply, target, place):
        return True
    # "It is" may introduce a name, and is two harmless words all the same.
    plain = (*_HARMLESS, *SMALL_WORDS, *(["scheduling"] if kind != "choice" else []))
    is_plain = reply.is_a(place, *_OTHER_USES) or reply.is_unknown(place)
    if is_plain and place in reply.covered_by(*plain):
        return True
    if reply.is_a(place, "group") and reply.is_a(place - 1, "possessive"):
        return True
    details = ("people", "per_person") if kind in ("date", "time") else ()
    if kind != "choice" and reply.is_a(place, "scheduling", "travel", "period", *details):
        return True
    return _is_noun_like(reply, place) and (
        _only_describes(reply, target, place, chosen)
        or _is_described(reply, target, place, chosen)
        or _is_a_slip(reply, target, place)
    )


def _is_a_slip(reply: Reply, target: Target, place: int) -> bool:
    """Of one letter, in a harmless word or one of the question's: "plese"."""
    word, lexicon = reply.word(place), reply.lexicon
    if len(word) < _SHORTEST_SLIP or frequencies.is_ordinary(word, lexicon.code):
        return False
    asked = {token.word for token in target.question.tokens}
    near = process.extract(word, [*lexicon.vocabulary, *asked], scorer=OSA.distance, score_cutoff=1)
    meant = [prepared(option, lexicon.code) for option, _, _ in near]
    is_wary = any(one.having(*WARNINGS, "term") for one in meant)
    return not is_wary and any(
        one.text in asked or one.having("courtesy", "request", "outset", "finish", "per_person")
        for one in meant
    )


def _is_the_end_asked_for(reply: Reply, target: Target, place: int) -> bool:
    this, other = ("outset", "finish") if reply.is_a(place, "outset") else ("finish", "outset")
    # "In on the 9th and out on the 13th" gives both.
    is_other = target.mentions(other) and not target.mentions(this) and not reply.having(other)
    return not is_other and (target.slot.type in SCHEDULED or reply.stems[place] in target.topic)


def _may_be_away(reply: Reply, target: Target, place: int) -> bool:
    """Asked "When shall we deliver?", whoever is busy on Monday has not chosen Monday."""
    clause = reply.clauses[place]
    if target.mentions("travel", "outset", "finish") or not target.question.unknown:
        return False
    if reply.is_unknown(place) and any(p.start in clause for p in reply.anywhere("duty")):
        return not any(reply.stems[i] in target.topic for i in clause)
    is_wanted = any(p.start in clause for p in reply.anywhere("request"))
    return reply.is_a(place, "travel") and not is_wanted


def _is_described(reply: Reply, target: Target, place: int, chosen: Sequence[Found]) -> bool:
    """As "export" is in "the export is broken", where "broken" is a synonym of a choice."""
    if not isinstance(target.slot, ChoiceSlot) or len(chosen) != 1:
        return False
    found, start = chosen[0], reply.clauses[place].start
    synonyms = target.slot.synonyms.get(str(found.value), ())
    is_subject = place == start + 1 and reply.is_a(start, "determiner", "possessive")
    is_predicate = reply.back_over(found.start, "harmless") == place + 1 < found.start
    return is_subject and is_predicate and reply.typed(found.start, found.end) in synonyms


def _is_opening_no_phrase(reply: Reply, place: int) -> bool:
    return reply.is_a(place, "no") and is_opening_no(reply, place)


def _was_asked(reply: Reply, target: Target, place: int) -> bool:
    phrase = next((p for p in reply.having("owning") if p.start <= place < p.end), None)
    return reply.stems[phrase.end - 1 if phrase else place] in target.topic


def _is_noun_like(reply: Reply, place: int) -> bool:
    """It has no part in how values are said, as "in May" and "two" have."""
    kinds = reply.kinds[place] - {"street", "name_particle", "scheduling", "group", "per_person"}
    kinds -= {"travel"}
    return reply.word(place).isalpha() and not kinds and not reply.number(place)


def _is_within_a_noun(reply: Reply, place: int) -> bool:
    return _is_noun_like(reply, place - 1) and not reply.ending_at(place, *SMALL_WORDS)


def _only_describes(reply: Reply, target: Target, place: int, chosen: Sequence[Found]) -> bool:
    """Words that nobody listed are harmless where the grammar leaves them no hold on the value."""
    clause, kind = reply.clauses[place], target.slot.type
    own = [found for found in chosen if found.start in clause]
    before = [found for found in own if found.end <= place]
    if before and before[-1].end == place and reply.is_a(before[-1].start - 1, "one"):
        # "A pool ride".
        return True
    is_specific = kind in ("date", "time") or all(found.fitting for found in chosen)
    if kind == "choice":
        # "My savings account", asked for an account.
        is_specific = all(_is_own(reply, target, found) for found in chosen)
    if _is_within_a_request(reply, target, place, chosen):
        # Before a bare number or a choice, it may say what is counted, or what is to be done to it.
        is_bare = kind in COUNTS and bool(before) and before[-1].end == place and not is_specific
        if before:
            return not is_bare and _is_in_a_noun_phrase(reply, place, before[-1])
        return is_specific or not own or _is_a_phrase(reply, place)
    if kind == "name" and not own:
        # Whoever has said "my name is" has given it, whatever else they came to say.
        return all(found.fitting for found in chosen)
    is_a_journey = any(reply.is_a(i, "travel", "outset", "finish") for i in clause)
    if is_specific and is_a_journey and reply.is_capitalised(place):
        return _is_a_phrase(reply, place)
    # "Eight of us for the quiz", and "Friday, in Fresno".
    return (
        _is_a_phrase(reply, place)
        and (not own or bool(before))
        and (is_specific or reply.is_capitalised(place))
    )


def _is_own(reply: Reply, target: Target, found: Found) -> bool:
    is_named = found.end in reply.places and reply.stems[found.end] in target.topic
    return (
        is_named and reply.word(found.end).isalpha() and reply.is_a(found.start - 1, "possessive")
    )


def _is_in_a_noun_phrase(reply: Reply, place: int, value: Found) -> bool:
    """Unlike the last word of "I want Team removed"."""
    start = place
    while start > value.end and _is_within_a_noun(reply, start):
        start -= 1
    if start == value.end:
        return place == start and reply.is_a(value.start - 1, "determiner", "possessive")
    return reply.is_capitalised(place) or bool(reply.ending_at(start, *SMALL_WORDS, "request"))


def _is_a_phrase(reply: Reply, place: int) -> bool:
    """It follows a preposition, and is a name or has an article."""
    start = place
    while start > reply.clauses[place].start and _is_within_a_noun(reply, start):
        start -= 1
    has_article = reply.is_a(start - 1, "determiner", "possessive")
    is_name = reply.is_capitalised(start) and not reply.text.isupper()
    follows = reply.ending_at(start - has_article, "preposition", "for", "link")
    return (has_article or is_name) and bool(follows)


def _is_within_a_request(reply: Reply, target: Target, place: int, chosen: Sequence[Found]) -> bool:
    """As "car" is in "I need the car on Friday". The verb of "I need to work on Friday" is not."""
    # The longest that starts at each place.
    earlier = {p.start: p for p in reply.anywhere("request") if p.end <= place}
    requests = [phrase for phrase in earlier.values() if phrase.start in reply.clauses[place]]
    for request in requests:
        verb = request.end
        while reply.is_a(verb, "preposition", "pronoun", "courtesy", "self"):
            verb += 1
        takes_a_noun = bool(reply.ending_at(request.end, "for", "preposition", "link"))
        is_known = not reply.is_unknown(verb) or reply.stems[verb] in target.topic
        is_name = reply.is_capitalised(verb) and not reply.text.isupper()
        if not (takes_a_noun or is_known or is_name or any(verb in f.places for f in chosen)):
            return False
    return bool(requests)
