"""A conversation with no services and no model: the real machine, reader and wording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from turnkeeper.documents.files import FileInfo
from turnkeeper.flows import machine
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.inputs import Amended, FlowInput, Returned, TimeUp
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.state import Effect, FlowState, Step
from turnkeeper.flows.wording import word_step
from turnkeeper.models.local_embeddings import embedder
from turnkeeper.projects.catalog import Catalog
from turnkeeper.understanding import scenes
from turnkeeper.understanding.interpreter import amendment, interpret
from turnkeeper.understanding.reply import Situation

_MOST_TIMERS_IN_ONE_WAIT = 10_000


@dataclass
class Simulation:
    catalog: Catalog
    state: FlowState
    now: datetime
    locale: str | None
    answer_effect: Callable[[Effect, Node], Returned]
    said: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        pins = {id: self.catalog.pin(id).flow for id in self.catalog.flows}
        self._flows: dict[FlowRef, Flow] = {ref: self.catalog.flows[id] for id, ref in pins.items()}

    def give(self, event: FlowInput) -> None:
        """Apply an input, and answer the effects that follow from it."""
        while True:
            step = machine.advance(self._flows, self.state, event, self.now)
            step, worded = word_step(self._flows, step, self.locale)
            self.state = step.state
            self.steps.append(step)
            self.said += [message.text for message in worded]
            self.said += [step.failure.message] if step.failure else []
            if (effect := self.state.effect) is None:
                return
            event = self.answer_effect(
                effect, self._flows[effect.place.flow].nodes[effect.place.node]
            )
            if effect.kind in ("speak", "aside") and event.status == "ok":
                self.said.append(str(event.value))

    def start(self, flow: str, text: str) -> None:
        """As if `text` had triggered it."""
        scene, reply = scenes.opening_scene(self.catalog.flows[flow], text, self._situation())
        answered = interpret(scene, reply).answered
        self.give(
            self.catalog.pin(flow).but(values=answered.values, guesses=answered.other_guesses)
        )

    def say(self, text: str, files: Iterable[FileInfo] = ()) -> None:
        """Once the flow has ended, only a correction has any effect."""
        if not self.state.runs:
            return self._amend(text)
        scene, reply = scenes.current_scene(self._flows, self.state, text, self._situation())
        answered = interpret(scene, reply).answered
        attached = scenes.files_for(scene, files, self.state.slots)
        return self.give(answered.but(values=answered.values | attached))

    def _amend(self, text: str) -> None:
        if ended := self.state.ended:
            scene, reply = scenes.closing_scene(self._flows, self.state, text, self._situation())
            if answered := amendment(scene, reply, just_ended=not ended.turns_since):
                self.give(Amended(reply=answered))
            else:
                self.state = self.state.after_a_turn()

    def _situation(self) -> Situation:
        embed = embedder(self.catalog.settings.router.embedding_model).embed_now
        return scenes.situation_of(self.state, self.now, self.locale, embed)

    def wait(self, seconds: float) -> None:
        until = self.now + timedelta(seconds=seconds)
        for _ in range(_MOST_TIMERS_IN_ONE_WAIT):
            if (deadline := self.state.deadline) is None or deadline > until:
                break
            self.now = deadline
            self.give(TimeUp())
        self.now = until
