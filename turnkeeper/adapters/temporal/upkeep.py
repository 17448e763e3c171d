"""Schedules, the namespace's retention, and deleting a conversation's runs."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeVar

from google.protobuf.duration_pb2 import Duration
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice import v1 as service
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    SchedulePolicy,
    ScheduleSpec,
    ScheduleState,
    ScheduleUpdate,
    WorkflowFailureError,
)
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from turnkeeper.core import calls

Result = TypeVar("Result")

_TASK_TIMEOUT = timedelta(seconds=4)


class Upkeep:
    def __init__(self, client: Client, task_queue: str) -> None:
        self._client = client
        self._queue = task_queue

    async def schedule(self, workflow: str, cron: str, *, paused: bool) -> None:
        id = f"{self._queue}-{workflow}"
        wanted = Schedule(
            ScheduleActionStartWorkflow(
                calls.SCHEDULED_WORKFLOW,
                args=[workflow, calls.cycle_workflow_id(self._queue, workflow)],
                id=f"{id}-scheduled",
                task_queue=self._queue,
                task_timeout=_TASK_TIMEOUT,
            ),
            ScheduleSpec(cron_expressions=[cron]),
            # One run after an outage does the work of all that were missed.
            SchedulePolicy(catchup_window=timedelta(hours=23)),
            ScheduleState(paused=paused),
        )
        try:
            await self._client.create_schedule(id, wanted)
        except ScheduleAlreadyRunningError:
            await self._client.get_schedule_handle(id).update(lambda _: ScheduleUpdate(wanted))

    async def has_schedule(self, workflow: str) -> bool:
        try:
            await self._client.get_schedule_handle(f"{self._queue}-{workflow}").describe()
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return False
        return True

    async def run_cycle(
        self, workflow: str, cycle: calls.Cycle, result_type: type[Result]
    ) -> Result:
        """After any that is running, which may have begun too early to see everything."""
        id = calls.cycle_workflow_id(self._queue, workflow)
        while True:
            try:
                result: Result = await self._client.execute_workflow(
                    workflow,
                    cycle,
                    id=id,
                    task_queue=self._queue,
                    task_timeout=_TASK_TIMEOUT,
                    result_type=result_type,
                )
            except WorkflowAlreadyStartedError:
                with suppress(WorkflowFailureError):
                    await self._client.get_workflow_handle(id).result()
            else:
                return result

    async def begin_cycle(self, workflow: str) -> None:
        await self._client.start_workflow(
            workflow,
            calls.Cycle(),
            id=calls.cycle_workflow_id(self._queue, workflow),
            task_queue=self._queue,
            task_timeout=_TASK_TIMEOUT,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )

    async def next_run(self, workflow: str) -> datetime | None:
        """None if it is paused, or no worker has made the schedule yet."""
        with suppress(RPCError):
            described = await self._client.get_schedule_handle(
                f"{self._queue}-{workflow}"
            ).describe()
            if not described.schedule.state.paused:
                return next(iter(described.info.next_action_times), None)
        return None

    async def last_cycles(
        self, workflow: str, result_type: type[Result], limit: int
    ) -> list[tuple[datetime, str, Result | None]]:
        id, cycles = calls.cycle_workflow_id(self._queue, workflow), []
        query = f"WorkflowId = '{id}' AND ExecutionStatus != 'ContinuedAsNew'"
        async for run in self._client.list_workflows(query, limit=limit):
            status = run.status.name.title() if run.status else ""
            handle = self._client.get_workflow_handle(
                id, run_id=run.run_id, result_type=result_type
            )
            cycles.append(
                (run.start_time, status, await handle.result() if status == "Completed" else None)
            )
        return cycles

    async def start_erasure(self, erasure: calls.Erasure) -> None:
        await self._client.start_workflow(
            calls.ERASURE_WORKFLOW,
            erasure,
            id=f"erasure-{erasure.conversation}-{erasure.depth}",
            task_queue=self._queue,
            task_timeout=_TASK_TIMEOUT,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            rpc_timeout=timedelta(seconds=5),
        )

    async def delete_runs(self, conversation: str) -> bool:
        """Whether there were any. Deleting takes effect later, and ends a run that is open."""
        id = calls.conversation_workflow_id(conversation)
        others = (
            f"WorkflowId STARTS_WITH '{kind}-{conversation}-'" for kind in ("search", "errand")
        )
        query = " OR ".join([f"WorkflowId = '{id}'", *others])
        runs = {(run.id, run.run_id) async for run in self._client.list_workflows(query)}
        found = False
        # The list lags, so the latest run is also asked for by name.
        for workflow_id, run_id in (*runs, (id, "")):
            execution = WorkflowExecution(workflow_id=workflow_id, run_id=run_id)
            request = service.DeleteWorkflowExecutionRequest(
                namespace=self._client.namespace, workflow_execution=execution
            )
            try:
                await self._client.workflow_service.delete_workflow_execution(request)
                found = True
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
        return found

    async def keep_histories(self, days: int, *, may_shorten: bool) -> None:
        api, namespace = self._client.workflow_service, self._client.namespace
        described = await api.describe_namespace(
            service.DescribeNamespaceRequest(namespace=namespace)
        )
        now, wanted = described.config.workflow_execution_retention_ttl.seconds, days * 86_400
        if now < wanted or (may_shorten and now > wanted):
            config = NamespaceConfig(workflow_execution_retention_ttl=Duration(seconds=wanted))
            await api.update_namespace(
                service.UpdateNamespaceRequest(namespace=namespace, config=config)
            )
