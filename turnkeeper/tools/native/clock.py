"""Date and time."""

from datetime import datetime
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from turnkeeper.base.errors import ToolError
from turnkeeper.tools.interface import ToolContext, tool


@tool(safe_to_repeat=True)
def get_current_time(context: ToolContext, timezone: str = "") -> dict[str, str]:
    """The current date and time in an IANA time zone, like Asia/Tokyo; by default, the user's."""
    wanted, zones = (timezone or context.timezone).strip().replace(" ", "_").lower(), _zones()
    if wanted not in zones:
        close = "".join(
            f" Did you mean {zones[z]}?" for z in get_close_matches(wanted[:80], zones, 1)
        )
        raise ToolError(f"{timezone[:80]!r} is not an IANA time zone.{close}")
    now = datetime.now(ZoneInfo(zones[wanted]))
    return {
        "timezone": zones[wanted],
        "now": now.isoformat(timespec="seconds"),
        "weekday": f"{now:%A}",
    }


@cache
def _zones() -> dict[str, str]:
    """By full name and by city. Not Etc/GMT+3 by its last part, whose sign is the reverse."""
    names = sorted(available_timezones())
    cities = {
        name.rpartition("/")[2].lower(): name for name in names if not name.startswith("Etc/")
    }
    return cities | {name.lower(): name for name in names}
