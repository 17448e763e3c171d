"""Whether a value accounts for the whole reply.

The proof lies with the value: a word that is left over counts against it, unless it is known to be
harmless. No list of words that spoil an answer could ever be complete.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from turnkeeper.core.flows.slots import ChoiceSlot
from turnkeeper.services.reading import frequencies, remarks
from turnkeeper.services.reading.questions import questions_in
from turnkeeper.services.reading.readers.addresses import street_addresses
from turnkeeper.services.reading.readers.amounts import find_amounts
from turnkeeper.services.reading.readers.dates import any_dates
from turnkeeper.services.reading.readers.people import count_people
from turnkeeper.services.reading.readers.times import any_times
from turnkeeper.services.reading.reply import SMALL_WORDS, Found, Reply, Target, places_of, prepared
from turnkeeper.services.reading.tokens import WEB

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
_COUNTS = ("integer", "number", "money")
_SCHEDULED = ("date", "time", *_COUNTS)
_BEFORE_A_VALUE = (*SMALL_WORDS, "at", "harmless", "request", "scheduling")


def is_denied(reply: Reply, target: Target, found: Found, rivals: Sequence[Found]) -> bool:
    """Negated, a limit, only asked about, or what is being changed from."""
    spoken_for = places_of(rivals)
    for phrase in reply.negations():
        is_own = phrase.start in reply.clauses[found.start] and phrase.start not in spoken_for
        if is_own and not (phrase.start < found.start and _is_opening_no(reply, phrase.start)):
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
    forms = ("open",) if target.slot.type in _SCHEDULED else ("open", "closed")
    return any(found.start in q.places and q.form in forms for q in questions_in(reply))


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
            counts = not _is_opening_no(reply, place)
            # An aside may well say "per" or "other". It may not say "or" or "if" next to the value.
            if place in asides and reply.is_a(place, "doubt", "bound"):
                counts = reply.clauses[place].start == place
        else:
            counts = place not in asides | added and not _is_harmless(reply, target, place, chosen)
        left += [place] * counts
    return left + list(_asked_back(reply, target, own))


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


def _is_opening_no(reply: Reply, place: int) -> bool:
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


def _is_harmless(reply: Reply, target: Target, place: int, chosen: Sequence[Found]) -> bool:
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
        return reply.is_a(place, "harmless") and not reply.word(place).isdigit()
    if reply.is_a(place, *_HARMLESS, *SMALL_WORDS) or _was_asked(reply, target, place):
        return True
    # "It is" may introduce a name, and is two harmless words all the same.
    plain = (*_HARMLESS, *SMALL_WORDS, *["scheduling"] * (kind != "choice"))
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
    return not is_other and (target.slot.type in _SCHEDULED or reply.stems[place] in target.topic)


def _may_be_away(reply: Reply, target: Target, place: int) -> bool:
    """Asked "When shall we deliver?", whoever travels on Monday has not chosen Monday."""
    is_wanted = any(p.start in reply.clauses[place] for p in reply.anywhere("request"))
    is_about_travel = target.mentions("travel", "outset", "finish") or not target.question.unknown
    return reply.is_a(place, "travel") and not (is_wanted or is_about_travel)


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
    return reply.is_a(place, "no") and _is_opening_no(reply, place)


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
        is_bare = kind in _COUNTS and bool(before) and before[-1].end == place and not is_specific
        if before:
            return not is_bare and _is_in_a_noun_phrase(reply, place, before[-1])
        return is_specific or not own or _is_a_phrase(reply, place)
    if kind == "name" and not own:
        # Whoever has said "my name is" has given it, whatever else they came to say.
        return all(found.fitting for found in chosen)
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
        if kind in _COUNTS:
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
            )
        details += [Found(0, amount.start, noun)] * is_other
    for detail in details:
        if detail.value is not None and own.isdisjoint(detail.places):
            yield from detail.places
    if kind not in ("email", "url"):
        yield from (place for place in reply.places if reply.word(place) == WEB)


def _side_questions(reply: Reply, own: set[int]) -> Iterator[int]:
    for asking in questions_in(reply):
        if asking.plain and asking.form in ("open", "closed") and own.isdisjoint(asking.places):
            yield from asking.places


def _asked_back(reply: Reply, target: Target, own: set[int]) -> Iterator[int]:
    """ "Is Friday free?" proposes Friday. "Team?" and "Do you have 5?" propose nothing yet."""
    if target.slot.type not in ("date", "time"):
        for asking in questions_in(reply):
            is_request = asking.form == "request" or any(
                reply.is_a(i, "request") for i in asking.places
            )
            if not own.isdisjoint(asking.places) and (asking.form == "closed" or not is_request):
                yield asking.places.stop - 1
