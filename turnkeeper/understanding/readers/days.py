"""Expressions that name one day, without the offsets that may stand around them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from babel import Locale
from dateutil.relativedelta import relativedelta, weekday

from turnkeeper.languages.language import WordKind
from turnkeeper.understanding.readers.clock import COUNTED, unit_words
from turnkeeper.understanding.readers.feasts import feast_in, feast_names
from turnkeeper.understanding.reply import Reply, pattern
from turnkeeper.understanding.words.lexicon import Lexicon, any_of

_YEAR = r"(?:1[5-9]|2[01])\d\d "
# Two digits up to this far ahead are of this century.
_YEARS_AHEAD = 15


class Day(NamedTuple):
    day: date | None
    sure: bool = True


Resolve = Callable[["Calendar", re.Match[str], int, int], Day | None]


@cache
def forms(lexicon: Lexicon, country: str | None) -> list[tuple[re.Pattern[str], Resolve]]:
    """The more specific come first, and hide what they match from the rest."""
    either = lexicon.either
    link, marker, the = either("link"), either("day_number"), either("determiner")
    # Without its accent, the "às" of "sexta às 8" is an article.
    gap = rf"(?:[-/.,] |{link}|(?!{either('at')}|\d){the}){{0,3}}"
    # "4. Mai" is a date, but "We are 4. May I ask" has none.
    is_dotted = "d." in Locale(lexicon.code).date_formats["long"].pattern
    dot = r"(?:\. )?" if is_dotted else r"(?!\. \S+ [^\W\d])"
    days = unit_words(lexicon, "days")
    number = rf"(?P<day>\d\d?)(?P<ordinal>º)? (?:{days}(?={link}))?"
    day = rf"(?P<marker>{marker}{{1,2}})?{number}" + (dot if is_dotted else "")
    month = rf"(?P<month>{any_of(lexicon.months)})"
    name = rf"(?P<weekday>{any_of(lexicon.weekdays)})"
    which = either("this", "next", "last")

    def relative(unit: str) -> str:
        noun = unit_words(lexicon, unit)
        return rf"(?P<{unit}>{which}{{1,2}}{noun}|{noun}{which})"

    full_year = rf"(?:{unit_words(lexicon, 'years')})?(?P<year>{_YEAR}|(?:19|20) \d\d )"
    short_year = r"(?P<quote>' )?(?P<short_year>\d\d) "
    counted = rf"(?!{either(*COUNTED)}|{lexicon.any_in('units')}|{lexicon.any_in('currencies')})"
    year = rf"(?:(?P<joint>{gap})(?:{full_year}|{short_year}|{relative('years')}){counted})?"
    nth = rf"(?:(?P<nth>[1-5])º |{either('last')})(?:{name}|{unit_words(lexicon, 'days')})"
    nth_sign = r"(?:º | \. )"
    then = rf"(?P<then>{which}(?!{lexicon.any_in('units')}))?"
    sources: list[tuple[str, Resolve]] = [
        (r"(\d{4})(?: [-/] |\.)(\d\d?)(?: [-/] |\.)(\d\d?) ", Calendar.iso),
        (r"(\d\d?)(?: [-/] |\.)(\d\d?)(?: [-/] |\.)(\d{4}|\d\d) ", Calendar.numeric),
        (rf"{nth}{gap}(?:{month}{year}|{relative('months')})", Calendar.nth_of_month),
        (rf"(?P<year>{_YEAR}){gap}{month}{gap}{day}", Calendar.in_month),
        (rf"(?P<year>{_YEAR})[-/] {day}{gap}{month}", Calendar.in_month),
        (rf"{day}[-/] (?P<year>{_YEAR}){gap}{month}", Calendar.in_month),
        (rf"{month}[-/] (?P<year>{_YEAR})[-/] {day}", Calendar.in_month),
        (rf"(?<![$€£] ){day}{dot}{gap}{month}{year}", Calendar.in_month),
        (rf"{month}{gap}{day}{counted}{year}", Calendar.in_month),
        (rf"{marker}?(\d\d?) / (\d\d?) (?!/ )", Calendar.numeric),
        (rf"{marker}?(\d\d?)\.(\d\d?) \. (?:({_YEAR}))?", Calendar.dotted),
        (rf"{marker}(\d\d?)\.(\d\d?) {counted}", Calendar.dotted),
        (rf"{marker}(\d\d?){nth_sign}(\d\d?){nth_sign}(?:({_YEAR}))?", Calendar.dotted),
        (rf"{marker}(\d\d?)º? {link}(\d\d?)º? {counted}(?:{link}({_YEAR}))?", Calendar.numeric),
        (rf"(\d\d?) \. (\d\d?) \. ({_YEAR})", Calendar.dotted),
        (rf"(\d\d?) (\d\d?) ({_YEAR})", Calendar.numeric),
        (rf"(?P<which>{which})?(?P<feast>{feast_names(lexicon, country)}){year}", Calendar.feast),
        (rf"{day}{gap}{relative('months')}", Calendar.in_relative_month),
        (rf"{relative('months')}{gap}{day}{counted}", Calendar.in_relative_month),
        (lexicon.any_in("days"), Calendar.named),
        (rf"{name}{gap}{relative('weeks')}", Calendar.in_week),
        (rf"{relative('weeks')}{gap}{name}", Calendar.in_week),
        (rf"(?:{which})?{name}(?:[.,] )?{gap}{day}{counted}", Calendar.weekday_and_day),
        (rf"(?P<which>{which}{{1,2}})?{name}{then}", Calendar.weekday),
        (rf"{day}{counted}", Calendar.day_alone),
    ]  # fmt: skip
    return [(pattern(source), resolve) for source, resolve in sources]


class Calendar:
    """Each method reads one form. None means that the words are no date after all."""

    def __init__(self, reply: Reply, *, past: bool) -> None:
        self.reply = reply
        self.today = reply.situation.now.date()
        self._lexicon = reply.lexicon
        self._past = past

    def iso(self, match: re.Match[str], *_: int) -> Day:
        return Day(date(*map(int, match.groups())))

    def numeric(self, match: re.Match[str], *_: int) -> Day:
        first, second, *year = (int(part) for part in match.groups() if part)
        conventions = self.reply.situation.conventions
        layout = conventions.date_formats["short"].pattern
        month_first = self._lexicon.code == "en" and layout.index("M") < layout.index("d")
        # Americans write the month first, and others who speak English the day.
        sure = first == second or conventions.language != "en" or bool(conventions.territory)
        if max(first, second) > 12:
            month_first, sure = second > 12, True
        month, day = (first, second) if month_first else (second, first)
        if not year:
            return Day(self._nearest(lambda year: date(year, month, day)), sure)
        return Day(date(self._full(year[0]), month, day), sure)

    def dotted(self, match: re.Match[str], start: int, end: int) -> Day | None:
        """Where dates are written 3.4., that is not a number at the end of a sentence."""
        layout = self.reply.situation.conventions.date_formats["short"].pattern
        is_time = self.reply.is_a(start - 1, "at")
        return self.numeric(match) if "." in layout and not is_time else None

    def in_month(self, match: re.Match[str], start: int, end: int) -> Day:
        month, day = self._lexicon.months[match["month"]], int(match["day"])
        return self._in_year(match, lambda year: date(year, month, day))

    def nth_of_month(self, match: re.Match[str], *_: int) -> Day:
        def within(month: date) -> date:
            nth = int(match["nth"] or -1)
            edge = relativedelta(day=1 if nth > 0 else 31)
            if match["weekday"]:
                edge += relativedelta(weekday=weekday(self._weekday(match), nth))
            elif nth > 0:
                edge = relativedelta(day=nth)
            day: date = month + edge
            return day if day.month == month.month else day.replace(day=32)

        if match["months"]:
            return Day(within(self.today + relativedelta(months=self._shift(match["months"]))))
        return self._in_year(
            match, lambda y: within(date(y, self._lexicon.months[match["month"]], 1))
        )

    def feast(self, match: re.Match[str], *_: int) -> Day:
        def on(year: int) -> date:
            day = feast_in(year, match["feast"], self._lexicon, self.reply.situation.country)
            if day is None:
                raise ValueError(f"it was not held in {year}")
            return day

        if shift := self._shift(match["which"]):
            return Day(self._nearest(on, past=shift < 0))
        return self._in_year(match, on)

    def in_relative_month(self, match: re.Match[str], *_: int) -> Day:
        month: date = self.today + relativedelta(months=self._shift(match["months"]))
        return Day(month.replace(day=int(match["day"])))

    def named(self, match: re.Match[str], start: int, end: int) -> Day | None:
        # "Guten Morgen" and "por la mañana" do not mean tomorrow.
        for phrase in self.reply.having("period", "courtesy", "act:greet", "harmless"):
            if phrase.start <= start and end <= phrase.end and phrase[:2] != (start, end):
                return None
        return Day(self.today + timedelta(int(self._lexicon.table("days")[match[0]])))

    def in_week(self, match: re.Match[str], *_: int) -> Day:
        days = self._weekday(match) - self.today.weekday()
        return Day(self.today + timedelta(days + 7 * self._shift(match["weeks"])))

    def weekday_and_day(self, match: re.Match[str], start: int, end: int) -> Day | None:
        # "Friday 7 in the evening" gives an hour.
        # "Sexta, uma mesa" has an article.
        is_other = self.reply.is_a(end, "period") or self.reply.is_a(end - 1, "one")
        if is_other and not (match["ordinal"] or match["marker"]):
            return None
        for index, day in enumerate(self.numbered(int(match["day"]))):
            if day.weekday() == self._weekday(match):
                # "Lundi en huit" is a week after Monday.
                is_plain = match["ordinal"] or match["marker"] or self.reply.word(end - 1).isdigit()
                return Day(day, sure=index == 0 and bool(is_plain))
        return Day(None)

    def weekday(self, match: re.Match[str], start: int, end: int) -> Day | None:
        # "I sat down" and "in the sun" name no day.
        others = (place for place in self.reply.places if place != start)
        if len(match[0]) <= len("sat ") and any(map(self.reply.is_unknown, others)):
            return None
        # "A segunda opção" is the second option.
        if self.reply.is_a(end, "option"):
            return None
        # "Black Friday 2010" is not this Friday.
        if re.fullmatch(_YEAR, f"{self.reply.number(end)} "):
            return Day(None)
        which = match["which"] or match["then"]
        days, shift = self._weekday(match) - self.today.weekday(), self._shift(which)
        # On a Wednesday, people disagree about "next Friday", "last Monday" and "this Monday".
        if shift > 0 and self._says("this", which):
            return Day(self.today + timedelta(days % 7 or 7), days <= 0)
        if shift:
            return Day(self.today + timedelta(days + 7 * shift), days * shift <= 0)
        if self._past:
            return Day(self.today - timedelta(-days % 7), days != 0 or bool(which))
        if which:
            return Day(self.today + timedelta(days % 7), days > 0)
        return Day(self.today + timedelta(days % 7 or 7), days != 0)

    def day_alone(self, match: re.Match[str], start: int, end: int) -> Day | None:
        reply, place = self.reply, start + (match["marker"] or "").count(" ")
        in_digits = reply.word(place).isdigit()
        is_rank = match["ordinal"] and (in_digits or reply.is_a(start - 1, "determiner"))
        before_noun = reply.is_unknown(end) or reply.is_a(end, "one", "option", "term", "street")
        # The "dia" of "bom dia" marks nothing.
        if match["marker"] and reply.is_a(start, "courtesy"):
            return None
        if not (match["marker"] or is_rank) or (before_noun and not reply.is_a(end, "period")):
            return None
        return Day(next(self.numbered(int(match["day"])), None))

    def _weekday(self, match: re.Match[str]) -> int:
        return self._lexicon.weekdays[match["weekday"]]

    def _shift(self, said: str | None) -> int:
        return self._says("next", said) - self._says("last", said)

    def _says(self, kind: WordKind, said: str | None) -> bool:
        return bool(re.search(rf"(?<!\S){self._lexicon.either(kind)}", said or ""))

    def numbered(self, day: int) -> Iterator[date]:
        """The days with that number, from the nearest on."""
        step = -1 if self._past else 1
        for months in range(0, 30 * step, step):
            with suppress(ValueError):
                found: date = (self.today + relativedelta(months=months)).replace(day=day)
                if (found - self.today).days * step >= 0:
                    yield found

    def _in_year(self, match: re.Match[str], on: Callable[[int], date]) -> Day:
        parts = match.groupdict()
        if parts.get("year"):
            return Day(on(int(parts["year"].replace(" ", ""))))
        if parts.get("years"):
            return Day(on(self.today.year + self._shift(parts["years"])))
        if short := parts.get("short_year"):
            # In "May 5, 12" it may as well be an hour or a number of people.
            joined = parts["quote"] or parts["joint"] in ("- ", "/ ")
            # "March 10-15" is a stay, unlike "10-Mar-15".
            if parts["joint"] == "- " and match[0].count("-") == 1 and not parts["quote"]:
                return Day(None)
            sure = joined or (int(short) > 31 and "," not in parts["joint"])
            return Day(on(self._full(int(short))), bool(sure))
        return Day(self._nearest(on))

    def _full(self, year: int) -> int:
        latest = self.today.year + (0 if self._past else _YEARS_AHEAD)
        return year if year > 99 else latest - (latest - year) % 100

    def _nearest(self, on: Callable[[int], date], *, past: bool | None = None) -> date | None:
        step = -1 if (self._past if past is None else past) else 1
        for year in (self.today.year, self.today.year + step):
            with suppress(ValueError):
                if (on(year) - self.today).days * step >= 0:
                    return on(year)
        return None
