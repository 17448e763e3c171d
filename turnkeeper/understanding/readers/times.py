"""Times of day."""

import re
from collections.abc import Callable, Container, Iterable
from datetime import timedelta
from fractions import Fraction
from functools import cache

from turnkeeper.languages.language import WordKind
from turnkeeper.understanding.readers.clock import (
    COUNTED,
    FOURTH,
    clock_pattern,
    is_unmistakable,
    place_of,
    unit_words,
)
from turnkeeper.understanding.readers.dates import any_dates
from turnkeeper.understanding.reply import Found, Reply, Target, pattern, shared
from turnkeeper.understanding.words.lexicon import Lexicon

_MINUTES_A_DAY = 24 * 60
# With nothing else to go by, 7 is in the evening and 8 in the morning.
_EARLIEST_MORNING = 8
_DAWN = "06:00"
# Up to here, a number is likelier to count people or hours than to be a time.
_MOST_COUNTED = 6
_HALVES: tuple[WordKind, ...] = ("am", "pm")
# For each period, the hours that are before noon in it. Twelve is 0.
_BEFORE_NOON = {
    "morning": range(12),
    "midday": range(10, 12),
    "afternoon": range(0),
    "evening": range(1),
    "night": range(5),
    "small_hours": range(7),
}


@shared
def any_times(reply: Reply) -> list[Found]:
    return _on_the_clock(reply, lambda _: True, bare=False)


def times_among(reply: Reply, offered: Container[str]) -> list[Found]:
    """What is offered settles whether "at 3" is morning or afternoon."""
    return _on_the_clock(reply, offered.__contains__, bare=False)


def find_times(reply: Reply, target: Target) -> list[Found]:
    accepts = target.slot.accepts
    found = _on_the_clock(reply, accepts, bare=False) + list(_from_now(reply, target))
    return found or (_on_the_clock(reply, accepts, bare=True) if target.asked else [])


def _on_the_clock(reply: Reply, allowed: Callable[[str], bool], *, bare: bool) -> list[Found]:
    """`allowed` can settle whether "at 7" is morning or evening. `bare` takes any number."""
    found = []
    for match, start, end in reply.matches(clock_pattern(reply.lexicon), any_dates(reply)):
        marked = is_unmistakable(reply, match, start)
        initial = _initial(reply, match, end) if marked or bare or match["at"] else None
        if not (marked or initial or _is_meant(reply, match, start, end, bare=bare)):
            continue
        is_offset = _is_offset(reply, match)
        readings = [] if is_offset is False else _readings(match, reply, initial)
        readings = (
            list(filter(allowed, readings))
            or _after_noon(reply, match, readings, allowed)
            or readings[:1]
        )
        sure = len(readings) < 2 and is_offset is not None
        if readings and not (marked or initial or match["at"]):
            # "Somos 4 de manhã" and "uma de manhã" hardly mean the small hours.
            may_count = start > 0 or reply.is_a(start, "one")
            sure &= not (may_count and readings[0] < _DAWN) and not match["clock"]
        found.append(Found(next(iter(readings), None), start, end + bool(initial), sure))
    return found


def _after_noon(
    reply: Reply, match: re.Match[str], readings: list[str], allowed: Callable[[str], bool]
) -> list[str]:
    """Even where clocks have 24 hours, "7:30" at a place that opens at five is in the evening."""
    is_open = not (match["am"] or match["am_first"] or reply.having("period"))
    if (
        not (readings and is_open and re.match(r"[1-9]", match["hour"] or ""))
        or readings[0] >= "12"
    ):
        return []
    return list(filter(allowed, [f"{int(readings[0][:2]) + 12}{readings[0][2:]}"]))


def _is_meant(reply: Reply, match: re.Match[str], start: int, end: int, *, bare: bool) -> bool:
    """Whether a number that could be something else is a time."""
    period = match["before"] or match["after"]
    counts = reply.is_a(end, *COUNTED, "term") and not reply.is_a(end, "period")
    if (counts or reply.is_unknown(end)) and not match["after"]:
        return False
    if match["at"] or match["half"] or _fraction(match["offset"], reply.lexicon):
        return True
    if reply.starting_at(start, "one") and not match["extra"]:
        # As in "the one in the afternoon".
        follows = reply.is_a(start - 1, "determiner", "this", "next", "last")
        follows |= reply.is_unknown(start - 1)
        if (follows and not reply.is_a(start, "determiner")) or not (
            period or len(reply.tokens) == 1
        ):
            return False
    if period:
        # "4 de la tarde" is a time, but "4 por la tarde" may be how many come then.
        first = place_of(match, "after") if match["after"] else -1
        is_tied = reply.starting_at(first, "link") and not reply.starting_at(first, "determiner")
        return bool(bare or is_tied or match["extra"] or int(match["hour"] or 0) > _MOST_COUNTED)
    # "Dos y media" is a number too, and "for 4" is nothing else.
    is_more = match["minute"] or match["extra"] or match["offset"]
    is_more = is_more or (match["clock"] and int(match["hour"] or 0) > _MOST_COUNTED)
    others = ("in", "one") if is_more else ("in", "one", "for", "link")
    return bare and not reply.is_a(start - 1, *others)


def _initial(reply: Reply, match: re.Match[str], end: int) -> str | None:
    """Whether the "p" of "7:30p" stands for am or pm."""
    if not (reply.is_glued(end) and reply.number(end - 1)) or match["named"]:
        return None
    word, lexicon = f"{reply.word(end)}m ", reply.lexicon
    return next((kind for kind in _HALVES if re.fullmatch(lexicon.either(kind), word)), None)


def _readings(match: re.Match[str], reply: Reply, initial: str | None) -> list[str]:
    """Every time that it could mean, the likeliest first."""
    named = reply.lexicon.table("hours").get(match["named"] or "")
    hour = int(named or match["hour"] or match["compact"][:-2])
    minute = int(match["minute"] or match["spoken"] or (match["compact"] or "0")[-2:])
    shift = _shift(match, reply.lexicon)
    if hour > 24 or minute > 59 or shift is None:
        return []
    half = next((kind for kind in _HALVES if match[kind] or match[f"{kind}_first"]), initial)
    hours = [hour] if named else _hours(hour, half, match, reply)
    times = ((hour * 60 + minute + shift) % _MINUTES_A_DAY for hour in hours)
    return ["{:02}:{:02}".format(*divmod(time, 60)) for time in times]


def _shift(match: re.Match[str], lexicon: Lexicon) -> int | None:
    total = -30 if match["half"] else 0
    for amount, earlier in ((match["offset"], match["to"]), (match["extra"], match["minus"])):
        if amount:
            minutes = int(60 * _fraction(amount, lexicon) or amount)
            if minutes > 59:
                return None
            total += -minutes if earlier else minutes
    return total


def _is_offset(reply: Reply, match: re.Match[str]) -> bool | None:
    """Whether a number before the hour gives its minutes. None if it only may."""
    if match["minutes"] or not (match["offset"] or "").strip().isdigit():
        return True
    place, minutes = place_of(match, "offset"), int(match["offset"])
    hour = int(match["hour"] or 0)
    # "For 5 after 6 pm" has a count and a limit.
    if reply.is_a(place + 1, "bound"):
        return not (minutes % 5 or hour > 12 or reply.is_a(place - 1, "for"))
    if not match["to"] or minutes == hour or reply.is_a(place + 1, "at"):
        return True
    # "2 to 4 pm" and "10 to 2" are ranges, and "ten to two" may be one.
    if minutes in (5, 10):
        return False if reply.word(place).isdigit() else None
    return minutes % 5 == 0


def _fraction(said: str | None, lexicon: Lexicon) -> Fraction:
    shares = {**lexicon.table("fractions"), FOURTH: "1/4"}.items()
    return Fraction(next((s for word, s in shares if said and f" {said}".endswith(f" {word}")), 0))


def _hours(hour: int, half: str | None, match: re.Match[str], reply: Reply) -> list[int]:
    morning, later = hour % 12, hour % 12 + 12
    period = _period(match, reply)
    if hour > 12 or hour == 0:
        return [] if hour > 12 and (half == "am" or period == "morning") else [hour]
    if half:
        return [morning if half == "am" else later]
    if period:
        if hour == 12 and period == "morning":
            return [later, morning]
        return [morning if morning in _BEFORE_NOON.get(period, ()) else later]
    if _is_24_hour(hour, match, reply):
        return [hour]
    return [morning, later] if _EARLIEST_MORNING <= hour < 12 else [later, morning]


def _period(match: re.Match[str], reply: Reply) -> str | None:
    table = reply.lexicon.table("periods")
    if own := match["after"] or match["before"]:
        return table[own]
    said = ("".join(f"{t.plain} " for t in reply.tokens[a:b]) for a, b, _ in reply.having("period"))
    elsewhere = {table.get(phrase) for phrase in said}
    return elsewhere.pop() if len(elsewhere) == 1 else None


def _is_24_hour(hour: int, match: re.Match[str], reply: Reply) -> bool:
    written = match["hour"] or match["compact"]
    # A time picker sends 10:30, and nobody says 12:30 of the night without saying so.
    if written[0] == "0" or re.fullmatch(r"\d\d:\d\d", reply.text) or hour == 12:
        return True
    layout = reply.situation.conventions.time_formats["short"].pattern
    place = place_of(match, "hour" if match["hour"] else "compact")
    # Even where clocks have 24 hours, "3:30", "acht Uhr" and "8 en punto" are often after noon.
    has_unit = match["clock"] and reply.word(place + 1) == match["clock"].strip()
    is_formal = reply.word(place)[0].isdigit() and bool(match["minute"] or has_unit)
    return "H" in layout and hour >= 7 and is_formal


@cache
def _duration(lexicon: Lexicon) -> re.Pattern[str]:
    units, one = unit_words(lexicon, "hours", "minutes"), lexicon.either("one")
    share = rf"{one}?(?:{lexicon.any_in('fractions')}|{FOURTH})"
    of = rf"{lexicon.either('link')}?{one}?"
    return pattern(
        rf"(?P<in>{lexicon.either('in')})?(?:(?P<share>{share}){of}|(?P<count>\d{{1,3}} )|{one})"
        rf"(?P<unit>{units})(?:(?P<earlier>{lexicon.either('earlier')})"
        rf"|(?P<later>{lexicon.either('later')}))?"
    )


def _from_now(reply: Reply, target: Target) -> Iterable[Found]:
    """ "In 20 minutes", and "an hour later" than the answer given before."""
    for match, start, end in reply.matches(_duration(reply.lexicon)):
        count = float(_fraction(match["share"], reply.lexicon) or match["count"] or 1)
        length = timedelta(**{reply.lexicon.table("units")[match["unit"]]: count})
        now = reply.situation.now
        if (match["earlier"] or match["later"]) and isinstance(target.held, str):
            held = now.replace(hour=int(target.held[:2]), minute=int(target.held[3:]))
            moved = held - length if match["earlier"] else held + length
            yield Found(f"{moved:%H:%M}", start, end, fitting=True)
        elif match["in"]:
            yield Found(f"{now + length:%H:%M}", start, end, sure=False)
