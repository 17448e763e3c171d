"""A conversation with no services and no model: the real machine, reader and wording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from turnkeeper.documents.files import FileInfo
from turnkeeper.flows import machine
from turnkeeper.flows.actions.base import Performer
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.inputs import Abandoned, Amended, Answered, FlowInput, Returned, TimeUp
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.state import Effect, FlowState
from turnkeeper.flows.steps import Step
from turnkeeper.flows.wording import Worded, word_step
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
    answer_effect: Callable[[Effect, Performer], Returned]
    said: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    shown: list[Worded] = field(default_factory=list)

    def __post_init__(self) -> None:
        pins = {id: self.catalog.pin(id).flow for id in self.catalog.flows}
        self._flows: dict[FlowRef, Flow] = {ref: self.catalog.flows[id] for id, ref in pins.items()}

    def give(self, event: FlowInput) -> None:
        """Apply an input, and answer the effects that follow from it."""
        self.state = self.state.but(visitor=self.state.visitor.but(locale=self.locale))
        while True:
            step = machine.advance(self._flows, self.state, event, self.now)
            step, worded = word_step(self._flows, step, self.locale)
            self.state = step.state
            self.steps.append(step)
            self.shown += worded
            self.said += [message.text for message in worded]
            self.said += [card.as_text for message in worded for card in message.cards]
            self.said += [step.failure.message] if step.failure else []
            if (effect := self.state.effect) is None:
                return
            event = self.answer_effect(effect, self._flows[effect.place.flow].performer(effect))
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
            self._amend(text)
            return None
        scene, reply = scenes.current_scene(self._flows, self.state, text, self._situation())
        if switch := scenes.switch_of([scene.flow], scene, text, self.locale):
            self.locale = switch.locale
            if switch.asked_for:
                return self.give(Answered(command="repeat"))
            self.state = self.state.but(visitor=self.state.visitor.but(locale=self.locale))
            scene, reply = scenes.current_scene(self._flows, self.state, text, self._situation())
        answered = interpret(scene, reply).answered
        if scene.is_parked and answered.aside and self._amend(text):
            return None
        attached = scenes.files_for(scene, files, self.state.slots)
        return self.give(answered.but(values=answered.values | attached))

    def _amend(self, text: str) -> bool:
        if ended := self.state.ended:
            scene, reply = scenes.closing_scene(self._flows, self.state, text, self._situation())
            if answered := amendment(scene, reply, just_ended=not ended.turns_since):
                self.give(Amended(reply=answered))
                return True
            self.state = self.state.after_a_turn()
        return False

    def _situation(self) -> Situation:
        embed = embedder(self.catalog.settings.router.embedding_model).embed_now
        return scenes.situation_of(self.state, self.now, self.locale, embed)

    @property
    def next_moment(self) -> datetime | None:
        """Of a timer, a timeout, a reminder or a schedule."""
        moments = (self.state.deadline, *(schedule.at for schedule in self.state.schedules))
        return min(filter(None, moments), default=None)

    def leave(self) -> None:
        """The visitor goes away, and the conversation closes."""
        if machine.applies(self.state, Abandoned()):
            self.give(Abandoned())

    def wait(self, seconds: float) -> None:
        until = self.now + timedelta(seconds=seconds)
        for _ in range(_MOST_TIMERS_IN_ONE_WAIT):
            if (moment := self.next_moment) is None or moment > until:
                break
            self.now = moment
            due = next((one for one in self.state.schedules if one.at == moment), None)
            self.give(self.catalog.pin(due.flow).but(schedule=due.number) if due else TimeUp())
        self.now = until
