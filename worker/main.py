"""Wires workflows and activities to the task queue, and runs until told to stop."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from temporalio.service import RPCError
from temporalio.worker import Interceptor, UnsandboxedWorkflowRunner, Worker

from activities.approvals import Approvals
from activities.deliveries import ChannelTests
from activities.digests import Digests
from activities.enrichment import Enrichment
from activities.flow_effects import FlowEffects
from activities.flows import Flows
from activities.giving_up import GivingUp
from activities.indexing import IndexingJobs
from activities.lifecycle import Lifecycle
from activities.operator_tasks import OperatorActivities
from activities.people import People
from activities.registering import activities_of
from activities.replies import Replies
from activities.retention import Retention
from activities.retries import BoundedRetries
from activities.tool_calls import ToolCalls
from activities.tracing import Tracing
from turnkeeper.agents.toolbox import Toolbox
from turnkeeper.backend import Backend
from turnkeeper.infra.temporal.client import BUILD_ID, Temporal
from turnkeeper.messaging.outbound.sending import Sender
from turnkeeper.models.observing import observed_by
from turnkeeper.subscriptions.courier import Courier
from worker import channels, deliveries, housekeeping, index_keeper, schedules
from worker.admission import Admission
from worker.heartbeats import SHORTEST_PAUSE, Heartbeats
from worker.takeover import Takeover
from workflows.channel import ChannelWorkflow
from workflows.conversation import ConversationWorkflow
from workflows.delivery import DeliveryWorkflow
from workflows.enrichment import EnrichmentWorkflow
from workflows.indexing import IndexingWorkflow, SearchWorkflow
from workflows.operator_task import OperatorTaskWorkflow
from workflows.retention import ErasuresWorkflow, ErasureWorkflow, RetentionWorkflow
from workflows.scheduled import ScheduledWorkflow
from workflows.scheduled_flow import ScheduledFlowWorkflow

log = logging.getLogger(__name__)

WORKFLOWS = [
    ConversationWorkflow,
    OperatorTaskWorkflow,
    IndexingWorkflow,
    SearchWorkflow,
    ScheduledWorkflow,
    ScheduledFlowWorkflow,
    DeliveryWorkflow,
    ChannelWorkflow,
    EnrichmentWorkflow,
    RetentionWorkflow,
    ErasuresWorkflow,
    ErasureWorkflow,
]
# Nothing that workflows import has I/O, a clock or mutable state. The sandbox would take a
# third of the time of a replay, so only the tests of recorded histories use it.
RUNNER = UnsandboxedWorkflowRunner()


def build_worker(
    backend: Backend,
    interceptors: Sequence[Interceptor],
    admission: Admission,
    toolbox: Toolbox,
    webhook_secret: str | None,
    courier: Courier,
    drain_seconds: float,
) -> Worker:
    return Worker(
        backend.temporal.client,
        task_queue=backend.temporal.task_queue,
        build_id=BUILD_ID,
        workflows=WORKFLOWS,
        workflow_runner=RUNNER,
        activities=_activities(backend, toolbox, webhook_secret, courier),
        interceptors=[*interceptors, Tracing(backend.messages)],
        tuner=admission.tuner(),
        # How long a dead worker holds on to the workflows that it had cached. Any shorter, and a
        # busy one loses them too.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=3),
        max_heartbeat_throttle_interval=SHORTEST_PAUSE,
        graceful_shutdown_timeout=timedelta(seconds=drain_seconds),
    )


def _activities(
    backend: Backend, toolbox: Toolbox, webhook_secret: str | None, courier: Courier
) -> list[Callable[..., Any]]:
    stores, variables = backend.for_conversations, _variables(webhook_secret)
    sender = Sender(backend.for_messaging, variables)
    tool_calls, flow_effects = (
        ToolCalls(stores, toolbox),
        FlowEffects(stores, toolbox, webhook_secret),
    )
    return activities_of(
        Lifecycle(stores, backend.payloads, backend.eraser),
        Replies(stores, backend.for_understanding, toolbox),
        tool_calls,
        Approvals(stores),
        Flows(stores, backend.for_understanding),
        flow_effects,
        People(stores, backend.staff_summaries),
        GivingUp(stores),
        Digests(stores),
        OperatorActivities(
            stores, backend.for_projects, flow_effects, tool_calls, courier, sender, toolbox
        ),
        ChannelTests(backend.for_messaging, variables),
        IndexingJobs(backend.for_search),
        Enrichment(stores, backend.rows, backend.metrics),
        Retention(stores, backend.rows, backend.eraser),
    )


def _variables(webhook_secret: str | None) -> dict[str, str | None]:
    return {**os.environ, "TURNKEEPER_WEBHOOK_SECRET": webhook_secret}


async def run_worker(
    backend: Backend,
    toolbox: Toolbox,
    webhook_secret: str | None,
    stop: asyncio.Event,
    drain_seconds: float,
) -> None:
    with observed_by(backend.meter):
        await _run(backend, toolbox, webhook_secret, stop, drain_seconds)


async def _run(
    backend: Backend,
    toolbox: Toolbox,
    webhook_secret: str | None,
    stop: asyncio.Event,
    drain_seconds: float,
) -> None:
    await asyncio.gather(
        backend.budgets.refresh(),
        housekeeping.load_ahead(backend),
        housekeeping.report_sandbox(backend, toolbox),
        backend.histories.register_search_attributes(),
    )
    variables = _variables(webhook_secret)
    takeover = Takeover(backend.streams.roster, backend.temporal.client)
    heartbeats = Heartbeats(backend.streams.nudges, backend.streams.roster)
    common = [takeover, heartbeats, BoundedRetries(backend.effects, backend.mongodb_reachable)]
    admission = Admission()
    chores = [
        asyncio.create_task(admission.run()),
        asyncio.create_task(takeover.run()),
        asyncio.create_task(heartbeats.run()),
        asyncio.create_task(housekeeping.run(backend, toolbox)),
        asyncio.create_task(index_keeper.run(backend, common)),
        asyncio.create_task(toolbox.prepare()),
        asyncio.create_task(schedules.run(backend)),
        asyncio.create_task(deliveries.dispatch(backend)),
        asyncio.create_task(channels.run(backend, variables)),
    ]
    courier = Courier(backend.for_conversations, backend.outbox, variables)
    try:
        async with (
            deliveries.build_worker(backend, common, courier, variables, drain_seconds),
            build_worker(
                backend, common, admission, toolbox, webhook_secret, courier, drain_seconds
            ),
        ):
            chores.append(asyncio.create_task(_announce(backend.temporal)))
            await stop.wait()
    finally:
        for chore in chores:
            chore.cancel()
        await asyncio.gather(*chores, return_exceptions=True)
        await toolbox.close()


async def _announce(temporal: Temporal) -> None:
    """Until Temporal has seen a poll, requests that need a worker are refused."""
    with suppress(RPCError):
        while not await temporal.has_worker():  # noqa: ASYNC110 - Temporal has no event for it
            await asyncio.sleep(0.05)
    log.info("The worker is ready, on task queue %r.", temporal.task_queue)
