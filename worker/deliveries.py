"""Subscriptions and channels have a task queue apart, so that no turn waits for a receiver."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from temporalio.worker import Interceptor, PollerBehaviorSimpleMaximum, Worker

from activities.deliveries import ChannelLanes, Deliveries
from activities.registering import activities_of
from turnkeeper.backend import Backend
from turnkeeper.infra.temporal.client import BUILD_ID
from turnkeeper.messaging.stores import Variables
from turnkeeper.subscriptions.activity_types import delivery_queue
from turnkeeper.subscriptions.courier import MOST_AT_ONCE_FOR_ONE, Courier
from turnkeeper.subscriptions.dispatching import Dispatcher
from worker.heartbeats import SHORTEST_PAUSE
from worker.repeating import repeat

_PERIOD_SECONDS = 0.5
_SLOW_PERIOD_SECONDS = 3


def build_worker(
    backend: Backend,
    interceptors: Sequence[Interceptor],
    courier: Courier,
    variables: Variables,
    drain_seconds: float,
) -> Worker:
    lanes = ChannelLanes(backend.for_messaging, variables)
    return Worker(
        backend.temporal.client,
        task_queue=delivery_queue(backend.temporal.task_queue),
        build_id=BUILD_ID,
        activities=activities_of(Deliveries(courier), lanes),
        interceptors=interceptors,
        max_concurrent_activities=10 * MOST_AT_ONCE_FOR_ONE,
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(2),
        max_heartbeat_throttle_interval=SHORTEST_PAUSE,
        graceful_shutdown_timeout=timedelta(seconds=drain_seconds),
    )


async def dispatch(backend: Backend) -> None:
    dispatcher = Dispatcher(backend.outbox, backend.temporal)

    async def look_for_news() -> None:
        if backend.definitions.last_read.subscriptions:
            await dispatcher.wake_marked_lanes()

    async def look_for_leftovers() -> None:
        # A mark can outlive its subscription.
        if not backend.definitions.last_read.subscriptions:
            await dispatcher.wake_marked_lanes()
        await dispatcher.wake_overdue_lanes()

    await asyncio.gather(
        repeat("The search for events to send", _PERIOD_SECONDS, look_for_news),
        repeat("The search for overdue events", _SLOW_PERIOD_SECONDS, look_for_leftovers),
    )
