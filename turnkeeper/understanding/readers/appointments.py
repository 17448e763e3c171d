"""Choices that are moments, such as free times: "Thursday at 3" for "Thu 4 Mar, 15:00"."""

import re
from contextlib import suppress
from datetime import datetime

from turnkeeper.flows.options import Offered
from turnkeeper.flows.slots.choice import ListedChoice
from turnkeeper.understanding.readers.dates import any_dates
from turnkeeper.understanding.readers.times import times_among
from turnkeeper.understanding.reply import Found, Reply, places_of

_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


def find_appointments(reply: Reply, slot: ListedChoice) -> list[Found]:
    """Nothing, unless the choices are moments and the reply names a day or a time."""
    moments = {one.label: _moment_of(one, reply) for one in slot.offered}
    known = {
        label: f"{moment:%Y-%m-%d %H:%M}".split() for label, moment in moments.items() if moment
    }
    if not known or len(known) < len(moments):
        return []
    # "The second one" is a place in the list.
    days = [day for day in any_dates(reply) if not reply.is_a(day.end, "one", "option")]
    times = times_among(reply, {time for _, time in known.values()})
    if not (said := sorted([*days, *times], key=lambda one: one.start)):
        return []
    fitting = [label for label in known if all(one.value in known[label] for one in said)]
    # One place in the reply, so that a "not" before the day also denies the time.
    whole = range(said[0].start, said[-1].end)
    between = set(whole) - places_of(said)
    is_sure = all(one.sure for one in said)
    is_sure &= all(reply.is_sign(i) or reply.is_a(i, "at", "link", "determiner") for i in between)
    # "The second" alone may be a day, or a place in the list.
    is_sure &= bool(times) or not reply.number(whole.stop - 1)
    return [Found(fitting[0] if len(fitting) == 1 else None, whole.start, whole.stop, is_sure)]


def _moment_of(option: Offered, reply: Reply) -> datetime | None:
    """The one that its label shows, on the visitor's own clock."""
    fields = option.item.values() if isinstance(option.item, dict) else [option.item]
    shown = re.search(r"(\d\d?)[:.h](\d\d)", option.label)
    zone = reply.situation.now.tzinfo
    for text in fields if shown else ():
        with suppress(ValueError, OverflowError):
            if shown and isinstance(text, str) and _ISO_MOMENT.match(text):
                moment = datetime.fromisoformat(text)
                local = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
                if (local.hour % 12, local.minute) == (int(shown[1]) % 12, int(shown[2])):
                    return local
    return None
