"""Deciding approvals and resuming suspended flows. Repeating a request changes nothing."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self, get_args

from pydantic import Field, JsonValue
from quart import Blueprint, Response, request
from quart_schema import document_querystring, document_request, document_response

from api.http.bodies import Body, SlotValues, query_limit, read_body
from api.http.context import (
    as_shown,
    conversation_filter,
    current_backend,
    reachable_conversation,
    require_operator_unless_own_test,
)
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Identifier, Wire
from turnkeeper.conversations.flow_records import Wait, WaitStatus
from turnkeeper.conversations.stream import relay
from turnkeeper.conversations.views import FlowView
from turnkeeper.flows.inputs import Decided, Resumed
from turnkeeper.flows.slot_writes import check_writes

# A callback can overtake the end of the webhook that asked for it.
_SECONDS_FOR_A_FLOW_TO_PARK = 5

blueprint = Blueprint("waits", __name__)


@dataclass
class ApprovalFilter:
    status: WaitStatus = "pending"
    conversationId: str = ""  # noqa: N815 - a query parameter
    limit: int = 100


class Decision(Body):
    decision: Literal["approve", "reject"]
    by: str | None = Field(None, max_length=200)
    comment: str | None = Field(None, max_length=2000)


class Resumption(Body):
    data: SlotValues = Field({})
    """Slots of the suspended flow."""
    node: Identifier | None = None
    """Name it if the flow suspends more than once, so that a repeat cannot resume the next."""


class WaitView(Wire):
    """An approval or a suspension."""

    id: str
    conversation_id: str
    status: WaitStatus
    flow: FlowView | None
    tool: str | None
    arguments: JsonValue
    """Of a model's call to `tool`."""
    request: str
    created_at: datetime
    expires_at: datetime | None
    ended_at: datetime | None
    by: str | None
    comment: str | None

    @classmethod
    def of(cls, wait: Wait) -> Self:
        decided = wait.ended_by if isinstance(wait.ended_by, Decided) else None
        return cls(
            id=f"{wait.conversation}-{wait.number}",
            conversation_id=wait.conversation,
            status=wait.status,
            flow=FlowView.of(wait.place),
            tool=wait.tool,
            arguments=json.loads(wait.arguments or "null"),
            request=wait.request,
            created_at=wait.created_at,
            expires_at=wait.until,
            ended_at=wait.ended_at,
            by=decided.by if decided else None,
            comment=decided.comment if decided else None,
        )


class Approvals(Wire):
    """Pending ones, longest waiting first; others, newest first."""

    approvals: list[WaitView]


@blueprint.get("/approvals")
@allow("viewer")
@document_querystring(ApprovalFilter)
@document_response(Approvals)
async def approvals() -> Response:
    """List approvals; by default, those that are pending."""
    status = request.args.get("status", "pending")
    if status not in get_args(WaitStatus):
        raise RefusedError(
            Code.INVALID_REQUEST, f"status: must be one of {', '.join(get_args(WaitStatus))}."
        )
    conversation = await conversation_filter()
    found = await current_backend().waits.listed("approval", status, conversation, query_limit())
    return json_response(Approvals(approvals=[WaitView.of(await as_shown(wait)) for wait in found]))


@blueprint.post("/approvals/<id>")
@allow("operator", "designer")
@document_request(Decision)
@document_response(WaitView)
async def decide(id: str) -> Response:
    """Approve or reject. The first decision stands: the same again is 200, and another is 409."""
    body, parts = await read_body(Decision), re.fullmatch(r"(\w+)-([0-9]{1,9})", id)
    wait = await current_backend().waits.get(parts[1], int(parts[2])) if parts else None
    if wait is None or wait.kind != "approval":
        raise RefusedError(Code.WAIT_NOT_FOUND, "There is no approval with that id.")
    require_operator_unless_own_test(await reachable_conversation(wait.conversation))
    approved = body.decision == "approve"
    decided = Decided(wait=wait.number, approved=approved, by=body.by, comment=body.comment)
    wait = await _settle(wait, decided)
    if wait.status != ("approved" if approved else "rejected"):
        raise RefusedError(Code.ALREADY_SETTLED, f"This approval is already {wait.status}.")
    return json_response(WaitView.of(await as_shown(wait)))


@blueprint.post("/conversations/<id>/resume")
@allow("operator", "designer")
@document_request(Resumption)
@document_response(WaitView)
async def resume(id: str) -> Response:
    """Resume a suspended flow with data. The same data again is 200, and other data is 409."""
    backend, conversation = current_backend(), await reachable_conversation(id)
    require_operator_unless_own_test(conversation)
    body, start = (
        await read_body(Resumption),
        await relay.checkpoint(backend.for_conversations, conversation),
    )
    await relay.wait_until(
        backend.for_conversations,
        conversation,
        start,
        lambda state: not state.flows.effect,
        _SECONDS_FOR_A_FLOW_TO_PARK,
    )
    wait = await backend.waits.latest_suspension(id, body.node)
    if wait is None or wait.place is None:
        raise RefusedError(Code.NOT_WAITING, "This conversation has not been suspended there.")
    flow = await backend.definitions.flow(wait.place.flow)
    slots = (await backend.conversations.state(conversation)).flows.slots
    values = check_writes([flow], slots, body.data, admin=True).values
    expected = flow.nodes[wait.place.node].writes().values()
    if missing := [name for name in expected if values.get(name) is None]:
        raise RefusedError(Code.INVALID_SLOT, f"The data must have {', '.join(missing)}.")
    resumed = Resumed(wait=wait.number, values=values)
    wait = await _settle(wait, resumed)
    if wait.ended_by != resumed:
        how = "with other data" * (wait.status == "resumed")
        raise RefusedError(
            Code.ALREADY_SETTLED, f"This suspension is already {wait.status} {how}".strip() + "."
        )
    return json_response(WaitView.of(await as_shown(wait)))


async def _settle(wait: Wait, event: Decided | Resumed) -> Wait:
    """The workflow decides who was first, and the record then says what came of it."""
    if wait.status != "pending":
        return wait
    backend = current_backend()
    await backend.workflows.act(wait.conversation, event)
    return await backend.waits.get(wait.conversation, wait.number) or wait
