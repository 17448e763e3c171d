"""A step's transition is stored, and then something fails before what follows from it is."""

import asyncio

import pytest
from pymongo.errors import AutoReconnect
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import ResetReapplyType
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.client import WorkflowExecutionStatus

from tests.support.deployment import Deployment
from tests.support.in_process import working
from tests.support.waiting import eventually
from turnkeeper.base.workflow_ids import conversation_workflow_id
from turnkeeper.conversations.broken_runs import is_at_work
from turnkeeper.conversations.storage.scheduled_flows import ScheduledFlowStore
from turnkeeper.conversations.storage.submissions import SubmissionStore
from turnkeeper.conversations.storage.waits import WaitStore

ASKING = """
name: Asking
slots: {n: {type: integer}}
start: n
nodes:
  n: {type: question, slot: n, ask: "How many?", next: NEXT}
  done: {type: end, say: "Thanks."}
"""
ENDS = ASKING.replace("NEXT", "done")
HANDS_OFF = ASKING.replace("NEXT", "person") + "  person: {type: handoff, next: done}\n"
SCHEDULES = ASKING.replace("NEXT", "later") + (
    "  later: {type: schedule, flow: ends, after: 1h, next: done}\n"
)
TIMES_OUT = ASKING.replace("NEXT", "review") + (
    "  review: {type: approval, request: Go, timeout: 2s, approved: n, rejected: n,\n"
    "           on_timeout: done}\n"
)


@pytest.fixture(scope="module")
def site(services, provider):
    """It has no worker of its own."""
    with Deployment(services, provider) as deployment:
        deployment.agent = deployment.start(workers=0).add_agent(
            flows={
                "ends": ENDS,
                "hands-off": HANDS_OFF,
                "schedules": SCHEDULES,
                "times-out": TIMES_OUT,
            }
        )
        yield deployment


def fail_while(monkeypatch, store, is_down):
    """Returns the list of writes that have failed."""
    add, failed = store.add, []

    async def failing(self, record):
        if is_down(failed):
            failed.append(record)
            raise AutoReconnect("The connection was reset")
        await add(self, record)

    monkeypatch.setattr(store, "add", failing)
    return failed


def test_an_outage_in_a_typed_step_loses_neither_its_submission_nor_its_run(site, monkeypatch):
    failed = fail_while(monkeypatch, SubmissionStore, lambda failed: not failed)

    async def scene(backend):
        async with working(backend):
            chat = await asyncio.to_thread(site.chat, site.agent, flow="ends")
            await asyncio.to_thread(chat.say, "12")
            await asyncio.to_thread(
                eventually, lambda: site.database.submissions.find_one({"conversation": chat.id})
            )
            return chat, (await backend.histories.describe(chat.id)).status

    chat, status = site.with_backend(scene)
    assert [submission.slots for submission in failed] == [{"n": 12}]
    assert (len(site.histories(chat)), status) == (1, WorkflowExecutionStatus.RUNNING)


@pytest.mark.parametrize(
    ("flow", "store", "collection"),
    [
        ("ends", SubmissionStore, "submissions"),
        ("hands-off", WaitStore, "waits"),
        ("schedules", ScheduledFlowStore, "scheduled_flows"),
    ],
)
def test_a_new_run_writes_what_the_last_one_left_undone(site, monkeypatch, flow, store, collection):
    outage = [True]
    failed = fail_while(monkeypatch, store, lambda _: outage)

    async def scene(backend):
        async with working(backend):
            chat = await asyncio.to_thread(site.chat, site.agent, flow=flow)
            await asyncio.to_thread(chat.send, "12")
            await asyncio.to_thread(eventually, lambda: failed)
            workflow = conversation_workflow_id(chat.id)
            await backend.temporal.client.get_workflow_handle(workflow).terminate()
        outage.clear()
        records, theirs = site.database[collection], {"conversation": chat.id}
        assert not records.find_one(theirs)
        async with working(backend):
            await backend.for_conversations.workflows.wake(chat.id, 0)
            await asyncio.to_thread(eventually, lambda: records.find_one(theirs))
        return records.count_documents(theirs)

    assert site.with_backend(scene) == 1


@pytest.mark.slow
def test_a_timer_fires_although_temporal_has_lost_the_typed_step_that_set_it(site):
    def is_at_rest(chat):
        return not site.with_backend(lambda backend: is_at_work(backend.histories, chat.id))

    async def scene(backend):
        client = backend.temporal.client
        async with working(backend):
            chat = await asyncio.to_thread(site.chat, site.agent, flow="times-out")
            workflow = client.get_workflow_handle(conversation_workflow_id(chat.id))
            await asyncio.to_thread(eventually, lambda: is_at_rest(chat))
            last_task = max(
                event.event_id
                for event in (await workflow.fetch_history()).events
                if event.HasField("workflow_task_completed_event_attributes")
            )
            await asyncio.to_thread(chat.say, "12")
        # The run goes on as if that message, and the task that stored its step, had never been.
        await client.workflow_service.reset_workflow_execution(
            ResetWorkflowExecutionRequest(
                namespace=client.namespace,
                workflow_execution=WorkflowExecution(workflow_id=workflow.id),
                workflow_task_finish_event_id=last_task,
                reset_reapply_type=ResetReapplyType.RESET_REAPPLY_TYPE_NONE,
                request_id=chat.id,
            )
        )
        async with working(backend):
            await asyncio.to_thread(eventually, lambda: "Thanks." in chat.answers())
        return chat.answers()

    assert site.with_backend(scene).count("Thanks.") == 1
