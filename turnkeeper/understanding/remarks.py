"""The parts of a reply that its grammar keeps apart from the answer, whatever their words."""

from collections.abc import Iterator, Sequence

from turnkeeper.understanding.reply import Found, Reply

_SHORTEST_CLAUSE = 3
_SUBJECTS = ("pronoun", "possessive", "request")
_MORE_PEOPLE = ("relative", "companions", "age_group", "pair", "more", "fewer")


def reasons(reply: Reply, chosen: Sequence[Found]) -> Iterator[int]:
    """What leads up to an answer, as in "That is too early, so 7 pm". It may well say "not"."""
    first = min(found.start for found in chosen)
    starts = [p.end for p in reply.anywhere("therefore") if p.end <= first]
    if _is_outright(reply, chosen):
        starts.append(
            reply.clauses[first].start + reply.is_a(reply.clauses[first].start, "contrast")
        )
    before = range(max(starts, default=0))
    if reply.covered_by("unsure").isdisjoint(before) and not any(
        reply.is_a(place, "condition") for place in before
    ):
        yield from (place for place in before if not _may_be_counted(reply, place, chosen))


def additions(reply: Reply, chosen: Sequence[Found]) -> Iterator[int]:
    """What goes on to something else, as in "Friday, and I will bring the dog"."""
    last = max(found.end for found in chosen)
    starts = [p.start for p in reply.anywhere("because") if p.start >= last]
    for place in reply.places[last:]:
        subject = place + reply.is_a(place, "and")
        opens = subject > place or reply.clauses[place].start == place
        if opens and reply.starting_at(subject, *_SUBJECTS) and _moves_on(reply, subject, chosen):
            starts.append(place)
    for start in starts:
        clause = range(start, reply.clauses[start].stop)
        if len(clause) >= _SHORTEST_CLAUSE:
            yield from (place for place in clause if not _may_be_counted(reply, place, chosen))


def _moves_on(reply: Reply, subject: int, chosen: Sequence[Found]) -> bool:
    """It asks for something more, or follows a plain choice and does not speak of it."""
    clause = range(subject, reply.clauses[subject].stop)
    wishes = any(phrase.start in clause for phrase in reply.anywhere("request"))
    # "And it must have a garden".
    points_back = not reply.covered_by("pointing_back").isdisjoint(clause[wishes:])
    return not points_back and (wishes or _is_outright(reply, chosen))


def _is_outright(reply: Reply, chosen: Sequence[Found]) -> bool:
    """As "I want Friday" and "Friday works" are, and "Friday" alone is not."""
    return any(
        phrase.start in reply.clauses[found.start]
        for found in chosen
        for phrase in (
            *(p for p in reply.anywhere("request", "replace") if p.start < found.start),
            *(p for p in reply.anywhere("approval") if p.start >= found.end),
        )
    )


def _may_be_counted(reply: Reply, place: int, chosen: Sequence[Found]) -> bool:
    """After a number, another number or person may add to it."""
    is_count = isinstance(chosen[0].value, int | float | dict)
    adds = bool(reply.number(place)) or reply.is_a(place, *_MORE_PEOPLE)
    return is_count and adds and place > chosen[0].start
