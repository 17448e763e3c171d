"""AG-UI. A thread is a conversation, and a run is a turn."""

import hashlib
import json
import uuid
from collections.abc import AsyncIterator, Iterator
from typing import Any

from ag_ui import core as ag
from ag_ui.encoder import EventEncoder
from quart import Blueprint, Response

from api.chat.sending import Sent
from api.http import sse
from api.http.bodies import MAX_BODY_BYTES, read_body
from api.http.context import current_backend, is_staff, reachable_conversation
from api.http.openapi import streams
from api.http.roles import allow
from api.http.uploads import inline_file
from api.http.visitors import new_conversation
from api.protocols.history import CONVERSATION_HEADER, answer_last, with_instructions
from turnkeeper.channels.history_import import Said
from turnkeeper.conversations.starting import Address
from turnkeeper.documents.files import File

# A thread's id is the key to its conversation. Two visitors could both choose a shorter one.
_SHORTEST_SECRET = 20
_PASSED_ON = (
    "process-status",
    "agent-invocation-message",
    "flow-step",
    "waiting",
    "resumed",
    "handoff",
)

blueprint = Blueprint("ag_ui", __name__, url_prefix="/api/v1")


@blueprint.post("/agents/<id>/ag-ui")
@allow("designer", visitors=True)
@streams
async def run_agent(id: str) -> Response:
    """Run an agent or a team, given AG-UI's `RunAgentInput`."""
    backend, body = current_backend(), await read_body(ag.RunAgentInput, MAX_BODY_BYTES)
    catalog = await backend.definitions.catalog()
    address = (
        Address(team_id=id)
        if id in catalog.teams and id not in catalog.agents
        else Address(agent_id=id)
    )
    conversation = new_conversation(catalog, address)
    if is_staff() or len(body.thread_id) >= _SHORTEST_SECRET:
        conversation = conversation.but(id=_digest(id, is_staff(), body.thread_id))
    # Anyone could work out the id from so short a name.
    if is_staff() and len(body.thread_id) < _SHORTEST_SECRET:
        conversation = conversation.but(public=False)
    system = [str(m.content) for m in body.messages if m.role in ("system", "developer")]
    spoken = [m for m in body.messages if isinstance(m, ag.UserMessage | ag.AssistantMessage)]
    said = [_said(message) for message in spoken]
    if earlier := await backend.conversations.find(conversation.id):
        conversation = await reachable_conversation(earlier.id)
    else:
        conversation, said = with_instructions(conversation, system, said)
    message_id = _digest(spoken[-1].id) if spoken else None
    sent = await answer_last(catalog, conversation, said, new=not earlier, id=message_id)
    response = sse.stream(_frames(sent, body))
    response.headers[CONVERSATION_HEADER] = conversation.id
    return response


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _said(message: ag.UserMessage | ag.AssistantMessage) -> Said:
    if not isinstance(message.content, list):
        return Said(message.role, message.content or "")
    text = "\n".join(part.text for part in message.content if isinstance(part, ag.TextPart))
    return Said(
        "user", text, tuple(_file(p) for p in message.content if not isinstance(p, ag.TextPart))
    )


def _file(part: Any) -> File:
    name = part.metadata.get("filename") if isinstance(part.metadata, dict) else None
    return inline_file(part.source.value, name and str(name), part.source.mime_type or "")


async def _frames(sent: Sent, body: ag.RunAgentInput) -> AsyncIterator[str]:
    run, encode = _Run(body), EventEncoder().encode
    yield encode(ag.RunStartedEvent(thread_id=body.thread_id, run_id=body.run_id))
    async for batch in sent.batches():
        translated = (
            out for _, event in batch for out in run.take(event.type, json.loads(event.data))
        )
        yield "".join(map(encode, translated))


class _Run:
    """AG-UI takes text back only with a snapshot of every message, so they are all tracked."""

    def __init__(self, body: ag.RunAgentInput) -> None:
        self._body = body
        self._messages: dict[str, Any] = {}
        self._open: dict[str, ag.AssistantMessage] = {}
        self._step: str | None = None

    def take(self, type: str, data: dict[str, Any]) -> Iterator[ag.BaseEvent]:
        if type == "agent-message":
            yield from self._text(data)
        elif type == "reset":
            yield from self._withdraw(data["id"])
        elif (
            type in ("tool-invoked", "tool-result")
            and f"{type} {data['callId']}" not in self._messages
        ):
            yield from (self._call if type == "tool-invoked" else self._result)(
                f"{type} {data['callId']}", data
            )
        elif type == "agent-invoked":
            yield from self._begin_step(data["agentName"])
        elif type == "slots":
            yield ag.StateSnapshotEvent(snapshot=data)
        elif type in _PASSED_ON:
            yield ag.CustomEvent(name=type, value=data)
        elif type == "error":
            yield ag.RunErrorEvent(message=data.get("cause", data["message"]), code=data["code"])
        elif type == "complete":
            yield from self._begin_step(None)
            yield ag.RunFinishedEvent(thread_id=self._body.thread_id, run_id=self._body.run_id)

    def _begin_step(self, name: str | None) -> Iterator[ag.BaseEvent]:
        if self._step and self._step != name:
            yield ag.StepFinishedEvent(step_name=self._step)
        if name and self._step != name:
            yield ag.StepStartedEvent(step_name=name)
        self._step = name

    def _text(self, data: dict[str, Any]) -> Iterator[ag.BaseEvent]:
        if (id := data["id"]) not in self._open:
            self._open[id] = self._messages[id] = ag.AssistantMessage(
                id=uuid.uuid4().hex, content=""
            )
            yield ag.TextMessageStartEvent(message_id=self._open[id].id, role="assistant")
        message = self._open[id]
        if data["delta"]:
            message.content += data["delta"]
            yield ag.TextMessageContentEvent(message_id=message.id, delta=data["delta"])
        if data["isFinal"]:
            yield ag.TextMessageEndEvent(message_id=self._open.pop(id).id)
            details = {
                key: data[key]
                for key in ("quickReplies", "files", "notices", "citations")
                if data[key]
            }
            if details:
                yield ag.CustomEvent(
                    name="message-details", value={"messageId": message.id, **details}
                )

    def _withdraw(self, id: str) -> Iterator[ag.BaseEvent]:
        if id in self._open:
            yield ag.TextMessageEndEvent(message_id=self._open.pop(id).id)
        if self._messages.pop(id, None):
            yield ag.MessagesSnapshotEvent(
                messages=[*self._body.messages, *self._messages.values()]
            )

    def _call(self, key: str, data: dict[str, Any]) -> Iterator[ag.BaseEvent]:
        id, name, arguments = data["callId"], data["toolName"], json.dumps(data.get("input", {}))
        call = ag.ToolCall(id=id, function=ag.FunctionCall(name=name, arguments=arguments))
        message = self._messages[key] = ag.AssistantMessage(id=uuid.uuid4().hex, tool_calls=[call])
        yield ag.ToolCallStartEvent(
            tool_call_id=id, tool_call_name=name, parent_message_id=message.id
        )
        yield ag.ToolCallArgsEvent(tool_call_id=id, delta=arguments)
        yield ag.ToolCallEndEvent(tool_call_id=id)

    def _result(self, key: str, data: dict[str, Any]) -> Iterator[ag.BaseEvent]:
        id, content = data["callId"], data.get("output", data["status"])
        message = self._messages[key] = ag.ToolMessage(
            id=uuid.uuid4().hex, tool_call_id=id, content=content
        )
        yield ag.ToolCallResultEvent(message_id=message.id, tool_call_id=id, content=content)
