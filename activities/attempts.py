"""What every activity needs in order to be watched, stopped and run more than once."""

import asyncio
from typing import Any

from temporalio import activity
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from turnkeeper.infra.mongo.driver import OUTAGES
from turnkeeper.infra.retrying import retrying

# A stop request comes back in the answer to a heartbeat, so this is how long a stop can take.
HEARTBEAT_SECONDS = 0.4
# Each is a write for Temporal, so a busy worker spaces them out.
_SLOWEST_HEARTBEAT_SECONDS = 1.2
_HEARTBEATS_A_SECOND = 15
_ATTEMPTS_TO_FIND_A_TOOL = 8

_beating: set[asyncio.Task[None]] = set()

# For holding on to a model's answer, which failing the activity would throw away.
waiting_out_outages = retrying(*OUTAGES, pause=0.5)


def attempt_number() -> int:
    """The server's clock orders attempts across retries, activities and runs alike."""
    return int(activity.info().started_time.timestamp() * 1000)


def stop_was_requested() -> bool:
    """As opposed to a cancellation because the attempt timed out or its worker is leaving."""
    details = activity.cancellation_details()
    return details is not None and details.cancel_requested


def look_elsewhere() -> None:
    """During a deploy, another worker may have a tool that this one lacks."""
    if activity.info().attempt < _ATTEMPTS_TO_FIND_A_TOOL:
        raise NotHereError("This worker does not have the tool")


class NotHereError(Exception):
    pass


class Heartbeats(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Heartbeating(next)


class _Heartbeating(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        beating = asyncio.create_task(_beat())
        _beating.add(beating)
        try:
            return await super().execute_activity(input)
        finally:
            _beating.remove(beating)
            beating.cancel()


async def _beat() -> None:
    while True:
        spaced = min(len(_beating) / _HEARTBEATS_A_SECOND, _SLOWEST_HEARTBEAT_SECONDS)
        await asyncio.sleep(max(spaced, HEARTBEAT_SECONDS))
        activity.heartbeat()
