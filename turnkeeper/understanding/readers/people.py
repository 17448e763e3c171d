"""Numbers of people, also as sums: "my wife, two friends and me"."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from turnkeeper.understanding.readers.amounts import find_amounts
from turnkeeper.understanding.readers.dates import any_dates
from turnkeeper.understanding.readers.times import any_times
from turnkeeper.understanding.reply import Found, Reply, shared

_NOUNS = ("people", "age_group", "companions", "relative", "pair")
_BETWEEN = ("harmless", "scheduling", "request", "for")
_Role = Literal["self", "own", "age_group", "people", "number"]


class _Part(NamedTuple):
    size: int | None
    start: int
    end: int
    role: _Role
    """`own` people, like "my wife" or "3 friends", come with the visitor."""


@shared
def count_people(reply: Reply) -> list[Found]:
    sums: list[list[_Part]] = []
    for part in _parts(reply):
        if sums and _adds_to(reply, sums[-1][-1], part):
            sums[-1].append(part)
        else:
            sums.append([part])
    alone = [Found(1, p.start, p.end, fitting=True) for p in reply.having("alone")]
    totals = [total for parts in sums if (total := _total(reply, parts))]
    # The "just" of "just me and my wife".
    totals = [
        total._replace(start=min(a.start for a in (total, *alone) if total.start in a.places))
        for total in totals
    ]
    return totals + [
        a for a in alone if not any(t.start < a.end and a.start < t.end for t in totals)
    ]


def _parts(reply: Reply) -> Iterator[_Part]:
    hidden = [*any_dates(reply), *any_times(reply)]
    amounts = {a.start: a for a in find_amounts(reply, hidden) if not a.currencies}
    place = 0
    while place in reply.places:
        amount = amounts.get(place)
        whole = (
            amount and amount.sure and amount.value is not None and amount.value.denominator == 1
        )
        size = int(amount.value or 0) if amount and whole else None
        part = _counted(reply, size, place, amount.end) if amount else _uncounted(reply, place)
        place = part.end if part else place + 1
        if part:
            yield part


def _counted(reply: Reply, size: int | None, start: int, end: int) -> _Part | None:
    owned = reply.is_a(start - 1, "possessive")
    if (
        reply.is_a(end, "link")
        and reply.is_a(end + 1, "possessive")
        and (noun := reply.starting_at(end + 2, *_NOUNS))
    ):
        return _Part(size, start, noun.end, "own")
    if not (noun := reply.starting_at(end, *_NOUNS)):
        is_article = reply.is_a(start, "one") and reply.is_unknown(end)
        return None if is_article else _Part(size, start, end, "number")
    # "Two couples" are four, but "my two parents" are two.
    size = size * 2 if size and "pair" in noun.kinds and not owned else size
    return _Part(size, start - owned, noun.end, _role(noun.kinds, owned=owned))


def _uncounted(reply: Reply, place: int) -> _Part | None:
    # "Me and the wife".
    is_joined = reply.is_a(place - 1, "and") and not reply.is_a(place, "one")
    owned = reply.is_a(place, "possessive") or (is_joined and reply.is_a(place, "determiner"))
    noun = reply.starting_at(place + 1, *_NOUNS)
    if noun and (owned or reply.starting_at(place, "one")):
        size = 1 if "relative" in noun.kinds or not owned else None
        # "A couple of days" are no people.
        if "pair" in noun.kinds and reply.is_a(noun.end, "link"):
            return None
        size = 2 if "pair" in noun.kinds else size
        return _Part(size, place, noun.end, _role(noun.kinds, owned=owned))
    if own := reply.starting_at(place, "self"):
        return _Part(1, place, own.end, "self")
    if (noun := reply.starting_at(place, "relative")) and reply.is_a(place - 1, "and"):
        return _Part(1, place, noun.end, "own")
    return None


def _role(kinds: frozenset[str], *, owned: bool) -> _Role:
    if not owned and kinds & {"age_group", "pair"}:
        return "age_group"
    return "people" if "people" in kinds and not owned else "own"


def _adds_to(reply: Reply, last: _Part, part: _Part) -> bool:
    gap = range(last.end, part.start)
    if gap and all(reply.word(i) == "," or reply.is_a(i, "and") for i in gap):
        if any(reply.is_a(i, "and") for i in gap):
            return True
        # After "4 people," or "2 adults," may come who they are.
        return last.role in ("self", "own") or last.role == part.role == "age_group"
    if not gap:
        return last.role == part.role == "age_group"
    joins = reply.covered_by("with") & {*gap, part.start}
    return bool(joins) and all(i in joins or reply.is_a(i, *_BETWEEN) for i in gap)


def _total(reply: Reply, parts: list[_Part]) -> Found | None:
    # The last word of "3 people and I need a highchair" starts a new sentence.
    *others, last = parts
    speaks_on = last.role == "self" and reply.word(last.end)[:1].isalpha()
    if speaks_on and others and others[0].role in ("people", "number"):
        parts = others
    roles = [part.role for part in parts]
    if (
        roles == ["own"]
        and reply.is_a(parts[0].start, "determiner")
        and not reply.number(parts[0].start)
    ):
        # "A friend is joining us" counts nobody.
        return None
    if set(roles) <= {"number"} or set(roles) == {"self"}:
        return None
    start, end = parts[0].start, parts[-1].end
    if any(part.size is None for part in parts) or roles.count("self") > 1:
        return Found(None, start, end)
    total, sure = sum(part.size or 0 for part in parts), True
    if "self" in roles:
        sure = "number" not in roles or roles == ["self", "number"]
        sure &= not speaks_on or "own" in roles
    elif reply.is_a(start - 1, "with") or ("own" in roles and reply.is_a(start, "possessive")):
        total, sure = total + 1, False
    elif "own" in roles or (len(parts) > 1 and set(roles) != {"age_group"}):
        sure = False
    return Found(total, start, end, sure, fitting=True)
