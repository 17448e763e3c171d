"""The calls that a flow asks for: tools, webhooks, and reading a document."""

import asyncio
import json
import logging
import os
from contextlib import suppress
from datetime import UTC, datetime

from pydantic_core import from_json
from temporalio import activity

from activities.attempts import look_elsewhere, stop_was_requested, waiting_out_outages
from turnkeeper.adapters import webhooks
from turnkeeper.core import calls
from turnkeeper.core.conversation import Sandbox, StubResult
from turnkeeper.core.files import FileInfo
from turnkeeper.core.flows import expressions, nodes
from turnkeeper.core.flows.definition import Flow
from turnkeeper.core.flows.inputs import Returned
from turnkeeper.core.flows.slots import JsonSlot, SlotValue
from turnkeeper.core.flows.state import Call
from turnkeeper.core.repairs import Incident
from turnkeeper.core.turns import Turn
from turnkeeper.services import roles
from turnkeeper.services.attachments import Shelf
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import model_if_any
from turnkeeper.services.native_tools import NATIVE_TOOLS
from turnkeeper.services.personal import for_provider
from turnkeeper.services.reading import documents
from turnkeeper.services.reading.scenes import situation_of
from turnkeeper.services.tool_runs import interrupted
from turnkeeper.services.toolbox import Toolbox, idempotency_key

log = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 60
_SECONDS_AFTER_A_STOP = 3
_WEBHOOKS = ("webhook", "reminder")


class FlowCalls:
    def __init__(self, backend: Backend, toolbox: Toolbox, webhook_secret: str | None) -> None:
        self._backend = backend
        self._toolbox = toolbox
        self._webhook_secret = webhook_secret

    @activity.defn(name=calls.MAKE_CALL)
    async def make_call(self, turn: Turn) -> Returned:
        call = turn.state.flows.call
        assert call is not None
        flow = await self._backend.definitions.flow(call.place.flow)
        node = flow.nodes[call.place.node]
        conversation = await self._backend.conversations.get(turn.conversation)
        if conversation.sandbox and (stub := _stubbed(conversation.sandbox, call, flow)):
            return _fit_for_history(stub, node)
        if isinstance(node, nodes.ToolCall) and node.tool not in self._toolbox.local:
            look_elsewhere()
        attempt = await self._backend.calls.begin(turn.conversation, call.number)
        if isinstance(attempt, Returned):
            return attempt
        making = asyncio.ensure_future(self._make(turn, call, flow, attempt))
        try:
            return await asyncio.shield(making)
        except asyncio.CancelledError:
            if not stop_was_requested():
                raise
            return await self._after_a_stop(turn, call, node, making)
        finally:
            making.cancel()

    async def _make(self, turn: Turn, call: Call, flow: Flow, attempt: int) -> Returned:
        node = flow.nodes[call.place.node]
        if isinstance(node, nodes.ToolCall):
            result = await self._use_tool(turn, call, node, attempt)
            result = _fit_for_history(result, node).but(tool=node.tool)
        elif isinstance(node, nodes.Extract):
            result = await self._extract(turn, call, flow, node)
        else:
            result = _fit_for_history(await self._send_webhook(turn, call, node), node)
        return await self._finish(turn, call, result)

    async def _after_a_stop(
        self, turn: Turn, call: Call, node: nodes.Node, making: asyncio.Future[Returned]
    ) -> Returned:
        """An effect gets a moment to finish. Any other call is taken up again with the flow."""
        tool = self._toolbox.local.get(node.tool) if isinstance(node, nodes.ToolCall) else None
        at_most_once = tool and not tool.safe_to_repeat
        if at_most_once or call.kind in _WEBHOOKS:
            await asyncio.wait([making], timeout=_SECONDS_AFTER_A_STOP)
        if making.done():
            return making.result()
        if not (tool and at_most_once):
            return Returned(status="stopped")
        cause = f"the visitor stopped waiting for the tool {tool.name!r}, so its outcome is unknown"
        result = Returned(status="unknown", cause=cause, repeatable=False, tool=tool.name)
        return await self._finish(turn, call, result)

    async def again(self, turn: Turn, call: Call) -> Returned:
        """Once more, at an operator's word."""
        node = (await self._backend.definitions.flow(call.place.flow)).nodes[call.place.node]
        if isinstance(node, nodes.ToolCall):
            return await self._use_tool(turn, call, node, attempt=1)
        return await self._send_webhook(turn, call, node, patient=False)

    @waiting_out_outages
    async def _finish(self, turn: Turn, call: Call, result: Returned) -> Returned:
        subject = f"{call.place.flow.id}/{call.place.node}"
        if result.status != "ok":
            # What follows a tool's own cause may quote a visitor.
            log.warning(
                "%s: %s", subject, result.cause.partition(": ")[0] if result.tool else result.cause
            )
        if result.status == "unknown" or (result.status == "failed" and call.kind in _WEBHOOKS):
            incident = Incident.of_call(turn.conversation, call, result.cause, datetime.now(UTC))
            await self._backend.operations.report(incident)
        return await self._backend.calls.finish(turn.conversation, call.number, result)

    async def _use_tool(
        self, turn: Turn, call: Call, node: nodes.ToolCall, attempt: int
    ) -> Returned:
        tool = self._toolbox.local.get(node.tool)
        if tool is None:
            cause = f"no worker has the tool {node.tool!r}"
            return Returned(
                status="failed" if attempt == 1 else "unknown", cause=cause, repeatable=False
            )
        if attempt > 1 and not tool.safe_to_repeat:
            return Returned(status="unknown", cause=interrupted(tool.name).cause, repeatable=False)
        conversation = await self._backend.conversations.get(turn.conversation)
        catalog, shelf = await self._backend.definitions.catalog(), await self._shelf(turn)
        host = roles.role_of(
            catalog, conversation, roles.host_of(catalog, conversation, turn.state.flows)
        )
        library = self._toolbox.library(
            catalog, conversation.id, turn.answering, host.name, node.sites or host.sites
        )
        context = self._toolbox.context(catalog, conversation, tool, _key(turn, call), library)
        outcome = await self._toolbox.run(tool, call.arguments, context, shelf)
        result = Returned(
            status=outcome.status,
            cause=outcome.problem.encode(errors="replace").decode()[:500],
            repeatable=tool.safe_to_repeat,
            milliseconds=outcome.milliseconds,
        )
        if outcome.unusable:
            return result.but(
                status="unusable", cause=f"the tool {tool.name!r} did not return JSON"
            )
        try:
            as_json = waiting_out_outages(shelf.as_json)
            return result.but(value=await as_json(outcome.value, FileInfo.as_slot))
        except ValueError:
            return result.but(
                status="unusable", cause=f"the tool {tool.name!r} did not return JSON"
            )

    async def _shelf(self, turn: Turn) -> Shelf:
        return Shelf(
            self._backend.files, turn.conversation, (await self._backend.settings()).limits
        )

    async def _send_webhook(
        self, turn: Turn, call: Call, node: nodes.Node, *, patient: bool = True
    ) -> Returned:
        target = node.remind and node.remind.webhook if isinstance(node, nodes.Question) else node
        assert isinstance(target, nodes.WebhookTarget)
        url = target.url or os.environ.get(str(target.url_env))
        secret = os.environ.get(target.secret_env) if target.secret_env else self._webhook_secret
        if not (url and secret):
            unset = (target.secret_env or "TURNKEEPER_WEBHOOK_SECRET") if url else target.url_env
            return Returned(status="failed", cause=f"the webhook needs {unset}, which is not set")
        body = {
            "type": f"flow.{call.kind}",
            "conversationId": turn.conversation,
            "flow": {
                **call.place.flow.model_dump(include={"id", "version"}),
                "node": call.place.node,
            },
            "data": call.arguments,
        }
        while True:
            outcome = await webhooks.deliver(
                url, secret, _key(turn, call), json.dumps(body), target.timeout
            )
            if not outcome.problem:
                return Returned(value=_parsed(outcome.body), repeatable=False)
            # Counted in the record, so that a lost worker neither adds to the count nor resets it.
            failures = await self._backend.calls.count_failure(turn.conversation, call.number)
            if not (outcome.transient and patient) or failures > target.retries:
                return Returned(status="failed", cause=f"the webhook failed: {outcome.problem}")
            await asyncio.sleep(
                min(outcome.retry_after or 2 ** (failures - 2), _LONGEST_PAUSE_SECONDS)
            )

    async def _extract(self, turn: Turn, call: Call, flow: Flow, node: nodes.Extract) -> Returned:
        backend, flows = self._backend, turn.state.flows
        if not isinstance(file := call.arguments.get(node.source), dict):
            return Returned(status="failed", cause=f"{node.source} holds no file")
        reading = await (await self._shelf(turn)).reading(str(file["id"]))
        if reading.problem:
            return Returned(status="failed", cause=f"the file {reading.notice.partition('.')[0]}")
        conversation = await backend.conversations.get(turn.conversation)
        situation = situation_of(flows, turn.state.active_at, conversation.locale)
        empty = (name for name in node.slots if name not in flows.slots)
        slots = {name: expressions.with_choices(flow.slots[name], flows.slots) for name in empty}
        values = await asyncio.to_thread(documents.read_labels, reading.text, slots, situation)
        rest = {name: slot for name, slot in slots.items() if name not in values}
        catalog = await backend.definitions.catalog()
        model = await model_if_any(backend, catalog, conversation)
        is_an_image, hiding = (
            reading.image,
            await for_provider(backend, catalog, conversation, flows),
        )
        reading = hiding.reading(str(file["id"]), reading)
        more = None
        if (
            rest
            and model
            and flow.strictness != "heuristic"
            and (reading.text or (reading.image and model.llm.vision))
        ):
            more = await documents.read_by_model(model, reading, rest, situation)
        if rest and is_an_image and more is None:
            return Returned(
                status="failed", cause="the file is an image, and no model could see it"
            )
        found = hiding.restored(more or {})
        # An image has no text that could bear a model's reading out.
        return (
            Returned(value=values, guesses=found) if is_an_image else Returned(value=found | values)
        )


def _stubbed(sandbox: Sandbox, call: Call, flow: Flow) -> Returned | None:
    """None for what changes nothing outside: a native tool, or reading a file."""
    node = flow.nodes[call.place.node]
    tool, into = getattr(node, "tool", None), getattr(node, "into", None)
    stub = sandbox.stubs.get(call.place.node) or sandbox.stubs.get(tool or "")
    if call.kind == "extract" or (tool in NATIVE_TOOLS and not stub):
        return None
    if stub is None:
        stub = StubResult(returns=flow.slots[into].example() if into else None)
    return Returned(status=stub.status, value=stub.returns, cause="its stub failed", tool=tool)


def _key(turn: Turn, call: Call) -> str:
    return idempotency_key(turn.conversation, call.number)


def _parsed(body: bytes) -> SlotValue:
    with suppress(ValueError):
        parsed: SlotValue = from_json(body)
        return parsed
    return body.decode(errors="replace") or None


def _fit_for_history(result: Returned, node: nodes.Node) -> Returned:
    """A result goes on into the workflow only if a slot wants it, and could hold it."""
    if result.value is None or not getattr(node, "into", None):
        return result.but(value=None)
    if JsonSlot(type="json").accepts(result.value):
        return result
    return result.but(status="unusable", value=None, cause="its result is not JSON of up to 16 KB")
