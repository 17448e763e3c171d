"""The schedules of enrichment and retention, and how long the namespace keeps histories."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeVar

from google.protobuf.duration_pb2 import Duration
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice import v1 as service
from temporalio.client import (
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

from turnkeeper.infra.mongo.driver import Database
from turnkeeper.infra.temporal.client import TASK_TIMEOUT, Temporal
from turnkeeper.operations.activity_types import SCHEDULED_WORKFLOW, Cycle, cycle_workflow_id

Result = TypeVar("Result")


class Schedules:
    def __init__(self, temporal: Temporal, database: Database) -> None:
        self._client = temporal.client
        self._queue = temporal.task_queue
        self._meta = database.meta

    async def paused(self) -> list[str]:
        return list((await self._meta.find_one({"_id": "paused"}) or {}).get("schedules", ()))

    async def set_paused(self, id: str, *, paused: bool) -> None:
        change = {"$addToSet" if paused else "$pull": {"schedules": id}}
        await self._meta.update_one({"_id": "paused"}, change, upsert=True)

    async def schedule(self, workflow: str, cron: str, *, paused: bool) -> None:
        id = f"{self._queue}-{workflow}"
        wanted = Schedule(
            ScheduleActionStartWorkflow(
                SCHEDULED_WORKFLOW,
                args=[workflow, cycle_workflow_id(self._queue, workflow)],
                id=f"{id}-scheduled",
                task_queue=self._queue,
                task_timeout=TASK_TIMEOUT,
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

    async def run_cycle(self, workflow: str, cycle: Cycle, result_type: type[Result]) -> Result:
        """After any that is running, which may have begun too early to see everything."""
        id = cycle_workflow_id(self._queue, workflow)
        while True:
            try:
                result: Result = await self._client.execute_workflow(
                    workflow,
                    cycle,
                    id=id,
                    task_queue=self._queue,
                    task_timeout=TASK_TIMEOUT,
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
            Cycle(),
            id=cycle_workflow_id(self._queue, workflow),
            task_queue=self._queue,
            task_timeout=TASK_TIMEOUT,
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
        id, cycles = cycle_workflow_id(self._queue, workflow), []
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
