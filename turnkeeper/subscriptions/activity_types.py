"""What the workflow that delivers events and its activity say to each other."""

from turnkeeper.base.activity_refs import ActivityRef
from turnkeeper.base.records import Record

DELIVERY_WORKFLOW = "delivery"


class Lane(Record):
    """One conversation's events for one subscription. They are sent one at a time, in order."""

    conversation: str
    subscription: str


class Pause(Record):
    seconds: float | None = 0
    """Until the next attempt. None if there is nothing left to send."""


SEND_NEXT_EVENT = ActivityRef("send_next_event", Lane, Pause)


def delivery_queue(task_queue: str) -> str:
    """One of their own, so that slow receivers take no place from a turn."""
    return f"{task_queue}-deliveries"
