"""The query parameters that every analytics route shares."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, create_model
from quart import Blueprint, request
from redis.exceptions import RedisError

from api.http.bodies import query_number
from api.http.context import current_backend, require_role
from turnkeeper.analytics import recording
from turnkeeper.analytics.engines.session_store import SessionStore
from turnkeeper.analytics.figures import Selection
from turnkeeper.analytics.rows import Achieved, Intent, Sentiment
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.conversations.state import Device, Outcome
from turnkeeper.search.sites import tag

PREFIX = "/api/system/chat-analytics"

_LABELLED = {
    "outcome": (*get_args(Outcome), "IN_PROGRESS"),
    "intentLabel": get_args(Intent),
    "goalAchieved": get_args(Achieved),
    "sentiment": get_args(Sentiment),
    "deviceType": get_args(Device),
}
_COLUMNS = (
    "agentId",
    "teamId",
    "personaId",
    "llmInstanceId",
    "userId",
    "locale",
    "timezone",
    *_LABELLED,
)
DIMENSIONS = (*_COLUMNS, "experimentKey", "variantLabel")
_USUAL_WINDOW = timedelta(days=7)
_ZONES = frozenset(available_timezones())


_OPTIONS = ("from", "to", "tz", "droppedAt", "flowVersion")


def filters(*own: str) -> type[BaseModel]:
    """The parameters, for the OpenAPI document."""
    fields: dict[str, Any] = dict.fromkeys((*_OPTIONS, *DIMENSIONS, *own), (str, ""))
    return create_model("Filters", **fields)


def analytics_blueprint(name: str) -> Blueprint:
    return Blueprint(name, __name__, url_prefix=PREFIX)


async def fresh_store() -> SessionStore:
    """What the workers have yet to record is recorded now, if that is little."""
    with suppress(RedisError):
        backend = current_backend()
        await recording.catch_up(backend.for_conversations, backend.rows, most_batches=1)
    return await current_backend().rows.current()


def one_of(name: str, options: Collection[str], default: str = "") -> str:
    given = request.args.get(name) or default
    found = next((option for option in options if option.lower() == given.lower()), None)
    if found is None:
        raise RefusedError(Code.INVALID_REQUEST, f"{name}: must be one of {', '.join(options)}.")
    return found


def zone() -> ZoneInfo:
    if (name := request.args.get("tz") or "UTC") not in _ZONES:
        raise RefusedError(
            Code.INVALID_REQUEST, "tz: must be an IANA time zone, like Asia/Kolkata."
        )
    return ZoneInfo(name)


def selection(*own: str, window: timedelta | None = _USUAL_WINDOW) -> Selection:
    """A parameter that is neither a filter nor the route's `own` is refused, not ignored."""
    given = {name: value for name, value in request.args.items() if value}
    tags = {name: value for name, value in given.items() if name.startswith("metadata.")}
    if unknown := given.keys() - {*DIMENSIONS, *tags, *_OPTIONS, *own}:
        raise RefusedError(
            Code.INVALID_REQUEST, f"{min(unknown)[:80]}: is not a parameter of this route."
        )
    if tags or "userid" in (word.lower() for pair in given.items() for word in pair):
        require_role("viewer", "select by user or by metadata")
    end = _moment("to") if "to" in given else None
    start = _moment("from") if "from" in given else window and (end or datetime.now(UTC)) - window
    if start and end and end < start:
        raise RefusedError(Code.INVALID_REQUEST, "to: is before from.")
    flow, _, node = given.get("droppedAt", "").partition("/")
    return Selection(
        start=start or None,
        end=end,
        equal={
            c: one_of(c, _LABELLED[c]) if c in _LABELLED else given[c]
            for c in _COLUMNS
            if c in given
        },
        tags=tuple(tag(name.removeprefix("metadata."), value) for name, value in tags.items()),
        experiment=given.get("experimentKey"),
        variant=given.get("variantLabel"),
        dropped_at=(flow, node) if flow else None,
        dropped_in=query_number("flowVersion", default=0) if "flowVersion" in given else None,
    )


def _moment(name: str) -> datetime:
    # In a query, the plus of an offset that was not escaped arrives as a space.
    text = re.sub(r"(T\S+) ", r"\1+", request.args[name][:64])
    try:
        if text.isdigit() and len(text) > 10:
            moment = datetime.fromtimestamp(int(text) / 1000, UTC)
        else:
            moment = datetime.fromisoformat(text)
        # A day given as `to` is included whole.
        moment += (timedelta(days=1) - timedelta(milliseconds=1)) * (
            name == "to" and len(text) <= 10
        )
        if 1971 <= moment.year < 3000:
            return moment.replace(tzinfo=moment.tzinfo or zone())
    except (ValueError, OverflowError, OSError):
        pass
    detail = f"{name}: must be an ISO date or time, or milliseconds since 1970."
    raise RefusedError(Code.INVALID_REQUEST, detail)
