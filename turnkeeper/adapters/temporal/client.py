"""Calls into conversation workflows. Each one starts the workflow if it is not running."""

import asyncio
import time
import uuid
from datetime import timedelta
from typing import Self, TypeVar

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, DescribeTaskQueueRequest
from temporalio.client import (
    Client,
    WithStartWorkflowOperation,
    WorkflowFailureError,
    WorkflowUpdateFailedError,
    WorkflowUpdateRPCTimeoutOrCancelledError,
    WorkflowUpdateStage,
)
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError, RPCStatusCode

from turnkeeper.adapters.environment import Connections
from turnkeeper.adapters.mongo.payloads import PayloadStore
from turnkeeper.adapters.temporal.codec import data_converter
from turnkeeper.core import calls
from turnkeeper.core.errors import Code, RefusedError, UnreachableError
from turnkeeper.core.flows.inputs import FlowInput
from turnkeeper.core.people import PersonInput

Result = TypeVar("Result")

_RPC_TIMEOUT = timedelta(seconds=5)
# How long a conversation stalls if its worker dies in the middle of a workflow task.
_TASK_TIMEOUT = timedelta(seconds=4)
_SECONDS_TO_FIND_A_WORKER = 10
_SEARCH_TIMEOUT = timedelta(seconds=30)
_ERRAND_TIMEOUT = timedelta(minutes=21)


class Workflows:
    def __init__(self, client: Client, task_queue: str) -> None:
        self.client = client
        self.task_queue = task_queue

    @classmethod
    async def connect(cls, connections: Connections, payloads: PayloadStore) -> Self:
        api_key = connections.temporal_api_key
        address, namespace = connections.temporal_address, connections.temporal_namespace
        try:
            client = await Client.connect(
                address,
                namespace=namespace,
                api_key=api_key.get_secret_value() if api_key else None,
                tls=connections.temporal_tls,
                data_converter=data_converter(connections.payload_key.get_secret_value(), payloads),
            )
        except (RuntimeError, ValueError) as error:
            raise UnreachableError(
                f"Temporal does not answer at {address}: start it, or correct "
                "TURNKEEPER_TEMPORAL_ADDRESS."
            ) from error
        workflows = cls(client, connections.task_queue)
        if not await workflows.reachable():
            raise UnreachableError(
                f"Temporal at {address} does not offer the namespace {namespace!r}: create it, or "
                "correct TURNKEEPER_TEMPORAL_NAMESPACE."
            )
        return workflows

    async def reachable(self) -> bool:
        request = DescribeNamespaceRequest(namespace=self.client.namespace)
        try:
            await self.client.workflow_service.describe_namespace(request, timeout=_RPC_TIMEOUT)
        except RPCError:
            return False
        return True

    async def has_worker(self) -> bool:
        request = DescribeTaskQueueRequest(
            namespace=self.client.namespace, task_queue=TaskQueue(name=self.task_queue)
        )
        described = await self.client.workflow_service.describe_task_queue(request)
        # A poll is renewed every minute, and a poller is listed for five.
        return any(
            time.time() - poller.last_access_time.seconds < 70 for poller in described.pollers
        )

    async def wake(self, conversation: str, last_turn: int) -> None:
        await self._signal(conversation, calls.WAKE_SIGNAL, last_turn)

    async def stop(self, conversation: str, turn: int) -> None:
        await self._signal(conversation, calls.STOP_SIGNAL, turn)

    async def close(self, conversation: str, after_turn: int) -> None:
        await self._signal(conversation, calls.CLOSE_SIGNAL, after_turn)

    async def compact(self, conversation: str) -> calls.SummaryResult:
        return await self._update(conversation, calls.COMPACT_UPDATE, [], calls.SummaryResult)

    async def act(self, conversation: str, event: FlowInput) -> bool:
        """Give the flow an input from outside. False if it has come too late to apply."""
        return await self._update(conversation, calls.ACT_UPDATE, [calls.Input(input=event)], bool)

    async def attend(self, conversation: str, event: PersonInput) -> bool:
        request = calls.Attendance(input=event)
        return await self._update(conversation, calls.ATTEND_UPDATE, [request], bool)

    async def errand(
        self, activity: str, argument: object, result_type: type[Result], name: str = ""
    ) -> Result:
        """Two with one `name` at the same time are one errand."""
        if not await self.has_worker():
            raise RefusedError(Code.NO_WORKER, "This needs a running worker.")
        try:
            result: Result = await self.client.execute_workflow(
                calls.ERRAND_WORKFLOW,
                args=[activity, argument],
                id=f"errand-{name or uuid.uuid4().hex}",
                task_queue=self.task_queue,
                task_timeout=_TASK_TIMEOUT,
                execution_timeout=_ERRAND_TIMEOUT,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                result_type=result_type,
            )
        except WorkflowFailureError as error:
            detail = "The worker did not finish, and may have done part of it. See its log."
            raise RefusedError(Code.NO_WORKER, detail) from error
        return result

    async def wake_indexing(self, site: str) -> None:
        id = f"indexing-{self.task_queue}-{site}"
        await self._start(calls.INDEXING_WORKFLOW, site, id, calls.WAKE_SIGNAL, [])

    async def search(self, request: calls.SearchRequest, conversation: str) -> calls.SearchResult:
        try:
            result: calls.SearchResult = await self.client.execute_workflow(
                calls.SEARCH_WORKFLOW,
                request,
                id=f"search-{conversation}-{uuid.uuid4().hex}",
                task_queue=self.task_queue,
                task_timeout=_TASK_TIMEOUT,
                execution_timeout=_SEARCH_TIMEOUT,
                result_type=calls.SearchResult,
                rpc_timeout=_RPC_TIMEOUT,
            )
        except WorkflowFailureError as error:
            raise RefusedError(Code.NO_WORKER, "No worker that has the index answered.") from error
        except RPCError as error:
            raise _unavailable() from error
        return result

    async def _update(
        self, conversation: str, name: str, arguments: list[object], result_type: type[Result]
    ) -> Result:
        start: WithStartWorkflowOperation[None, None] = WithStartWorkflowOperation(
            calls.CONVERSATION_WORKFLOW,
            calls.Start(conversation=conversation),
            id=calls.conversation_workflow_id(conversation),
            task_queue=self.task_queue,
            task_timeout=_TASK_TIMEOUT,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )
        try:
            async with asyncio.timeout(_SECONDS_TO_FIND_A_WORKER):
                update = await self.client.start_update_with_start_workflow(
                    name,
                    args=arguments,
                    start_workflow_operation=start,
                    wait_for_stage=WorkflowUpdateStage.ACCEPTED,
                    result_type=result_type,
                )
            result: Result = await update.result()
        except (TimeoutError, WorkflowUpdateRPCTimeoutOrCancelledError) as error:
            raise RefusedError(Code.NO_WORKER, "This needs a running worker.") from error
        except WorkflowUpdateFailedError as error:
            raise RefusedError(Code.INTERNAL_ERROR, str(error.cause)) from error
        except RPCError as error:
            if error.status == RPCStatusCode.RESOURCE_EXHAUSTED:
                raise RefusedError(
                    Code.QUEUE_FULL, "Ten such requests are already under way."
                ) from error
            raise _unavailable() from error
        return result

    async def _signal(self, conversation: str, name: str, turn: int) -> None:
        start, id = (
            calls.Start(conversation=conversation),
            calls.conversation_workflow_id(conversation),
        )
        await self._start(calls.CONVERSATION_WORKFLOW, start, id, name, [turn])

    async def _start(
        self, workflow: str, start: object, id: str, signal: str, arguments: list[object]
    ) -> None:
        try:
            await self.client.start_workflow(
                workflow,
                start,
                id=id,
                task_queue=self.task_queue,
                task_timeout=_TASK_TIMEOUT,
                start_signal=signal,
                start_signal_args=arguments,
                rpc_timeout=_RPC_TIMEOUT,
            )
        except RPCError as error:
            raise _unavailable() from error


def _unavailable() -> RefusedError:
    return RefusedError(Code.SERVICE_UNAVAILABLE, "Temporal cannot be reached. Try again.")
