"""The connection to Temporal. A signal or an update starts its workflow if that is not running."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from typing import Self, TypeVar

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, DescribeTaskQueueRequest
from temporalio.client import (
    Client,
    WithStartWorkflowOperation,
    WorkflowUpdateFailedError,
    WorkflowUpdateRPCTimeoutOrCancelledError,
    WorkflowUpdateStage,
)
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.exceptions import TemporalError
from temporalio.service import GrpcCompression, RPCError, RPCStatusCode

from turnkeeper.base.errors import Code, RefusedError, UnreachableError
from turnkeeper.base.version import __version__
from turnkeeper.infra.environment import Connections
from turnkeeper.infra.temporal.codec import data_converter
from turnkeeper.infra.temporal.payload_store import PayloadStore
from turnkeeper.infra.temporal.tls import advice_on_handshake, tls_for

Result = TypeVar("Result")

# Without one, a worker spends a second of its start hashing every module that is loaded.
BUILD_ID = f"turnkeeper-{__version__}"
RPC_TIMEOUT = timedelta(seconds=5)
# How long a conversation stalls if its worker dies in the middle of a workflow task. Much shorter,
# and a busy worker's replays overrun it, and are begun again and again.
TASK_TIMEOUT = timedelta(seconds=10)
# An update may have to wait that out.
_SECONDS_TO_FIND_A_WORKER = TASK_TIMEOUT.total_seconds() + 2


class Temporal:
    def __init__(self, client: Client, task_queue: str) -> None:
        self.client = client
        self.task_queue = task_queue

    @classmethod
    async def connect(cls, connections: Connections, payloads: PayloadStore) -> Self:
        api_key = connections.temporal_api_key
        address, namespace = connections.temporal_address, connections.temporal_namespace
        tls = tls_for(connections)
        try:
            client = await Client.connect(
                address,
                namespace=namespace,
                api_key=api_key.get_secret_value() if api_key else None,
                tls=tls,
                data_converter=data_converter(connections.payload_key.get_secret_value(), payloads),
                # Encrypted payloads do not shrink, and gzip allocates 380 KB for each call.
                grpc_compression=GrpcCompression.NONE,
            )
        except (RuntimeError, ValueError) as error:
            if tls and (advice := advice_on_handshake(str(error), tls)):
                raise UnreachableError(f"Temporal at {address} answers, but {advice}.") from error
            also = " Check too that it uses TLS." if tls else ""
            raise UnreachableError(
                f"Temporal does not answer at {address}: start it, or correct "
                f"TURNKEEPER_TEMPORAL_ADDRESS.{also}"
            ) from error
        temporal = cls(client, connections.task_queue)
        if not await temporal.reachable():
            raise UnreachableError(
                f"Temporal at {address} does not offer the namespace {namespace!r}: create it, or "
                "correct TURNKEEPER_TEMPORAL_NAMESPACE."
            )
        return temporal

    async def reachable(self) -> bool:
        request = DescribeNamespaceRequest(namespace=self.client.namespace)
        try:
            await self.client.workflow_service.describe_namespace(request, timeout=RPC_TIMEOUT)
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

    async def update(
        self,
        workflow: str,
        argument: object,
        id: str,
        name: str,
        arguments: list[object],
        update_id: str,
        result_type: type[Result],
    ) -> Result:
        try:
            async with asyncio.timeout(_SECONDS_TO_FIND_A_WORKER):
                update = await self.client.start_update_with_start_workflow(
                    name,
                    args=arguments,
                    id=update_id,
                    start_workflow_operation=self._starting(workflow, argument, id),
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
            raise unavailable() from error
        return result

    async def offer(
        self,
        workflow: str,
        argument: object,
        id: str,
        name: str,
        arguments: list[object],
        update_id: str,
    ) -> bool:
        """An update that ends as it is accepted. Whether a worker took it."""
        start = self._starting(workflow, argument, id)
        try:
            update = await self.client.start_update_with_start_workflow(
                name,
                args=arguments,
                id=update_id,
                start_workflow_operation=start,
                wait_for_stage=WorkflowUpdateStage.COMPLETED,
            )
            await update.result()
        except TemporalError:
            # Or asyncio would log that the start's copy of the error was never retrieved.
            with suppress(TemporalError, asyncio.CancelledError):
                await start.workflow_handle()
            return False
        return True

    def _starting(
        self, workflow: str, argument: object, id: str
    ) -> WithStartWorkflowOperation[None, None]:
        return WithStartWorkflowOperation(
            workflow,
            argument,
            id=id,
            task_queue=self.task_queue,
            task_timeout=TASK_TIMEOUT,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )

    async def signal(
        self, workflow: str, start: object, id: str, signal: str, arguments: list[object]
    ) -> None:
        try:
            await self.client.start_workflow(
                workflow,
                start,
                id=id,
                task_queue=self.task_queue,
                task_timeout=TASK_TIMEOUT,
                start_signal=signal,
                start_signal_args=arguments,
                rpc_timeout=RPC_TIMEOUT,
            )
        except RPCError as error:
            raise unavailable() from error


def unavailable() -> RefusedError:
    return RefusedError(Code.SERVICE_UNAVAILABLE, "Temporal cannot be reached. Try again.")
