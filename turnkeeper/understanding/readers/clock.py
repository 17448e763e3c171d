"""How times are written. Dates need it too, so as to leave a time's digits alone."""

import re
from functools import cache

from turnkeeper.languages.language import WordKind
from turnkeeper.languages.tokens import ORDINAL
from turnkeeper.understanding.reply import Found, Reply, pattern, shared
from turnkeeper.understanding.words.lexicon import Lexicon, any_of

# What a number beside a time or a date may count instead.
COUNTED: tuple[WordKind, ...] = ("people", "per_person", "age_group", "companions", "percent")
# Some languages have one word for a quarter and a fourth.
FOURTH = f"4{ORDINAL} "


def unit_words(lexicon: Lexicon, *units: str) -> str:
    return any_of(word for word, unit in lexicon.table("units").items() if unit in units)


@cache
def clock_pattern(lexicon: Lexicon) -> re.Pattern[str]:
    either, period = lexicon.either, lexicon.any_in("periods")
    minutes = unit_words(lexicon, "minutes")
    share = rf"{either('one')}?(?:{lexicon.any_in('fractions')}|{FOURTH})"
    at, am, pm, clock = either("at"), either("am"), either("pm"), either("clock")
    uncounted = rf"(?!{either(*COUNTED)}|{lexicon.any_in('currencies')})"
    # "Diez para las ocho" is one time, but "somos diez para las ocho" has a number before it.
    not_a_count = rf"(?:(?!\d+ {at})|(?(at)|^)(?=(?:5|[12][05]) ))"
    return pattern(
        rf"(?:(?P<before>{period})(?:, )?)?(?P<at>{at})?"
        rf"(?:{not_a_count}(?P<offset>{share}|\d\d? )(?P<minutes>{minutes})?"
        rf"(?:{either('past_hour')}|(?P<to>{either('to_hour')})))?"
        rf"(?P<half>{either('half_to_hour')})?"
        rf"(?:(?P<named>{lexicon.any_in('hours')})|(?P<compact>\d{{3,4}}) (?={am}|{pm}|{clock})"
        rf"|(?P<hour>\d\d?)(?:(?P<separator>[:.])(?P<minute>\d\d)(?::\d\d)?)? )"
        rf"(?P<clock>{clock})?(?:(?<![:.]\d\d )(?P<spoken>[0-5]\d) {uncounted}{minutes}?)?"
        rf"(?:(?P<am_first>{am})|(?P<pm_first>{pm}))?"
        rf"(?:(?:{either('plus_minutes')}|(?P<minus>{either('minus_minutes')}))"
        rf"(?P<extra>{share}|(?:5|[1-5]\d) |\d (?={minutes})){uncounted}(?!{clock}){minutes}?)?"
        rf"(?:(?P<am>{am})|(?P<pm>{pm}))?(?:(?:, )?(?P<after>{period}))?"
    )


def place_of(match: re.Match[str], group: str) -> int:
    """Among the tokens."""
    return match.string.count(" ", 0, match.start(group))


def is_unmistakable(reply: Reply, match: re.Match[str], start: int) -> bool:
    if any(match[name] for name in ("named", "am", "pm", "am_first", "pm_first")):
        return True
    # "For 8 h" and "en 8 horas" are lengths of time, but "pour 20 h" is not.
    is_long = match["spoken"] or 12 < int(match["hour"] or 0) < 24
    is_length = reply.is_a(start - 1, "in", "ago") or (reply.is_a(start - 1, "for") and not is_long)
    is_length &= match["clock"] in reply.lexicon.table("units") and not match["at"]
    return match["separator"] == ":" or (bool(match["clock"]) and not is_length)


@shared
def clock_digits(reply: Reply) -> list[Found]:
    """From the hour on: what stands before it may belong to a date, as in "May 5 after 3 pm"."""
    found = []
    for match, start, end in reply.matches(clock_pattern(reply.lexicon)):
        if is_unmistakable(reply, match, start):
            name = next(name for name in ("named", "compact", "hour") if match[name])
            first = place_of(match, name)
            # In "May 5 10 am", 5 is not the hour.
            follows_month = f"{reply.word(first - 1)} " in reply.lexicon.months
            first += bool(match["spoken"] and not match["clock"] and follows_month)
            last = place_of(match, "after") if match["after"] else end
            found.append(Found(None, first, last))
    return found
