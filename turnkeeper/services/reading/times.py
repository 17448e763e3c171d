"""Times of day."""

import re
from collections.abc import Callable

from turnkeeper.services.reading.reply import Found, Reply, blank

_MORNING = r"morning|manha|(?<=la\ )manana|madrugada"
_LATER = r"afternoon|evening|tonight|night|tarde|noite|noche"
_TIME = re.compile(
    rf"""(?<![\w:/.,$-])
    (?:(?P<period_before>{_MORNING}|{_LATER}),?\ (?:at\ |around\ |about\ )?)?
    (?P<at>(?:at|around|by|as|pelas|a\ las?|sobre\ las)\ )?
    (?:(?P<offset>half|quarter|\d\d?)\ (?:minutes\ )?
      (?P<direction>past|after|to|before|para\ as)\ )?
    (?P<hour>\d\d?|one|uma|una|noon|midday|midnight
      |meio[-\ ]dia|meia[-\ ]noite|mediodia|medianoche)
    (?:(?P<separator>[:h.]|\ (?=\d\d\ ?(?:[ap]\.?m|in\ the)))(?P<minute>\d\d)(?::\d\d)?)?
    (?P<clock>\ ?(?:o\W?\ ?clock|h|hs|hrs|horas?|en\ punto)\b)?
    (?:\ (?P<sign>e|y|menos)\ (?P<extra>meia|media|cuarto|\d\d?)\b)?
    (?:\ ?(?P<meridiem>[ap])\.?\ ?m\b\.?
      |,?\ (?:(?:in\ the|at|this|tomorrow|d[ae]|a|de\ la|por\ la)\ |(?!night|noite|noche))
       (?P<period_after>{_MORNING}|{_LATER}))?
    (?![\w/]|[:.,]\d)""",
    re.VERBOSE,
)
_FRACTIONS = {"half": 30, "meia": 30, "media": 30, "quarter": 15, "cuarto": 15}
_NOON = re.compile(r"noon|midday|meio|mediodia")
_MIDNIGHT = re.compile(r"midnight|meia|medianoche")


def find_times(reply: Reply, allowed: Callable[[str], bool] | None = None) -> list[Found]:
    """`allowed` can settle whether "at 7" is morning or evening."""
    text = reply.plain
    dates = [Found(None, *m.span()) for m in re.finditer(r"\d+([-/.])\d+\1\d+", text)]
    found = []
    for match in _TIME.finditer(blank(text, dates)):
        readings = _readings(match, reply)
        if readings is None:
            continue
        if allowed and len(readings) > 1:
            readings = list(filter(allowed, readings))
        found.append(Found(readings[0] if len(readings) == 1 else None, *match.span()))
    return found


def _readings(match: re.Match[str], reply: Reply) -> list[str] | None:
    """Every time that it could mean; None if it is just a number."""
    word, period = match["hour"], match["period_after"] or match["period_before"]
    named = bool(_NOON.match(word) or _MIDNIGHT.match(word))
    written_as_time = match["clock"] or match["separator"] in (":", "h")
    spoken_as_time = match["at"] or match["offset"] in _FRACTIONS or match["extra"] in _FRACTIONS
    if not (named or period or match["meridiem"] or written_as_time or spoken_as_time):
        return None
    hour = int(word) if word.isdigit() else 12 if _NOON.match(word) else int(not named)
    minutes = _minutes(match)
    if hour > 24 or minutes is None:
        return []
    if named or hour > 12 or hour == 0:
        hours = [] if match["meridiem"] == "a" and hour > 12 else [hour]
    elif match["meridiem"] or period:
        hours = [_in_period(hour, match["meridiem"], period)]
    else:
        hours = [hour] if _is_24_hour(match, reply) else [hour % 12, hour % 12 + 12]
    return ["{:02}:{:02}".format(*divmod((hour * 60 + minutes) % 1440, 60)) for hour in hours]


def _minutes(match: re.Match[str]) -> int | None:
    total = int(match["minute"] or 0)
    for amount, subtract in (
        (match["offset"], match["direction"] in ("to", "before", "para as")),
        (match["extra"], match["sign"] == "menos"),
    ):
        if amount:
            minutes = _FRACTIONS.get(amount) or int(amount)
            # "2 to 4 pm" is a range, not two minutes to four.
            if minutes % 5 or (minutes == 5 and match["offset"] and subtract):
                return None
            total += -minutes if subtract else minutes
    return total if abs(total) < 60 else None


def _in_period(hour: int, meridiem: str | None, period: str | None) -> int:
    if meridiem:
        return hour % 12 + 12 * (meridiem == "p")
    small_hours = period in ("night", "tonight", "noite", "noche") and hour % 12 < 5
    return hour % 12 + 12 * (
        not small_hours and not re.fullmatch(_MORNING + "|manana", str(period))
    )


def _is_24_hour(match: re.Match[str], reply: Reply) -> bool:
    hour = match["hour"]
    if match["minute"] and len(hour) == 2:
        return True
    layout = reply.situation.conventions.time_formats["short"].pattern
    # Even where clocks have 24 hours, nobody means three in the morning by "3:30".
    daytime = hour.isdigit() and int(hour) >= 7
    return "H" in layout and daytime and bool(match["minute"] or match["clock"])
