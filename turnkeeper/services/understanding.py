"""Turning an inbox entry into the flow machine's input: the reader, the router and the model."""

import asyncio
import logging
import traceback
from datetime import UTC, datetime

from turnkeeper.adapters.environment import with_overrides
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.definitions import Catalog
from turnkeeper.core.flows import machine
from turnkeeper.core.flows.inputs import Answered, Started
from turnkeeper.core.flows.state import FlowState
from turnkeeper.core.messages import Message
from turnkeeper.core.records import RouterDecision, Routing
from turnkeeper.services import router
from turnkeeper.services.analytics.assigning import with_variants
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import Chosen, model_if_any
from turnkeeper.services.reading import scenes
from turnkeeper.services.reading.by_model import read_with_model
from turnkeeper.services.reading.interpreter import Reading, interpret
from turnkeeper.services.reading.picker import Scene
from turnkeeper.services.reading.reply import Reply
from turnkeeper.services.starting import Address

log = logging.getLogger(__name__)


def topics_of(
    catalog: Catalog, conversation: Conversation, state: FlowState
) -> dict[str, router.Topic]:
    """The flows that a message may start, or return to."""
    running = [run.pinned[0].id for run in state.runs]
    flows = {id: catalog.flows[id] for id in Address.of(conversation).flows(catalog)}
    return {
        id: router.Topic(flow.name.replace("_", " "), flow.trigger.texts)
        for id, flow in flows.items()
        if flow.trigger and flow.trigger.texts
        if flow.trigger.mode == "always" or id in running or id not in state.started
    }


class Understanding:
    def __init__(
        self,
        backend: Backend,
        catalog: Catalog,
        conversation: Conversation,
        state: FlowState,
        entry: Message,
    ) -> None:
        self._backend = backend
        self._catalog = catalog
        self._conversation = conversation
        self._state = state
        self._entry = entry
        self._situation = scenes.situation_of(state, entry.at, conversation.locale)

    async def flow_to_start(self) -> Started | None:
        entry = self._entry
        if entry.starts:
            await self._record(Routing(flow=entry.starts.id, method="manual"))
            return await self._varied(Started(flow=entry.starts, callees=entry.callees))
        running = [run.pinned[0].id for run in self._state.runs]
        topics = topics_of(self._catalog, self._conversation, self._state)
        if not (topics.keys() - running[-1:] and entry.content.strip()):
            return None
        settings = with_overrides(self._catalog.settings).router
        arbiter = self._backend.routing, self._model
        chosen = await self._record(await router.route(settings, topics, entry.content, arbiter))
        if chosen not in topics or chosen in running[-1:]:
            return None
        started = await self._varied(self._catalog.pin(chosen))
        scene, reply = scenes.opening_scene(
            await self._backend.definitions.flow(started.flow), entry.content, self._situation
        )
        answered = await self._with_model(scene, reply, await _interpret(scene, reply))
        return started.but(values=answered.values | scenes.files_for(scene, entry.files, {}))

    async def typed_answer(self) -> Answered | None:
        """None if the router or the model has a say. It writes nothing, and is quick."""
        if self._entry.starts:
            return None
        scene, _, reading = await self._read()
        return self._settled(scene, reading)

    async def input_for_flow(self) -> Started | Answered:
        if self._entry.starts and (started := await self.flow_to_start()):
            return started
        scene, reply, reading = await self._read()
        if settled := self._settled(scene, reading):
            return settled
        if not reading.answered.values and (started := await self.flow_to_start()):
            return started
        return await self._with_model(scene, reply, reading)

    async def _read(self) -> tuple[Scene, Reply, Reading]:
        flows = await self._backend.definitions.flows(machine.flows_needed(self._state))
        scene, reply = scenes.current_scene(
            flows, self._state, self._entry.content, self._situation
        )
        return scene, reply, await _interpret(scene, reply)

    def _settled(self, scene: Scene, reading: Reading) -> Answered | None:
        if not scene.asked or reading.answered.command:
            return reading.answered
        if attached := scenes.files_for(scene, self._entry.files, self._state.slots):
            return reading.answered.but(values=reading.answered.values | attached)
        if not self._entry.content.strip():
            return Answered()
        plain = reading.answered.values and not _wants_model(scene, reading)
        return reading.answered if plain else None

    async def _with_model(self, scene: Scene, reply: Reply, reading: Reading) -> Answered:
        if _wants_model(scene, reading) and (model := await self._model()):
            judge = _is_judged(scene, reading)
            return await read_with_model(model, scene, reply, reading.answered, judge=judge)
        return reading.answered

    async def _varied(self, started: Started) -> Started:
        return await with_variants(self._backend, self._catalog, self._conversation, started)

    async def _model(self) -> Chosen | None:
        return await model_if_any(self._backend, self._catalog, self._conversation)

    async def _record(self, routing: Routing) -> str | None:
        """The first decision for a turn stands, so that a retry cannot change its mind."""
        decision = RouterDecision(
            **dict(routing),
            conversation=self._conversation.id,
            turn=self._entry.turn,
            at=datetime.now(UTC),
        )
        return (await self._backend.routing.add(decision)).flow


def _is_judged(scene: Scene, reading: Reading) -> bool:
    return scene.flow.strictness == "judge" and bool(reading.answered.values)


def _wants_model(scene: Scene, reading: Reading) -> bool:
    return _is_judged(scene, reading) or (reading.doubtful and scene.flow.strictness != "heuristic")


async def _interpret(scene: Scene, reply: Reply) -> Reading:
    # In a thread, because the first use of a locale loads its data.
    try:
        return await asyncio.to_thread(interpret, scene, reply)
    # Retrying would fail the same way for ever, and no reply may block its conversation.
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        log.error("Reading a reply raised %s in %s.", type(error).__name__, place.name)
        return Reading(Answered(), doubtful=True)
