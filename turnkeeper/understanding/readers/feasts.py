"""Days with a name: a language's feasts, and the official holidays of the visitor's country."""

import re
from datetime import date, timedelta
from functools import cache, lru_cache

from dateutil.easter import easter

from turnkeeper.understanding.readers.clock import unit_words
from turnkeeper.understanding.words.lexicon import Lexicon, any_of

# Regions' own holidays are read where there are few enough regions to look through.
_MOST_REGIONS = 30
_SAMPLE_YEAR = 2025


@cache
def feast_names(lexicon: Lexicon, country: str | None) -> str:
    return any_of([*lexicon.table("feasts"), *_official(lexicon, country, _SAMPLE_YEAR)])


def feast_in(year: int, name: str, lexicon: Lexicon, country: str | None) -> date | None:
    if not (rule := lexicon.table("feasts").get(name)):
        return _official(lexicon, country, year).get(name)
    # "11-23/4" is the first Friday from 23 November on.
    if fixed := re.fullmatch(r"(\d\d-\d\d)(?:/([0-6]))?", rule):
        day = date.fromisoformat(f"{year:04}-{fixed[1]}")
        return day + timedelta((int(fixed[2]) - day.weekday()) % 7 if fixed[2] else 0)
    sunday: date = easter(year)
    return sunday + timedelta(int(rule))


@lru_cache(maxsize=256)
def _official(lexicon: Lexicon, country: str | None, year: int) -> dict[str, date]:
    import holidays

    if not country or not hasattr(holidays, country):
        return {}
    kind = type(holidays.country_holidays(country))
    language = next((t for t in kind.supported_languages if t.startswith(lexicon.code)), None)
    regions = kind.subdivisions if len(kind.subdivisions) <= _MOST_REGIONS else ()
    days = unit_words(lexicon, "days")
    found: dict[str, date] = {}
    for region in (None, *regions):
        calendar = kind(
            years=year,
            observed=False,
            subdiv=region,
            language=language,
            categories=kind.supported_categories,
        )
        for day in sorted(calendar):
            for name in calendar.get_list(day):
                said = lexicon.plain(name.partition("(")[0])
                found.setdefault(said, day)
                # "Thanksgiving" needs no "Day", but "Labor" and "Flag" do.
                if len(short := re.sub(rf"(?<= )(?:{days})$", "", said)) > len("columbus "):
                    found.setdefault(short, day)
    return found
