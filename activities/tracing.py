"""A span for each activity. One that serves a turn joins the trace of the request that sent it."""

from typing import Any

from temporalio import activity
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from turnkeeper.base.references import reference_to, with_references
from turnkeeper.conversations.activity_types import ToolRequest
from turnkeeper.conversations.storage.messages import MessageStore
from turnkeeper.conversations.turns import Turn
from turnkeeper.infra import telemetry


class Tracing(Interceptor):
    """A workflow outlives many requests, so the context travels on the message and not on it."""

    def __init__(self, messages: MessageStore) -> None:
        self._messages = messages

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Traced(next, self._messages) if telemetry.exporting() else next


class _Traced(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, messages: MessageStore) -> None:
        super().__init__(next)
        self._messages = messages

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        info, (argument,), parent = activity.info(), input.args, None
        attributes: dict[str, str | int] = {
            "temporal.workflow.id": with_references(info.workflow_id or ""),
            "temporal.run.id": info.workflow_run_id or "",
            "temporal.attempt": info.attempt,
        }
        if isinstance(argument, Turn | ToolRequest):
            turn = argument.number if isinstance(argument, Turn) else argument.asked_at[0]
            entry = await self._messages.at(argument.conversation, turn, 0)
            parent = telemetry.context_of(entry.traceparent if entry else None)
            attributes["gen_ai.conversation.id"] = reference_to(argument.conversation)
        with telemetry.span(
            f"workflow {info.workflow_type} {info.activity_type}", attributes, parent=parent
        ):
            return await super().execute_activity(input)
