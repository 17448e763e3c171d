"""Dates, relative to the visitor's own today.

Names and the order of day and month come from CLDR. `dateparser` reads offsets such as "in two
weeks", and whole replies in other languages; searching sentences with it finds too much.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from itertools import pairwise

import dateparser
from babel import Locale
from dateutil.relativedelta import relativedelta

from turnkeeper.services.reading.reply import ONE, Found, Reply, blank, fold

_OWN_LANGUAGES = ("en", "pt", "es")
_FIRST = r"first|primeiro|primero"
_DAY = rf"(?P<day>\d{{1,2}}|{_FIRST})(?:st|nd|rd|th|o)?(?![\d:]| ?[ap]m)"
_YEAR = r"(?:,? (?:de |del |of )?(?P<year>\d{4}))?"
_NEXT = r"next|proxim[oa]|que vem|que viene"
_LAST = r"last|passad[oa]|pasad[oa]|ultim[oa]"
_NAMED_DAYS = {
    "day after tomorrow|depois de amanha|pasado manana": 2,
    "day before yesterday|anteontem|anteayer|antier": -2,
    "today|tonight|this (?:morning|afternoon|evening)": 0,
    "hoje|hoy|esta (?:noite|noche|tarde|manana)": 0,
    "tomorrow|tmrw?|amanha|(?<!la )manana": 1,
    "yesterday|ontem|ayer": -1,
}
_UNIT = r"(?:days?|weeks?|months?|years?|dias?|semanas?|mes(?:es)?|anos?)"
_AMOUNT = rf"(?:\d{{1,3}}|an?|{ONE})"
_OFFSET = (
    rf"(?:in|em|en|daqui a|dentro de|ha|hace) {_AMOUNT} {_UNIT}|"
    rf"{_AMOUNT} {_UNIT} (?:from (?:now|today)|ago)"
)

Resolve = Callable[[re.Match[str]], date | None]


def find_dates(reply: Reply, *, past: bool = False) -> list[Found]:
    calendar, text = _Calendar(reply, past), reply.plain
    found: list[Found] = []
    for pattern, resolve in calendar.patterns():
        for match in re.finditer(rf"(?<![\w/.-])(?:{pattern})(?![\w/])", text):
            day = None
            with suppress(ValueError, OverflowError):
                day = resolve(match)
            found.append(Found(day.isoformat() if day else None, *match.span()))
        text = blank(text, found)
    return (
        calendar.reconcile(sorted(found, key=lambda f: f.start)) or calendar.in_another_language()
    )


@cache
def _names(kind: str, language: str) -> dict[str, int]:
    """Months from 1, or weekdays from 0, by their full and short names."""
    names = {}
    for tag in (*_OWN_LANGUAGES, language):
        table = getattr(Locale(tag), kind)["format"]
        # Short names of other languages clash with ordinary words: set, out, ago, ter, mar.
        for width in ("wide", "abbreviated") if tag == "en" else ("wide",):
            for number, name in table[width].items():
                names[fold(name).rstrip(".").removesuffix("-feira")] = number
    extra = {"sept": 9} if kind == "months" else {"tues": 1, "thur": 3, "thurs": 3}
    return names | extra


class _Calendar:
    def __init__(self, reply: Reply, past: bool) -> None:
        self._reply = reply
        self._today = reply.situation.now.date()
        self._past = past
        language = reply.situation.conventions.language
        self._months, self._weekdays = _names("months", language), _names("days", language)

    def patterns(self) -> Iterator[tuple[str, Resolve]]:
        """The more specific come first, and hide what they match from the rest."""
        month = rf"(?P<month>{'|'.join(map(re.escape, self._months))})\.?"
        weekday = rf"(?P<weekday>{'|'.join(map(re.escape, self._weekdays))})(?:[- ]feira)?"
        week = rf"(?:this|{_NEXT}|{_LAST}|d?esta) (?:week|semana)|semana (?:{_NEXT}|{_LAST})"
        linked = r",? (?:of |on |n[ao] |da |de la |el )?"
        yield r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})", lambda m: date(*map(int, m.groups()))
        yield r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)|(\d{1,2})/(\d{1,2})", self._numeric
        yield rf"{_DAY} (?:of |de )?{month}{_YEAR}", self._in_month
        yield rf"{month} (?:the )?{_DAY}{_YEAR}", self._in_month
        yield _OFFSET, self._offset
        for names, days in _NAMED_DAYS.items():
            yield names, lambda _, days=days: self._today + timedelta(days)  # type: ignore[misc]
        months = rf"(?:this|d?este|{_NEXT}|{_LAST}) (?:month|mes)|mes (?:{_NEXT}|{_LAST})"
        which_month = rf"(?: (?:of|de|do|del))? (?:{months})"
        yield rf"(?:dia |el )?{_DAY}{which_month}", self._day_alone
        yield rf"{weekday}{linked}(?:{week})", self._in_week
        yield rf"(?:{week}){linked}{weekday}", self._in_week
        yield (
            rf"(?:(?:this|coming|n?est[ae]|{_NEXT}|{_LAST}) )*{weekday}(?: (?:{_NEXT}|{_LAST}))?",
            self._weekday,
        )
        ranked = r"floor|one|option|choice|time|place|class|row|street|st|ave|avenue|grade|thing"
        ends_phrase = rf"(?! (?:{ranked})\b)"
        yield rf"(?:dia |el )(?P<day>\d{{1,2}}|{_FIRST})o?(?![\d:])", self._day_alone
        yield (
            rf"(?P<day>\d{{1,2}}|(?<=the )first)(?:st|nd|rd|th|(?<=first)){ends_phrase}",
            self._day_alone,
        )

    def reconcile(self, found: list[Found]) -> list[Found]:
        """In "Friday, 8 March" the weekday only checks the date."""
        for index, (first, second) in enumerate(pairwise(found)):
            name = re.split(r"[- ]feira", self._reply.plain[first.start : first.end])[0]
            between = self._reply.plain[first.end : second.start].strip(" ,")
            numbered = re.search(rf"\d|{_FIRST}", self._reply.plain[second.start : second.end])
            if name in self._weekdays and between in ("", "the") and second.value and numbered:
                agrees = date.fromisoformat(str(second.value)).weekday() == self._weekdays[name]
                joined = Found(second.value if agrees else None, first.start, second.end)
                return [*found[:index], joined, *found[index + 2 :]]
        return found

    def in_another_language(self) -> list[Found]:
        language, text = self._reply.situation.language, self._reply.text.strip(".!")
        if language in _OWN_LANGUAGES or len(text) > 40 or not re.search(r"[^\W\d]", text):
            return []
        with suppress(ValueError, OverflowError):
            if day := self._parse(text, [language]):
                return [Found(day.isoformat(), 0, len(self._reply.plain))]
        return []

    def _parse(self, text: str, languages: list[str]) -> date | None:
        settings = {
            "RELATIVE_BASE": self._reply.situation.now.replace(tzinfo=None),
            "PREFER_DATES_FROM": "past" if self._past else "future",
            "REQUIRE_PARTS": ["day", "month"],
        }
        moment = dateparser.parse(text, languages=languages, settings=settings)
        return moment.date() if moment else None

    def _offset(self, match: re.Match[str]) -> date | None:
        text = re.sub(rf"\b(?:{ONE}|(?<!daqui )an?)\b", "1", match[0])
        text = re.sub(r"^(.*) from (?:now|today)$", r"in \1", text)
        return self._parse(re.sub(r"^(?:daqui a|dentro de)", "em", text), list(_OWN_LANGUAGES))

    def _numeric(self, match: re.Match[str]) -> date | None:
        first, second, *year = (int(part) for part in match.groups() if part)
        conventions = self._reply.situation.conventions
        layout = conventions.date_formats["short"].pattern
        month_first = layout.index("M") < layout.index("d")
        if max(first, second) > 12:
            month_first = second > 12
        elif first != second and conventions.language == "en" and not conventions.territory:
            return None
        month, day = (first, second) if month_first else (second, first)
        if not year:
            return self._nearest(month, day)
        century = 1900 if self._past and 2000 + year[0] > self._today.year else 2000
        return date(year[0] + century * (year[0] < 100), month, day)

    def _in_month(self, match: re.Match[str]) -> date | None:
        month, day = self._months[match["month"]], _day_number(match)
        return date(int(match["year"]), month, day) if match["year"] else self._nearest(month, day)

    def _nearest(self, month: int, day: int) -> date:
        passed = (month, day) < (self._today.month, self._today.day)
        to_come = (month, day) > (self._today.month, self._today.day)
        return date(self._today.year + (-to_come if self._past else passed), month, day)

    def _day_alone(self, match: re.Match[str]) -> date:
        day, today = _day_number(match), self._today
        if re.search("month|mes", match[0]):
            shift = _shift(match[0])
        else:
            shift = -(day > today.day) if self._past else int(day < today.day)
        month: date = today + relativedelta(months=shift)
        return month.replace(day=day)

    def _in_week(self, match: re.Match[str]) -> date:
        days = self._weekdays[match["weekday"]] - self._today.weekday()
        return self._today + timedelta(days + 7 * _shift(match[0]))

    def _weekday(self, match: re.Match[str]) -> date | None:
        days, shift = self._weekdays[match["weekday"]] - self._today.weekday(), _shift(match[0])
        # "I sat down" and "in the sun" name no day.
        if match[0] in ("sat", "sun", "wed") and len(match.string.split()) > 2:
            return None
        if shift < 0 or (self._past and not shift):
            return self._today - timedelta(-days % 7 or 7)
        # On a Monday, people disagree about "next Friday" and about "Monday".
        if shift > 0 and days > 0 and match[0].startswith("next"):
            return None
        if days == 0 and not shift:
            return self._today if re.match(r"this|n?est", match[0]) else None
        return self._today + timedelta(days % 7 or 7)


def _day_number(match: re.Match[str]) -> int:
    return int(match["day"]) if match["day"].isdigit() else 1


def _shift(text: str) -> int:
    return bool(re.search(_NEXT, text)) - bool(re.search(_LAST, text))
