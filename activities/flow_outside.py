"""What the effect of a flow's node can do: the `Outside` that it is given."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from activities.attempts import waiting_out_outages
from turnkeeper.agents.toolbox import Toolbox, idempotency_key
from turnkeeper.base.deliveries import Delivery
from turnkeeper.base.exchanges import Exchange, Request
from turnkeeper.connections import sending
from turnkeeper.conversations.turn_context import TurnContext
from turnkeeper.conversations.turns import Turn
from turnkeeper.documents.files import FileInfo
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.slots.base import Slot
from turnkeeper.flows.state import Effect
from turnkeeper.infra.http import webhooks
from turnkeeper.tools.operations import run_operation
from turnkeeper.understanding import documents
from turnkeeper.understanding.scenes import situation_of

_LONGEST_PAUSE_SECONDS = 60


@dataclass
class FlowOutside:
    context: TurnContext
    toolbox: Toolbox
    turn: Turn
    flow: Flow
    effect: Effect
    variables: Mapping[str, str | None]
    attempt: int = 1
    may_retry: bool = True

    def __post_init__(self) -> None:
        self.conversation_id = self.turn.conversation
        self.node = self.flow.nodes[self.effect.place.node]
        self.performer = self.flow.performer(self.effect)
        self._key = idempotency_key(self.conversation_id, self.effect.number)

    @property
    def scope(self) -> Scope:
        return self.flow.scope(self.turn.state.flows)

    @property
    def into(self) -> Slot | None:
        name = self.node.writes().get(("into",)) if self.performer is self.node else None
        return self.flow.slot(name, self.turn.state.flows) if name else None

    def variable(self, name: str) -> str | None:
        return self.variables.get(name)

    def is_safe_to_repeat(self, tool: str) -> bool | None:
        if found := self.toolbox.local.get(tool):
            return found.safe_to_repeat
        _, operation = self.context.catalog.operations.get(tool, (None, None))
        return operation.is_safe_to_repeat if operation else None

    async def run_tool(
        self, name: str, arguments: Mapping[str, SlotValue], sites: Sequence[str] = ()
    ) -> Returned:
        toolbox, context = self.toolbox, self.context
        if name not in toolbox.local and name in context.catalog.operations:
            return await self._run_operation(name, arguments)
        if (tool := toolbox.local.get(name)) is None:
            return Returned(
                status="failed" if self.attempt == 1 else "unknown",
                cause=f"no worker has the tool {name!r}",
                repeatable=False,
            )
        conversation, catalog, files = context.conversation, context.catalog, context.files()
        host = context.host(self.turn.state.flows)
        site_search = toolbox.site_search(
            catalog, conversation.id, self.turn.answering, host.name, tuple(sites) or host.sites
        )
        given = toolbox.context(catalog, conversation, tool, self._key, site_search)
        outcome = await toolbox.run(tool, dict(arguments), given, files)
        result = Returned(
            status=outcome.status,
            cause=outcome.problem.encode(errors="replace").decode()[:500],
            repeatable=tool.safe_to_repeat,
            milliseconds=outcome.milliseconds,
        )
        if not outcome.unusable:
            with suppress(ValueError):
                as_json = waiting_out_outages(files.as_json)
                return result.but(value=await as_json(outcome.value, FileInfo.as_slot))
        return result.but(status="unusable", cause=f"the tool {name!r} did not return JSON")

    async def _run_operation(self, name: str, arguments: Mapping[str, SlotValue]) -> Returned:
        connection, operation = self.context.catalog.operations[name]
        outcome = await run_operation(connection, operation, arguments, self._key)
        is_unusable = bool(outcome.unusable and (self.into or self.effect.rule))
        return Returned(
            status="unusable" if is_unusable else outcome.status,
            value=outcome.value,
            cause=outcome.unusable or outcome.problem[:500],
            repeatable=operation.only_reads,
            milliseconds=outcome.milliseconds,
        )

    async def send(self, connection: str, request: Request) -> Exchange:
        # As it is now, so that a new address or secret also reaches conversations under way.
        if (found := self.context.catalog.connections.get(connection)) is None:
            return Exchange(problem="that connection has been removed")
        return await sending.send(found, request._replace(idempotency_key=self._key))

    async def post(self, url: str, secret: str, body: str, seconds: float) -> Delivery:
        return await webhooks.deliver(url, secret, self._key, body, seconds)

    async def wait_to_retry(self, retries: int, seconds: float | None) -> bool:
        # Counted in the record, so that a lost worker neither adds to the count nor resets it.
        effects = self.context.stores.effects
        failures = await effects.count_failure(self.conversation_id, self.effect.number)
        if failures > retries or not self.may_retry:
            return False
        await asyncio.sleep(min(seconds or 2 ** (failures - 2), _LONGEST_PAUSE_SECONDS))
        return True

    async def read_slots(self, file_id: str, names: Sequence[str]) -> Returned:
        context, flow, flows = self.context, self.flow, self.turn.state.flows
        reading = await context.files().reading(file_id)
        if reading.problem:
            return Returned(status="failed", cause=f"the file {reading.notice.partition('.')[0]}")
        situation = situation_of(flows, self.turn.state.active_at, context.locale)
        empty = (name for name in names if name not in flows.slots)
        slots = {name: flow.slot(name, flows) for name in empty}
        values = await asyncio.to_thread(documents.read_labels, reading.text, slots, situation)
        rest = {name: slot for name, slot in slots.items() if name not in values}
        model, hiding = await context.model_if_any(), await context.placeholders(flows)
        is_an_image = reading.image
        reading = hiding.reading(file_id, reading)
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
