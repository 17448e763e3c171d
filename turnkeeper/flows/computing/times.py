"""Days and moments. Slots hold them as ISO text, and one with no offset is the visitor's own."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from babel import dates, units
from dateutil.relativedelta import relativedelta

from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.opening_hours import OpeningHours
from turnkeeper.flows.computing.scope import Scope


def zone_named(scope: Scope, name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name) if name else scope.zone
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ExpressionError("it names no IANA time zone, like Europe/Lisbon") from None


def moment(scope: Scope, value: object, zone: str | None = None) -> datetime:
    """A day alone is its first moment."""
    local = zone_named(scope, zone)
    try:
        found = value if isinstance(value, datetime) else datetime.fromisoformat(value)  # type: ignore[arg-type]
        # By way of UTC, so that a time which the clocks skip becomes one that exists.
        return found.replace(tzinfo=found.tzinfo or local).astimezone(UTC).astimezone(local)
    except (TypeError, ValueError, OverflowError):
        raise ExpressionError(
            "it needs an ISO date or time, and was given something else"
        ) from None


def at(scope: Scope, day: object, clock: str, zone: str | None = None) -> datetime:
    try:
        wall = time.fromisoformat(clock)
    except ValueError:
        raise ExpressionError("it needs a time of day, like 09:00") from None
    return moment(scope, datetime.combine(moment(scope, day, zone).date(), wall), zone)


def day(scope: Scope, value: object, zone: str | None = None) -> str:
    return moment(scope, value, zone).date().isoformat()


def in_zone(scope: Scope, value: object, zone: str) -> str:
    return moment(scope, value).astimezone(zone_named(scope, zone)).isoformat()


def add_days(scope: Scope, value: object, days: int) -> datetime | str:
    return _on_the_calendar(scope, value, relativedelta(days=days))


def add_months(scope: Scope, value: object, months: int) -> datetime | str:
    return _on_the_calendar(scope, value, relativedelta(months=months))


def add_minutes(scope: Scope, value: object, minutes: float) -> datetime:
    return moment(scope, moment(scope, value).astimezone(UTC) + timedelta(minutes=minutes))


def days_between(scope: Scope, first: object, second: object) -> int:
    """By the calendar, and negative if the second comes first."""
    return (moment(scope, second).date() - moment(scope, first).date()).days


def minutes_between(scope: Scope, first: object, second: object) -> int:
    return int((moment(scope, second).timestamp() - moment(scope, first).timestamp()) / 60)


def as_date(scope: Scope, value: object, style: str = "long", zone: str | None = None) -> str:
    return dates.format_date(moment(scope, value, zone).date(), style, scope.conventions)


def as_time(scope: Scope, value: object, style: str = "short", zone: str | None = None) -> str:
    is_clock = isinstance(value, str) and value[2:3] == ":"
    local = at(scope, scope.now, str(value), zone) if is_clock else moment(scope, value, zone)
    return _typeable(dates.format_time(local, style, local.tzinfo, scope.conventions))


def as_datetime(scope: Scope, value: object, style: str = "", zone: str | None = None) -> str:
    """By default with its weekday, and without its year if that is this one."""
    local, conventions = moment(scope, value, zone), scope.conventions
    if style:
        return _typeable(dates.format_datetime(local, style, local.tzinfo, conventions))
    skeleton = "MMMEd" if local.year == scope.now.year else "yMMMEd"
    which = dates.format_skeleton(skeleton, local, local.tzinfo, locale=conventions)
    return f"{which}, {as_time(scope, local, zone=zone)}"


def weekday(scope: Scope, value: object) -> str:
    return as_date(scope, value, "EEEE")


def timespan(scope: Scope, length: timedelta | float) -> str:
    """Of seconds, or of a difference between moments: "1 hour 30 minutes"."""
    left = abs(round(length.total_seconds() if isinstance(length, timedelta) else length))
    parts: list[str] = []
    for unit, seconds in (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, seconds)
        if count or (unit == "second" and not parts):
            parts.append(units.format_unit(count, f"duration-{unit}", locale=scope.conventions))
    return " ".join(parts[:2])


def relative(scope: Scope, value: object) -> str:
    """ "In 2 days", or "3 hours ago"."""
    ahead = moment(scope, value).timestamp() - scope.now.timestamp()
    return dates.format_timedelta(
        int(ahead), threshold=1, add_direction=True, locale=scope.conventions
    )


def is_open(scope: Scope, name: str, when: object = None) -> bool:
    return _hours(scope, name).is_open(moment(scope, when or scope.now))


def next_open(scope: Scope, name: str, when: object = None) -> datetime | None:
    opens = _hours(scope, name).next_open(moment(scope, when or scope.now))
    return opens and moment(scope, opens)


def _hours(scope: Scope, name: str) -> OpeningHours:
    if name not in scope.hours:
        known = ", ".join(scope.hours) or "none"
        raise ExpressionError(f"it names no entry of the flow's 'hours' ({known})", certain=True)
    return scope.hours[name]


def _on_the_calendar(scope: Scope, value: object, step: relativedelta) -> datetime | str:
    """A day gives a day. A moment keeps its time on the clock, even if the clocks change."""
    later = moment(scope, moment(scope, value) + step)
    is_a_day = isinstance(value, str) and len(value) == len(date.min.isoformat())
    return later.date().isoformat() if is_a_day else later


def _typeable(text: str) -> str:
    """Some locales put a narrow space before PM, which nobody could type or search for."""
    return text.replace("\u202f", " ")
