"""The calls that a flow asks for: tools, webhooks, and model steps that fill a slot."""

import asyncio
import hashlib
import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress

from pydantic_core import from_json
from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.attempts import waiting_out_outages
from activities.tool_runs import run_tool
from turnkeeper.adapters import webhooks
from turnkeeper.core import calls, context
from turnkeeper.core.context import Line
from turnkeeper.core.flows import expressions, nodes, wording
from turnkeeper.core.flows.definition import Flow
from turnkeeper.core.flows.inputs import Returned
from turnkeeper.core.flows.slots import JsonSlot, SlotValue, TextSlot
from turnkeeper.core.flows.state import Call
from turnkeeper.core.flows.templates import TemplateError
from turnkeeper.core.model_errors import ModelError
from turnkeeper.core.tools import Tool, ToolContext
from turnkeeper.core.turns import Turn
from turnkeeper.services.asking import ask_with_retries, first_object
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import choose_model, named_llm_id
from turnkeeper.services.reading.reply import Reply
from turnkeeper.services.reading.scenes import situation_of
from turnkeeper.services.reading.values import read_value

log = logging.getLogger(__name__)

# During a deploy, another worker may have a tool that this one lacks.
_ATTEMPTS_TO_FIND_A_TOOL = 8
_LONGEST_PAUSE_SECONDS = 60
_MESSAGES_FOR_A_MODEL_STEP = 30


class FlowCalls:
    def __init__(
        self, backend: Backend, tools: Mapping[str, Tool], webhook_secret: str | None
    ) -> None:
        self._backend = backend
        self._tools = tools
        self._webhook_secret = webhook_secret

    @activity.defn(name=calls.MAKE_CALL)
    async def make_call(self, turn: Turn) -> Returned:
        call = turn.state.flows.call
        assert call is not None
        flow = await self._backend.definitions.flow(call.place.flow)
        node = flow.nodes[call.place.node]
        missing = isinstance(node, nodes.ToolCall) and node.tool not in self._tools
        if missing and activity.info().attempt < _ATTEMPTS_TO_FIND_A_TOOL:
            raise ApplicationError("This worker does not have the tool")
        attempt = await self._backend.calls.begin(turn.conversation, call.number)
        if isinstance(attempt, Returned):
            return attempt
        if isinstance(node, nodes.ToolCall):
            result = await self._use_tool(turn, call, node, attempt)
        elif isinstance(node, nodes.ModelStep):
            result = await self._think(turn, call, flow, node)
        else:
            result = await self._send_webhook(turn, call, node)
        return await self._finish(turn, call, _fit_for_history(result, node))

    @waiting_out_outages
    async def _finish(self, turn: Turn, call: Call, result: Returned) -> Returned:
        if result.status != "ok":
            log.warning("%s/%s: %s", call.place.flow.id, call.place.node, result.cause)
        return await self._backend.calls.finish(turn.conversation, call.number, result)

    async def _use_tool(
        self, turn: Turn, call: Call, node: nodes.ToolCall, attempt: int
    ) -> Returned:
        tool = self._tools.get(node.tool)
        if tool is None:
            cause = f"no worker has the tool {node.tool!r}"
            return Returned(
                status="failed" if attempt == 1 else "unknown", cause=cause, repeatable=False
            )
        if attempt > 1 and not tool.signature.safe_to_repeat:
            cause = f"the tool {tool.name!r} was interrupted, and its outcome is unknown"
            return Returned(status="unknown", cause=cause, repeatable=False)
        given = ToolContext(conversation_id=turn.conversation, idempotency_key=_key(turn, call))
        return await run_tool(tool, call.arguments, given, turn.state.flows.slots)

    async def _send_webhook(self, turn: Turn, call: Call, node: nodes.Node) -> Returned:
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
            "flow": {**call.place.flow.model_dump(), "node": call.place.node},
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
            if not outcome.transient or failures > target.retries:
                return Returned(status="failed", cause=f"the webhook failed: {outcome.problem}")
            await asyncio.sleep(
                min(outcome.retry_after or 2 ** (failures - 2), _LONGEST_PAUSE_SECONDS)
            )

    async def _think(self, turn: Turn, call: Call, flow: Flow, node: nodes.ModelStep) -> Returned:
        backend, flows = self._backend, turn.state.flows
        conversation, catalog = (
            await backend.conversations.get(turn.conversation),
            await backend.definitions.catalog(),
        )
        slot = expressions.with_choices(flow.slots[str(node.into)], flows.slots)
        recent = await backend.messages.newest(
            conversation.id, 0, turn.number, _MESSAGES_FOR_A_MODEL_STEP
        )
        try:
            model = await choose_model(backend, catalog, named_llm_id(catalog, conversation))
            task = wording.instruction(node, call.arguments, conversation.locale)
            lines = [line for lines in context.turns_of(recent).values() for line in lines]
            said = context.as_text(context.newest_that_fit(lines, model.llm.prompt_tokens // 2))
            prompt = [
                Line(
                    "system",
                    f"Carry out one step of a form. Reply with only {wording.expects(slot)}.",
                ),
                Line("user", f"The conversation so far:\n{said}\n\nThe step: {task}"),
            ]
            text = (await ask_with_retries(model, prompt, 20_000)).rpartition("</think>")[2].strip()
        except (ModelError, TemplateError) as error:
            code = error.code if isinstance(error, ModelError) else "broken instruction"
            return Returned(status="failed", cause=f"the model gave no answer ({code})")
        if isinstance(slot, TextSlot):
            value: SlotValue = text[: slot.max_length]
        elif isinstance(slot, JsonSlot):
            value = first_object(text)
        else:
            value = read_value(
                slot, Reply(text, situation_of(flows, turn.state.active_at, conversation.locale))
            )
        if not slot.accepts(value):
            return Returned(status="failed", cause=f"the model's answer does not fit {node.into!r}")
        return Returned(value=value)


def _key(turn: Turn, call: Call) -> str:
    # A digest, because the conversation's id is a credential.
    return hashlib.sha256(f"{turn.conversation} {call.number}".encode()).hexdigest()[:32]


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
