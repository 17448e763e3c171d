"""The calls that a flow asks for: tools, webhooks, and reading a document."""

import asyncio
import json
import logging
import os
from contextlib import suppress
from datetime import UTC, datetime

from pydantic_core import from_json

from activities.attempts import look_elsewhere, stop_was_requested, waiting_out_outages
from activities.registering import implements
from turnkeeper.agents.toolbox import Toolbox, idempotency_key
from turnkeeper.conversations import activity_types
from turnkeeper.conversations.incidents import Incident
from turnkeeper.conversations.state import Sandbox, StubResult
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.turn_context import TurnContext
from turnkeeper.conversations.turns import Turn
from turnkeeper.documents.files import FileInfo
from turnkeeper.flows import expressions, nodes
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.slots import JsonSlot, SlotValue
from turnkeeper.flows.state import Effect
from turnkeeper.infra.http import webhooks
from turnkeeper.tools.native.registry import NATIVE_TOOLS
from turnkeeper.tools.running import interrupted
from turnkeeper.understanding import documents
from turnkeeper.understanding.scenes import situation_of

log = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 60
_SECONDS_AFTER_A_STOP = 3
_WEBHOOKS = ("webhook", "reminder")


class FlowEffects:
    def __init__(
        self, stores: ConversationStores, toolbox: Toolbox, webhook_secret: str | None
    ) -> None:
        self._stores = stores
        self._toolbox = toolbox
        self._webhook_secret = webhook_secret

    @implements(activity_types.RUN_EFFECT)
    async def run(self, turn: Turn) -> Returned:
        effect = turn.state.flows.effect
        assert effect is not None
        flow = await self._stores.definitions.flow(effect.place.flow)
        node = flow.nodes[effect.place.node]
        context = await TurnContext.load(self._stores, turn.conversation)
        if (sandbox := context.conversation.sandbox) and (stub := _stubbed(sandbox, effect, flow)):
            return _fit_for_history(stub, node)
        if isinstance(node, nodes.ToolNode) and node.tool not in self._toolbox.local:
            look_elsewhere()
        attempt = await self._stores.effects.begin(turn.conversation, effect.number)
        if isinstance(attempt, Returned):
            return attempt
        making = asyncio.ensure_future(self._make(context, turn, effect, flow, attempt))
        try:
            return await asyncio.shield(making)
        except asyncio.CancelledError:
            if not stop_was_requested():
                raise
            return await self._after_a_stop(turn, effect, node, making)
        finally:
            making.cancel()

    async def _make(
        self, context: TurnContext, turn: Turn, effect: Effect, flow: Flow, attempt: int
    ) -> Returned:
        node = flow.nodes[effect.place.node]
        if isinstance(node, nodes.ToolNode):
            result = await self._use_tool(context, turn, effect, node, attempt)
            result = _fit_for_history(result, node).but(tool=node.tool)
        elif isinstance(node, nodes.Extract):
            result = await self._extract(context, turn, effect, flow, node)
        else:
            result = _fit_for_history(await self._send_webhook(turn, effect, node), node)
        return await self._finish(turn, effect, result)

    async def _after_a_stop(
        self, turn: Turn, effect: Effect, node: nodes.Node, making: asyncio.Future[Returned]
    ) -> Returned:
        """An effect gets a moment to finish. Any other call is taken up again with the flow."""
        tool = self._toolbox.local.get(node.tool) if isinstance(node, nodes.ToolNode) else None
        at_most_once = tool and not tool.safe_to_repeat
        if at_most_once or effect.kind in _WEBHOOKS:
            await asyncio.wait([making], timeout=_SECONDS_AFTER_A_STOP)
        if making.done():
            return making.result()
        if not (tool and at_most_once):
            return Returned(status="stopped")
        cause = f"the visitor stopped waiting for the tool {tool.name!r}, so its outcome is unknown"
        result = Returned(status="unknown", cause=cause, repeatable=False, tool=tool.name)
        return await self._finish(turn, effect, result)

    async def again(self, context: TurnContext, turn: Turn, effect: Effect) -> Returned:
        """Once more, at an operator's word."""
        node = (await self._stores.definitions.flow(effect.place.flow)).nodes[effect.place.node]
        if isinstance(node, nodes.ToolNode):
            return await self._use_tool(context, turn, effect, node, attempt=1)
        return await self._send_webhook(turn, effect, node, patient=False)

    @waiting_out_outages
    async def _finish(self, turn: Turn, effect: Effect, result: Returned) -> Returned:
        subject = f"{effect.place.flow.id}/{effect.place.node}"
        if result.status != "ok":
            # What follows a tool's own cause may quote a visitor.
            log.warning(
                "%s: %s", subject, result.cause.partition(": ")[0] if result.tool else result.cause
            )
        if result.status == "unknown" or (result.status == "failed" and effect.kind in _WEBHOOKS):
            incident = Incident.of_effect(
                turn.conversation, effect, result.cause, datetime.now(UTC)
            )
            await self._stores.incidents.report(incident)
        return await self._stores.effects.finish(turn.conversation, effect.number, result)

    async def _use_tool(
        self, context: TurnContext, turn: Turn, effect: Effect, node: nodes.ToolNode, attempt: int
    ) -> Returned:
        tool = self._toolbox.local.get(node.tool)
        if tool is None:
            cause = f"no worker has the tool {node.tool!r}"
            return Returned(
                status="failed" if attempt == 1 else "unknown", cause=cause, repeatable=False
            )
        if attempt > 1 and not tool.safe_to_repeat:
            return Returned(status="unknown", cause=interrupted(tool.name).cause, repeatable=False)
        conversation, catalog, files = context.conversation, context.catalog, context.files()
        host = context.host(turn.state.flows)
        site_search = self._toolbox.site_search(
            catalog, conversation.id, turn.answering, host.name, node.sites or host.sites
        )
        given = self._toolbox.context(catalog, conversation, tool, _key(turn, effect), site_search)
        outcome = await self._toolbox.run(tool, effect.arguments, given, files)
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
            as_json = waiting_out_outages(files.as_json)
            return result.but(value=await as_json(outcome.value, FileInfo.as_slot))
        except ValueError:
            return result.but(
                status="unusable", cause=f"the tool {tool.name!r} did not return JSON"
            )

    async def _send_webhook(
        self, turn: Turn, effect: Effect, node: nodes.Node, *, patient: bool = True
    ) -> Returned:
        target = node.remind and node.remind.webhook if isinstance(node, nodes.Question) else node
        assert isinstance(target, nodes.WebhookTarget)
        url = target.url or os.environ.get(str(target.url_env))
        secret = os.environ.get(target.secret_env) if target.secret_env else self._webhook_secret
        if not (url and secret):
            unset = (target.secret_env or "TURNKEEPER_WEBHOOK_SECRET") if url else target.url_env
            return Returned(status="failed", cause=f"the webhook needs {unset}, which is not set")
        body = {
            "type": f"flow.{effect.kind}",
            "conversationId": turn.conversation,
            "flow": {
                **effect.place.flow.model_dump(include={"id", "version"}),
                "node": effect.place.node,
            },
            "data": effect.arguments,
        }
        while True:
            outcome = await webhooks.deliver(
                url, secret, _key(turn, effect), json.dumps(body), target.timeout
            )
            if not outcome.problem:
                return Returned(value=_parsed(outcome.body), repeatable=False)
            # Counted in the record, so that a lost worker neither adds to the count nor resets it.
            failures = await self._stores.effects.count_failure(turn.conversation, effect.number)
            if not (outcome.transient and patient) or failures > target.retries:
                return Returned(status="failed", cause=f"the webhook failed: {outcome.problem}")
            await asyncio.sleep(
                min(outcome.retry_after or 2 ** (failures - 2), _LONGEST_PAUSE_SECONDS)
            )

    async def _extract(
        self, context: TurnContext, turn: Turn, effect: Effect, flow: Flow, node: nodes.Extract
    ) -> Returned:
        flows = turn.state.flows
        if not isinstance(file := effect.arguments.get(node.source), dict):
            return Returned(status="failed", cause=f"{node.source} holds no file")
        reading = await context.files().reading(str(file["id"]))
        if reading.problem:
            return Returned(status="failed", cause=f"the file {reading.notice.partition('.')[0]}")
        situation = situation_of(flows, turn.state.active_at, context.locale)
        empty = (name for name in node.slots if name not in flows.slots)
        slots = {name: expressions.with_choices(flow.slots[name], flows.slots) for name in empty}
        values = await asyncio.to_thread(documents.read_labels, reading.text, slots, situation)
        rest = {name: slot for name, slot in slots.items() if name not in values}
        model, hiding = await context.model_if_any(), await context.placeholders(flows)
        is_an_image = reading.image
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


def _stubbed(sandbox: Sandbox, effect: Effect, flow: Flow) -> Returned | None:
    """None for what changes nothing outside: a native tool, or reading a file."""
    node = flow.nodes[effect.place.node]
    tool, into = getattr(node, "tool", None), getattr(node, "into", None)
    stub = sandbox.stubs.get(effect.place.node) or sandbox.stubs.get(tool or "")
    if effect.kind == "extract" or (tool in NATIVE_TOOLS and not stub):
        return None
    if stub is None:
        stub = StubResult(returns=flow.slots[into].example() if into else None)
    return Returned(status=stub.status, value=stub.returns, cause="its stub failed", tool=tool)


def _key(turn: Turn, effect: Effect) -> str:
    return idempotency_key(turn.conversation, effect.number)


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
