"""Finding conversations' workflows, and reading their histories."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress

from temporalio.api.common import v1 as common
from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.history.v1 import HistoryEvent
from temporalio.api.operatorservice import v1 as operator
from temporalio.api.workflowservice.v1 import GetWorkflowExecutionHistoryReverseRequest
from temporalio.client import (
    WorkflowExecution,
    WorkflowExecutionDescription,
    WorkflowFailureError,
    WorkflowHistory,
)
from temporalio.service import RPCError, RPCStatusCode

from turnkeeper.base.workflow_ids import conversation_workflow_id
from turnkeeper.conversations import activity_types
from turnkeeper.infra.temporal.client import Temporal
from turnkeeper.infra.temporal.codec import Codec

log = logging.getLogger(__name__)


class Histories:
    def __init__(self, temporal: Temporal, ui_url: str | None) -> None:
        self.ui_url = ui_url.rstrip("/") if ui_url else None
        self.searchable = False
        self._has_warned = False
        self._client = temporal.client
        self._queue = temporal.task_queue

    async def register_search_attributes(self) -> None:
        """A workflow that sets an unknown attribute cannot go on, so without them none is set.

        Workers repeat this, because the attributes are lost with Temporal's data.
        """
        api, namespace = self._client.operator_service, self._client.namespace
        try:
            known = await api.list_search_attributes(
                operator.ListSearchAttributesRequest(namespace=namespace)
            )
            if missing := set(activity_types.SEARCH_ATTRIBUTES.values()) - set(
                known.custom_attributes
            ):
                self.searchable = False
                kinds = dict.fromkeys(missing, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD)
                await api.add_search_attributes(
                    operator.AddSearchAttributesRequest(
                        namespace=namespace, search_attributes=kinds
                    )
                )
        except RPCError as error:
            if error.status != RPCStatusCode.ALREADY_EXISTS:
                if not (self.searchable or self._has_warned):
                    log.warning("Workflows cannot be searched by agent, flow or node: %s", error)
                    self._has_warned = True
                return
        self.searchable = True

    async def search(self, equal: Mapping[str, str], limit: int) -> list[WorkflowExecution]:
        """Values must be ids, which hold no quotes. Running ones come first, then the newest."""
        terms = {"TaskQueue": self._queue, **equal}
        query = " AND ".join(f"{name} = '{value}'" for name, value in terms.items())
        return [run async for run in self._client.list_workflows(query, limit=limit)]

    async def describe(self, conversation: str) -> WorkflowExecutionDescription | None:
        try:
            id = conversation_workflow_id(conversation)
            return await self._client.get_workflow_handle(id).describe()
        except RPCError as error:
            if error.status == RPCStatusCode.NOT_FOUND:
                return None
            raise

    async def fetch(self, workflow_id: str, run_id: str) -> WorkflowHistory | None:
        """None once Temporal's retention has removed it."""
        try:
            return await self._client.get_workflow_handle(
                workflow_id, run_id=run_id
            ).fetch_history()
        except RPCError as error:
            if error.status == RPCStatusCode.NOT_FOUND:
                return None
            raise

    async def latest_events(self, run: WorkflowExecution, count: int) -> Sequence[HistoryEvent]:
        """About that many, newest first."""
        request = GetWorkflowExecutionHistoryReverseRequest(
            namespace=self._client.namespace,
            execution=common.WorkflowExecution(workflow_id=run.id, run_id=run.run_id),
            maximum_page_size=count,
        )
        page = await self._client.workflow_service.get_workflow_execution_history_reverse(request)
        return page.history.events

    async def of_conversation(self, conversation: str) -> list[WorkflowHistory]:
        """Of every run, oldest first."""
        if (latest := await self.describe(conversation)) is None:
            return []
        listed = self._client.list_workflows(f"WorkflowId = '{latest.id}'")
        pending = {latest.run_id} | {run.run_id async for run in listed}
        found: dict[str, WorkflowHistory | None] = {}
        # The list lags a little, so each run is also asked for its forerunner.
        while pending:
            run = pending.pop()
            history = found[run] = await self.fetch(latest.id, run)
            if history:
                started = history.events[0].workflow_execution_started_event_attributes
                pending |= {started.continued_execution_run_id} - {"", *found}
        return sorted(
            filter(None, found.values()), key=lambda h: h.events[0].event_time.ToNanoseconds()
        )

    async def failure(self, run: WorkflowExecution) -> str:
        """Of a run that has closed."""
        try:
            await self._client.get_workflow_handle(run.id, run_id=run.run_id).result()
        except WorkflowFailureError as error:
            return str(error.cause.__cause__ or error.cause)
        return ""

    async def whole(self, history: WorkflowHistory) -> WorkflowHistory:
        """It then replays without MongoDB."""
        codec = self._client.data_converter.payload_codec
        assert isinstance(codec, Codec)
        await codec.make_whole(history.events)
        return history

    async def terminate(self, conversation: str, reason: str, run_id: str | None = None) -> None:
        """Loses nothing, since the next run begins from the last transition."""
        with suppress(RPCError):
            id = conversation_workflow_id(conversation)
            await self._client.get_workflow_handle(id, run_id=run_id).terminate(reason=reason)

    def link(self, workflow_id: str, run_id: str) -> str | None:
        path = f"namespaces/{self._client.namespace}/workflows/{workflow_id}/{run_id}/history"
        return self.ui_url and f"{self.ui_url}/{path}"
