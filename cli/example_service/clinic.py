"""A clinic in Lisbon, with two appointments on each of the next few weekdays."""

from datetime import datetime, time, timedelta
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from quart import Blueprint, abort, request

Json = dict[str, Any]

_ZONE = ZoneInfo("Europe/Lisbon")
_HOURS = (10, 15)
_DAYS_AHEAD = range(2, 7)
_SATURDAY = 5


def _all_times() -> dict[str, Json]:
    days = (datetime.now(_ZONE).date() + timedelta(days=ahead) for ahead in _DAYS_AHEAD)
    weekdays = (day for day in days if day.weekday() < _SATURDAY)
    starts = (datetime.combine(day, time(hour), _ZONE) for day in weekdays for hour in _HOURS)
    return {f"{s:%m%d%H}": {"id": f"{s:%m%d%H}", "start": s.isoformat()} for s in starts}


def blueprint() -> Blueprint:
    routes, numbers = Blueprint("clinic", __name__), count(1)
    bookings: dict[int, Json] = {}

    def free_times() -> dict[str, Json]:
        taken = {booking["time"] for booking in bookings.values()}
        return {id: one for id, one in _all_times().items() if id not in taken}

    async def wanted_time() -> Json:
        body = await request.get_json()
        if not isinstance(body, dict) or str(body.get("time")) not in free_times():
            abort(409, "That time is not free.")
        return body | {"start": free_times()[str(body["time"])]["start"]}

    @routes.get("/times")
    async def times() -> list[Json]:
        return list(free_times().values())

    @routes.get("/bookings")
    async def listed() -> list[Json]:
        return list(bookings.values())

    @routes.post("/bookings")
    async def book() -> tuple[Json, int]:
        wanted, id = await wanted_time(), next(numbers)
        bookings[id] = wanted | {"id": id}
        return _without_patient(bookings[id]), 201

    @routes.put("/bookings/<int:id>")
    async def move(id: int) -> Json:
        booking = bookings.get(id) or abort(404, "There is no such booking.")
        if await request.get_json() != {"time": booking["time"]}:
            booking |= await wanted_time() | {"id": id}
        return _without_patient(booking)

    @routes.delete("/bookings/<int:id>")
    async def cancel(id: int) -> tuple[str, int]:
        return ("", 204) if bookings.pop(id, None) else abort(404, "There is no such booking.")

    return routes


def _without_patient(booking: Json) -> Json:
    return {key: booking[key] for key in ("id", "time", "start")}
