"""One call that a model made: run it at most as often as is safe, and store its result once."""

import asyncio
import json
from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import look_elsewhere, stop_was_requested, waiting_out_outages
from turnkeeper.core import calls, events
from turnkeeper.core.conversation import Conversation, StubResult
from turnkeeper.core.files import FileInfo
from turnkeeper.core.messages import Message, ToolCall, ToolResult, ToolStatus, answer_id
from turnkeeper.core.repairs import Incident
from turnkeeper.core.settings import Limits
from turnkeeper.core.tools import File
from turnkeeper.core.turns import Turn
from turnkeeper.services.attachments import Shelf
from turnkeeper.services.backend import Backend
from turnkeeper.services.native_tools import NATIVE_TOOLS
from turnkeeper.services.personal import for_provider
from turnkeeper.services.search.library import Library
from turnkeeper.services.tool_runs import Outcome, interrupted, observed
from turnkeeper.services.toolbox import Toolbox, idempotency_key

_STOPPED = "Cancelled: the visitor stopped the answer. If it had begun, it may have had its effect."
_NOT_RUN = "This is a test, so the tool was not run. Go on as if it had succeeded."
_DECLINED = {
    "rejected": "Not run: a person rejected this call.",
    "expired": "Not run: nobody approved this call in time.",
    "cancelled": "Not run: the visitor withdrew the request.",
}


class ToolCalls:
    def __init__(self, backend: Backend, toolbox: Toolbox) -> None:
        self._backend = backend
        self._toolbox = toolbox

    @activity.defn(name=calls.RUN_TOOL)
    async def run(self, request: calls.ToolRequest) -> bool:
        """Whether it worked, for whoever reads the history."""
        messages, (turn, step) = self._backend.messages, request.asked_at
        asking, result = await asyncio.gather(
            messages.at(request.conversation, turn, step),
            messages.at(request.conversation, turn, step + 1 + request.index),
        )
        assert asking
        try:
            result = result or await self._result(request, asking)
        except asyncio.CancelledError:
            if not stop_was_requested():
                raise
            result = _message(asking, request.index, "cancelled", _STOPPED)
        stored = await asyncio.shield(_record(self._backend, result, request.answering))
        return bool(stored.result and stored.result.status == "ok")

    async def _result(self, request: calls.ToolRequest, asking: Message) -> Message:
        call, index = asking.tool_calls[request.index], request.index
        if call.problem:
            return _message(asking, index, "error", f"Not run. {call.problem}")
        if declined := _DECLINED.get(request.pending.verdict):
            wait = await self._backend.waits.get(request.conversation, request.pending.number)
            comment = getattr(wait and wait.ended_by, "comment", None)
            return _message(asking, index, "declined", f"{declined} {comment or ''}".strip())
        limits = (await self._backend.settings()).limits
        shelf = Shelf(self._backend.files, request.conversation, limits)
        catalog = await self._backend.definitions.catalog()
        library = self._toolbox.library(
            catalog, request.conversation, request.answering, asking.agent or "", asking.sites
        )
        outcome = await self._outcome(request, call, shelf, library)
        if outcome.status == "unknown":
            await self._report(request, call, outcome)
        result = await _as_result(asking, index, outcome, shelf, limits)
        return result.but(sources=tuple(library.retrieved))

    async def again(self, conversation: Conversation, call: ToolCall, number: int) -> Outcome:
        """Once more, at an operator's word."""
        backend = self._backend
        shelf = Shelf(backend.files, conversation.id, (await backend.settings()).limits)
        library = self._toolbox.library(
            await backend.definitions.catalog(), conversation.id, None, "", ()
        )
        return await self._make(conversation, call, number, shelf, library)

    @waiting_out_outages
    async def _report(self, request: calls.ToolRequest, call: ToolCall, outcome: Outcome) -> None:
        incident = Incident(
            conversation=request.conversation,
            number=request.pending.number,
            kind="tool",
            subject=call.name,
            cause=outcome.problem,
            at=datetime.now(UTC),
            model_call=call,
        )
        await self._backend.operations.report(incident)

    async def _outcome(
        self, request: calls.ToolRequest, call: ToolCall, shelf: Shelf, library: Library
    ) -> Outcome:
        backend, number = self._backend, request.pending.number
        conversation = await backend.conversations.get(request.conversation)
        if conversation.sandbox and (call.server or call.name not in NATIVE_TOOLS):
            stub = conversation.sandbox.stubs.get(call.name) or StubResult(returns=_NOT_RUN)
            return Outcome(stub.status, stub.returns, cause="its stub failed")
        if not (call.server or call.name in self._toolbox.local):
            look_elsewhere()
        if not call.safe_to_repeat and await backend.calls.begin(conversation.id, number) != 1:
            return interrupted(call.name)
        return await self._make(conversation, call, number, shelf, library)

    async def _make(
        self,
        conversation: Conversation,
        call: ToolCall,
        number: int,
        shelf: Shelf,
        library: Library,
    ) -> Outcome:
        backend, toolbox = self._backend, self._toolbox
        tool, catalog = toolbox.local.get(call.name), await backend.definitions.catalog()
        # Native tools reach the open web, where a personal value has no business.
        if call.server or call.name not in NATIVE_TOOLS:
            flows = (await backend.conversations.state(conversation)).flows
            hiding = await for_provider(backend, catalog, conversation, flows)
            call = call.but(arguments=json.dumps(hiding.restored(json.loads(call.arguments))))
        if call.server:
            return await observed(call.name, toolbox.call_server(catalog, call))
        if tool is None:
            return Outcome("failed", cause=f"no worker has the tool {call.name!r}")
        context = toolbox.context(
            catalog, conversation, tool, idempotency_key(conversation.id, number), library
        )
        return await toolbox.run(tool, json.loads(call.arguments), context, shelf)


async def cancel_unfinished(backend: Backend, turn: Turn) -> None:
    """Calls that a stop kept from starting get a result too."""
    work = turn.state.work
    if (
        work
        and work.calls
        and (asking := await backend.messages.at(turn.conversation, *work.asked_at))
    ):
        for index in range(len(work.calls)):
            await _record(backend, _message(asking, index, "cancelled", _STOPPED), turn.answering)


@waiting_out_outages
async def _record(backend: Backend, result: Message, answering: int | None) -> Message:
    stored = await backend.messages.add_answer(result)
    (event,) = events.told([stored])
    await backend.streams.notify(stored.conversation, stored.id, event, answering or 0)
    return stored


@waiting_out_outages
async def _as_result(
    asking: Message, index: int, outcome: Outcome, shelf: Shelf, limits: Limits
) -> Message:
    status, text = await _in_words(outcome, shelf)
    whole, encoded = None, text.encode(errors="replace")
    if len(text := encoded.decode()) > (most := limits.tool_result_chars):
        whole = await shelf.keep(File("result.txt", encoded[: limits.file_bytes]), "result")
        text = f"{text[:most]}\n[Cut here: the result has {len(text):,} characters.]"
    message = _message(asking, index, status, text or "(It returned nothing.)", whole)
    assert message.result
    return message.but(
        files=tuple(shelf.made), result=message.result.but(milliseconds=outcome.milliseconds)
    )


async def _in_words(outcome: Outcome, shelf: Shelf) -> tuple[ToolStatus, str]:
    problem = outcome.problem
    if outcome.status == "failed":
        return "error", f"Error: {problem}"
    if outcome.status == "unknown":
        return (
            "unknown",
            f"Unknown: {problem}. It may have had its effect, so do not call it again unasked.",
        )
    if outcome.unusable:
        return "error", f"Error: it ran, but its result cannot be used: {outcome.unusable}"
    try:
        value = await shelf.as_json(
            outcome.value, lambda file: {"name": file.name, "link": file.link}
        )
    except ValueError as error:
        return "error", f"Error: it ran, but its result cannot be used: {error}"
    return "ok", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _message(
    asking: Message, index: int, status: ToolStatus, text: str, whole: FileInfo | None = None
) -> Message:
    step = asking.step + 1 + index
    return Message(
        conversation=asking.conversation,
        id=answer_id(asking.turn, step),
        turn=asking.turn,
        step=step,
        # Visible at once, like the call that it answers.
        revision=asking.revision,
        role="tool",
        content=text,
        at=datetime.now(UTC),
        agent=asking.agent,
        unspoken=asking.unspoken,
        shows_tool_data=asking.shows_tool_data,
        result=ToolResult(call=asking.tool_calls[index], status=status, whole=whole),
    )
