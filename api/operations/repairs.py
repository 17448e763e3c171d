"""Stuck conversations, failed webhooks and tools whose outcome is unknown."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import JsonValue
from quart import Blueprint, Response
from quart_schema import document_querystring, document_request, document_response
from temporalio.client import WorkflowExecutionStatus

from api.http.bodies import Signed, query_limit, query_number, read_body
from api.http.context import current_backend, reachable_conversation
from api.http.responses import json_response
from api.http.roles import allow
from api.operations.operators import log_action
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations.incidents import Incident, Remedy
from turnkeeper.conversations.privacy import personal_values
from turnkeeper.conversations.state import Conversation
from turnkeeper.operations.activity_types import GIVE_UP, REPEAT_CALL, RepeatRequest, Tried
from turnkeeper.operations.history_steps import failure_text

_STUCK_AFTER_SECONDS = 120

blueprint = Blueprint("repairs", __name__)


@dataclass
class RepairFilter:
    stuckSeconds: int = _STUCK_AFTER_SECONDS  # noqa: N815 - a query parameter
    limit: int = 100


class RepairRequest(Signed):
    action: Remedy


class RepairItem(Wire):
    id: str
    kind: Literal["stuck", "webhook", "tool", "turn"]
    conversation_id: str
    subject: str
    cause: str
    since: datetime
    arguments: JsonValue = None


class Repairs(Wire):
    """Stuck conversations first."""

    repairs: list[RepairItem]


class Attempted(Wire):
    """Whether it worked, and what came of it."""

    ok: bool
    detail: str


@blueprint.get("/repairs")
@allow("viewer")
@document_querystring(RepairFilter)
@document_response(Repairs)
async def repairs() -> Response:
    """List what needs an operator."""
    backend, limit = current_backend(), query_limit()
    seconds = query_number("stuckSeconds", default=_STUCK_AFTER_SECONDS, most=10**8)
    before = datetime.now(UTC) - timedelta(seconds=seconds)
    stuck = [await _as_stuck(one, before) for one in await backend.queries.overdue(before, limit)]
    incidents = map(_item, await backend.incidents.unresolved(limit))
    return json_response(Repairs(repairs=[*filter(None, stuck), *incidents]))


@blueprint.post("/repairs/<id>")
@allow("operator")
@document_request(RepairRequest)
@document_response(Attempted)
async def repair(id: str) -> Response:
    """Retry, resolve or close one. The action is logged."""
    backend, body = current_backend(), await read_body(RepairRequest)
    parts = re.fullmatch(r"(\w+)-(stuck|[0-9]{1,9})", id)
    conversation = await reachable_conversation(parts[1] if parts else "")
    assert parts
    incident = None
    if parts[2] != "stuck":
        incident = await backend.incidents.get(conversation.id, int(parts[2]))
        if not (incident and incident.open):
            raise RefusedError(Code.ALREADY_SETTLED, "That has been dealt with, or never happened.")
    subject = incident.subject if incident else "stuck conversation"
    try:
        done = await (
            _settle(incident, body.action) if incident else _unstick(conversation, body.action)
        )
    except RefusedError as error:
        await log_action(conversation.id, body, body.action, subject, str(error))
        raise
    if body.action == "close":
        await backend.workflows.close(
            conversation.id, await backend.messages.last_turn(conversation.id)
        )
    await log_action(conversation.id, body, body.action, subject, done.detail)
    return json_response(Attempted(**dict(done)))


async def _settle(incident: Incident, action: Remedy) -> Tried:
    backend = current_backend()
    done = Tried(ok=True, detail="It is off the list.")
    if action == "retry" and incident.kind == "turn":
        raise RefusedError(Code.INVALID_REQUEST, "action: the visitor was asked to write again.")
    if action == "retry":
        request = RepeatRequest(conversation=incident.conversation, number=incident.number)
        name = f"{incident.conversation}-{incident.number}"
        done = await backend.operator_tasks.run(REPEAT_CALL, request, name)
    await backend.incidents.update(
        incident.but(open=False) if done.ok else incident.but(cause=done.detail)
    )
    return done


async def _unstick(conversation: Conversation, action: Remedy) -> Tried:
    backend, id = current_backend(), conversation.id
    done = Tried(ok=True, detail="Its workflow was started again.")
    await backend.histories.terminate(id, f"An operator chose to {action}.")
    try:
        if action != "retry":
            done = await backend.operator_tasks.run(GIVE_UP, id, f"{id}-stuck")
    finally:
        await backend.workflows.wake(id, await backend.messages.last_turn(id))
    return done


async def _as_stuck(conversation: Conversation, before: datetime) -> RepairItem | None:
    backend = current_backend()
    state = await backend.conversations.state(conversation)
    waiting = await backend.messages.at(conversation.id, state.cursor + 1, 0)
    since = min(filter(None, (state.due, waiting.at if waiting else None)), default=before)
    if (since := max(since, state.active_at)) >= before:
        return None
    return RepairItem(
        id=f"{conversation.id}-stuck",
        kind="stuck",
        conversation_id=conversation.id,
        subject=f"{conversation.name}, turn {state.cursor + bool(waiting)}",
        cause=await _why_stuck(conversation.id),
        since=since,
    )


async def _why_stuck(id: str) -> str:
    backend = current_backend()
    run = await backend.histories.describe(id)
    if run and run.status == WorkflowExecutionStatus.FAILED:
        return (
            f"Its workflow failed, and will be begun again: {await backend.histories.failure(run)}"
        )
    if run is None or run.close_time:
        return "Its workflow is not running."
    for pending in run.raw_description.pending_activities:
        name = pending.activity_type.name
        if pending.HasField("last_failure"):
            failure = await failure_text(
                backend.temporal.client.data_converter, pending.last_failure
            )
            return f"{name} is on attempt {pending.attempt}: {failure}"
        if pending.HasField("last_started_time"):
            return f"{name} is still running."
    if run.raw_description.pending_workflow_task.attempt > 1:
        return "Its workflow code fails. `turnkeeper replay` names the event."
    return "No worker has taken it."


def _item(incident: Incident) -> RepairItem:
    arguments = personal_values.masked(incident.flow_call.arguments) if incident.flow_call else None
    return RepairItem(
        id=f"{incident.conversation}-{incident.number}",
        conversation_id=incident.conversation,
        since=incident.at,
        arguments=json.loads(incident.model_call.arguments) if incident.model_call else arguments,
        **incident.model_dump(include={"kind", "subject", "cause"}),
    )
