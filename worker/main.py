"""Wires workflows and activities to the task queue, and runs until told to stop."""

import asyncio
import logging
from datetime import timedelta

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.approvals import Approvals
from activities.attempts import HEARTBEAT_SECONDS, Heartbeats
from activities.digests import Digests
from activities.errands import Errands
from activities.flow_calls import FlowCalls
from activities.flows import Flows
from activities.giving_up import GivingUp
from activities.indexing import Indexing
from activities.lifecycle import Lifecycle
from activities.people import People
from activities.replies import Replies
from activities.retries import BoundedRetries
from activities.tool_calls import ToolCalls
from activities.tracing import Tracing
from activities.upkeep import Upkeep
from turnkeeper.services.backend import Backend
from turnkeeper.services.toolbox import Toolbox
from worker import admission, housekeeping, index_keeper, schedules
from workflows import upkeep
from workflows.conversation import ConversationWorkflow
from workflows.errand import ErrandWorkflow
from workflows.indexing import IndexingWorkflow, SearchWorkflow

log = logging.getLogger(__name__)

WORKFLOWS = [
    ConversationWorkflow,
    ErrandWorkflow,
    IndexingWorkflow,
    SearchWorkflow,
    upkeep.ScheduledWorkflow,
    upkeep.EnrichmentWorkflow,
    upkeep.RetentionWorkflow,
    upkeep.ErasureWorkflow,
]
# Workflows import only core, which has no I/O, clock or mutable state. The sandbox would take a
# third of the time of a replay, so only the tests of recorded histories use it.
RUNNER = UnsandboxedWorkflowRunner()


def build_worker(
    backend: Backend, toolbox: Toolbox, webhook_secret: str | None, drain_seconds: float
) -> Worker:
    lifecycle, flows, digests = Lifecycle(backend), Flows(backend), Digests(backend)
    indexing, chores = Indexing(backend, toolbox.index), Upkeep(backend)
    tool_calls, flow_calls = (
        ToolCalls(backend, toolbox),
        FlowCalls(backend, toolbox, webhook_secret),
    )
    errands, giving_up = Errands(backend, flow_calls, tool_calls), GivingUp(backend)
    return Worker(
        backend.workflows.client,
        task_queue=backend.workflows.task_queue,
        workflows=WORKFLOWS,
        workflow_runner=RUNNER,
        activities=[
            lifecycle.load,
            lifecycle.close,
            Replies(backend, toolbox).reply,
            tool_calls.run,
            Approvals(backend).settle,
            flows.load,
            flows.read_typed_answer,
            flows.read_answer,
            flows.commit_step,
            flow_calls.make_call,
            People(backend).attend,
            errands.try_model,
            errands.draft_flow,
            errands.repeat_call,
            giving_up.give_up,
            giving_up.fail_turn,
            digests.write_title,
            digests.summarise,
            indexing.read_inputs,
            indexing.finish_job,
            indexing.fail_job,
            chores.find_unclassified,
            chores.classify,
            chores.report_enrichment,
            chores.expire,
            chores.sweep,
        ],
        interceptors=[Heartbeats(), BoundedRetries(backend), Tracing(backend)],
        tuner=admission.tuner(),
        # How long a dead worker holds on to the workflows that it had cached. Any shorter, and a
        # busy one loses them too.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=3),
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
        graceful_shutdown_timeout=timedelta(seconds=drain_seconds),
    )


async def run_worker(
    backend: Backend,
    toolbox: Toolbox,
    webhook_secret: str | None,
    stop: asyncio.Event,
    drain_seconds: float,
) -> None:
    await asyncio.gather(
        housekeeping.load_ahead(backend),
        housekeeping.report_sandbox(backend, toolbox),
        backend.histories.register_search_attributes(),
    )
    chores = [
        asyncio.create_task(housekeeping.run(backend, toolbox)),
        asyncio.create_task(index_keeper.run(backend, toolbox.index)),
        asyncio.create_task(toolbox.prepare()),
        asyncio.create_task(schedules.run(backend)),
    ]
    try:
        async with build_worker(backend, toolbox, webhook_secret, drain_seconds):
            log.info("The worker is ready, on task queue %r.", backend.workflows.task_queue)
            await stop.wait()
    finally:
        for chore in chores:
            chore.cancel()
        await asyncio.gather(*chores, return_exceptions=True)
        toolbox.index.close()
        await toolbox.close()
