"""The functions that designers have. Each is given the scope, and then its arguments."""

from collections.abc import Callable, Sequence
from typing import Any

from babel.lists import format_list

from turnkeeper.flows.computing import amounts, times
from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.computing.written import as_written

Function = Callable[..., Any]

MAX_TEXT_CHARS = 128_000


def _listed(scope: Scope, items: Sequence[Any], style: str = "and") -> str:
    texts = [as_written(item, scope) for item in items]
    return format_list(texts, "or" if style == "or" else "standard", scope.conventions)


def _replace(_: Scope, text: str, old: str, new: str) -> str:
    _refuse_if_long(len(text) + text.count(old) * len(new))
    return text.replace(old, new)


def _join(scope: Scope, items: Sequence[Any], between: str = "") -> str:
    _refuse_if_long(len(items) * len(between))
    return between.join(as_written(item, scope) for item in items)


def _refuse_if_long(chars: int) -> None:
    if chars > MAX_TEXT_CHARS:
        raise ExpressionError(f"it gives more than {MAX_TEXT_CHARS:,} characters")


def _unscoped(function: Function) -> Function:
    return lambda _, *arguments: function(*arguments)


SHARED: dict[str, Function] = {
    "moment": times.moment,
    "at": times.at,
    "day": times.day,
    "in_zone": times.in_zone,
    "add_days": times.add_days,
    "add_months": times.add_months,
    "add_minutes": times.add_minutes,
    "days_between": times.days_between,
    "minutes_between": times.minutes_between,
    "date": times.as_date,
    "time": times.as_time,
    "datetime": times.as_datetime,
    "weekday": times.weekday,
    "timespan": times.timespan,
    "relative": times.relative,
    "is_open": times.is_open,
    "next_open": times.next_open,
    "sum": amounts.total,
    "round": amounts.rounded,
    "decimal": lambda _, value: float(amounts.exact(value)),
    "number": amounts.number,
    "percent": amounts.percent,
    "money": amounts.money,
    "plural": amounts.plural,
    "listed": _listed,
}
"""Functions in CEL, and filters in wording."""

CEL_ONLY: dict[str, Function] = {
    "min": _unscoped(min),
    "max": _unscoped(max),
    "abs": _unscoped(abs),
    "lower": _unscoped(str.lower),
    "upper": _unscoped(str.upper),
    "trim": _unscoped(str.strip),
    "split": _unscoped(str.split),
    "replace": _replace,
    "join": _join,
    "slice": lambda _, items, start, end=None: items[start:end],
}
"""Jinja has its own of these."""
