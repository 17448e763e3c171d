"""Dates as whole expressions, relative to the visitor's own today."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from turnkeeper.languages.language import codes
from turnkeeper.understanding.readers.clock import clock_digits, unit_words
from turnkeeper.understanding.readers.days import Calendar, Day, forms
from turnkeeper.understanding.reply import Found, Reply, Target, pattern, shared
from turnkeeper.understanding.words.lexicon import Lexicon, any_of

_UNITS = {
    "days": relativedelta(days=1),
    "weeks": relativedelta(weeks=1),
    "fortnights": relativedelta(weeks=2),
    "months": relativedelta(months=1),
    "years": relativedelta(years=1),
}
_LONGEST_FOREIGN = 40
_BETWEEN = ("link", "determiner", "day_number")


@shared
def any_dates(reply: Reply) -> list[Found]:
    return _dates(Calendar(reply, past=False), None)


def find_dates(reply: Reply, target: Target) -> list[Found]:
    calendar = Calendar(reply, past=getattr(target.slot, "prefer", None) == "past")
    found = _dates(calendar, date.fromisoformat(str(target.held)) if target.held else None)
    if (
        len(found) == 1
        and target.begins
        and str(found[0].value) < target.begins
        and target.mentions("finish", "travel")
    ):
        # After a check-in on 10 April, "the 14th" is hardly that of March.
        calendar.today = date.fromisoformat(target.begins)
        return [one._replace(sure=False) for one in _dates(calendar, None)]
    if found or not target.asked:
        return found
    return list(_bare_day(calendar)) or list(_in_another_language(reply, target))


def _dates(calendar: Calendar, held: date | None) -> list[Found]:
    reply = calendar.reply
    found: list[Found] = []
    for form, resolve in forms(reply.lexicon, reply.situation.country):
        for match, start, end in list(reply.matches(form, [*clock_digits(reply), *found])):
            day: Day | None = Day(None)
            with suppress(ValueError, OverflowError):
                day = resolve(calendar, match, start, end)
            if day:
                found.append(Found(day.day.isoformat() if day.day else None, start, end, day.sure))
    found = _with_weekdays(reply, sorted(found, key=lambda one: one.start))
    return _with_weekdays(reply, _with_offsets(calendar, found, held))


@cache
def _offset(lexicon: Lexicon) -> re.Pattern[str]:
    either, unit = lexicon.either, unit_words(lexicon, *_UNITS)
    days = unit_words(lexicon, "days")
    length = rf"(?:\d{{1,4}} |{either('one')}){unit}"
    return pattern(
        rf"(?:(?P<in>{either('in')})|(?P<since>{either('ago')}))?"
        rf"(?P<length>{length}(?:(?:{either('and')}|, )?{length}){{0,2}}|{days})"
        rf"(?:(?P<back>{either('before', 'earlier')})|(?P<ago>{either('ago')})"
        rf"|(?P<starting>{either('starting')})|(?P<on>{either('after', 'later')}))?"
    )


def _with_offsets(calendar: Calendar, found: list[Found], held: date | None) -> list[Found]:
    reply, found = calendar.reply, list(found)
    # From the right, so that "a day before a week from now" builds up.
    for match, start, end in reversed(list(reply.matches(_offset(reply.lexicon), found))):
        backwards = match["since"] or match["ago"] or match["back"]
        relates = match["back"] or match["starting"] or match["on"]
        anchor = next((f for f in found if _only_links(reply, end, f.start)), None)
        is_counted = match["length"].count(" ") > 1
        # "For 3 days from Monday" is a stay that begins on Monday.
        if match["starting"] and (reply.is_a(start - 1, "for") or not is_counted):
            continue
        # "In 3 Tagen nach Berlin" relates to nothing.
        if relates and not anchor and is_counted and (match["in"] or match["since"]):
            relates, backwards = None, match["since"]
            end = match.string.count(" ", 0, match.end("length"))
        if relates and anchor:
            found.remove(anchor)
            base = date.fromisoformat(str(anchor.value)) if anchor.value else None
            end, sure = anchor.end, anchor.sure
        elif relates:
            is_open = not reply.word(end)[:1].isalnum() or reply.is_a(end, "courtesy")
            base, sure = (held or calendar.today) if is_open else None, bool(held)
        elif is_counted and (match["in"] or backwards):
            base, sure = calendar.today, True
        else:
            continue
        found.append(Found(_moved(base, match, reply.lexicon, bool(backwards)), start, end, sure))
    return sorted(found, key=lambda one: one.start)


def _moved(base: date | None, match: re.Match[str], lexicon: Lexicon, back: bool) -> str | None:
    length = relativedelta()
    for count, word in re.findall(
        rf"(?<!\S)(\d+ )?({unit_words(lexicon, *_UNITS)})", match["length"]
    ):
        unit, times = lexicon.table("units")[word], int(count or 1)
        length += _UNITS[unit] * times
    with suppress(ValueError, OverflowError):
        return str(base - length if back else base + length) if base else None
    return None


def _only_links(reply: Reply, start: int, end: int) -> bool:
    between = range(start, end)
    is_link = (reply.word(i) in ",(" or reply.starting_at(i, *_BETWEEN) for i in between)
    return start <= end and all(is_link)


def _with_weekdays(reply: Reply, found: list[Found]) -> list[Found]:
    """In "Friday, 8 March" the weekday only checks the date. "The Friday after it" moves it."""
    for index, (first, second) in enumerate(pairwise(found)):
        named = [_weekday_of(reply, one) for one in (first, second)]
        if named.count(None) != 1 or not (first.value and second.value):
            continue
        dated, weekday = (first, named[1] or 0) if named[0] is None else (second, named[0])
        day = date.fromisoformat(str(dated.value))
        relation = reply.starting_at(first.end, "before", "after") if dated is second else None
        if not _only_links(reply, relation.end if relation else first.end, second.start):
            continue
        sure = dated.sure and (bool(relation) or day.weekday() == weekday)
        if relation:
            step = 1 if "after" in relation.kinds else -1
            day += timedelta(step * ((weekday - day.weekday()) * step % 7 or 7))
        elif re.search(unit_words(reply.lexicon, "weeks"), _said(reply, dated)):
            day += timedelta(weekday - day.weekday())
        joined = Found(day.isoformat(), first.start, second.end, sure)
        return _with_weekdays(reply, [*found[:index], joined, *found[index + 2 :]])
    return found


def _said(reply: Reply, found: Found) -> str:
    return "".join(f"{reply.tokens[place].plain} " for place in found.places)


def _weekday_of(reply: Reply, found: Found) -> int | None:
    """If it is nothing but a weekday."""
    match = _weekday(reply.lexicon).fullmatch(_said(reply, found))
    return reply.lexicon.weekdays[match[1]] if match else None


@cache
def _weekday(lexicon: Lexicon) -> re.Pattern[str]:
    return re.compile(rf"{lexicon.either('this', 'next')}*({any_of(lexicon.weekdays)})")


def _bare_day(calendar: Calendar) -> Iterator[Found]:
    reply = calendar.reply
    places = [i for i in reply.places if not (reply.is_sign(i) or reply.is_a(i, *_BETWEEN))]
    if len(places) == 1 and re.fullmatch(r"\d\d?º?", number := reply.number(places[0])):
        day = next(calendar.numbered(int(number.rstrip("º"))), None)
        yield Found(day.isoformat() if day else None, places[0], places[0] + 1, sure=False)


def _in_another_language(reply: Reply, target: Target) -> Iterator[Found]:
    language = reply.situation.language
    if language in codes() or len(reply.text) > _LONGEST_FOREIGN or not reply.unknown:
        return
    import dateparser

    settings = {
        "RELATIVE_BASE": reply.situation.now.replace(tzinfo=None),
        "PREFER_DATES_FROM": getattr(target.slot, "prefer", "future"),
        "REQUIRE_PARTS": ["day", "month"],
    }
    with suppress(ValueError, OverflowError):
        if moment := dateparser.parse(
            reply.text.strip(".!"), languages=[language], settings=settings
        ):
            yield Found(moment.date().isoformat(), 0, len(reply.tokens), sure=False)
