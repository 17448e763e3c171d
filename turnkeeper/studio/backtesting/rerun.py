"""One conversation on the draft: in step with its record, and past the first difference by slot."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Literal, NamedTuple

from turnkeeper.conversations.state import Transition
from turnkeeper.flows import machine
from turnkeeper.flows.definition import Flows
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.inputs import (
    Answered,
    Decided,
    FlowInput,
    HandedBack,
    Moved,
    Resumed,
    Returned,
    Started,
    TimeUp,
    Unscheduled,
)
from turnkeeper.flows.nodes.talking.question import Question
from turnkeeper.flows.nodes.waiting.parking import Expiring
from turnkeeper.flows.nodes.waiting.wait import Wait
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.running.ledger import askable_slots
from turnkeeper.flows.state import INCIDENTAL_EFFECTS, Effect
from turnkeeper.flows.steps import Step
from turnkeeper.flows.wording import word_step
from turnkeeper.studio.backtesting.record import Past, PastInput, Stop, endings_of, path_of
from turnkeeper.understanding import scenes
from turnkeeper.understanding.interpreter import interpret

Verdict = Literal["diverged", "undetermined"]

_MOST_PROJECTED_STEPS = 200


class Difference(NamedTuple):
    verdict: Verdict
    node: str
    """The last that both versions share."""
    reason: str
    instead: str | None = None
    """Where the draft goes."""


class Guessed(NamedTuple):
    """A reply that the draft would ask the visitor to confirm."""

    node: str
    slot: str
    turn: int


@dataclass(frozen=True)
class Result:
    difference: Difference | None
    turn: int | None
    recorded_outcome: str | None
    draft_outcome: str | None
    """None if the flow does not end with what the record holds."""
    guesses: tuple[Guessed, ...] = ()


class Rerun:
    def __init__(self, past: Past, id: str, flows: Flows, callees: tuple[FlowRef, ...]) -> None:
        """`flows` has the draft under every reference to `id` that the record holds."""
        self._past, self._id, self._flows, self._callees = past, id, flows, callees
        self._state = past.conversation.starting_flows.but(visitor=past.conversation.visitor)
        self._steps: list[Step] = []
        self._past_inputs = past.past_inputs()

    def run(self) -> Result:
        recorded = self._outcome(self._past.transitions)
        guesses: tuple[Guessed, ...] = ()
        for past_input in self._past_inputs:
            asking, difference = self._state.asking, self._follow(past_input)
            for run in self._state.runs[-1:]:
                is_new = self._state.asking != asking or isinstance(run.guess, bool)
                if run.guessed and is_new and run.place.flow.id == self._id:
                    guesses += (Guessed(run.place.node, run.guessed, past_input.turn),)
            if difference:
                self._project(past_input)
                return Result(
                    difference, past_input.turn, recorded, self._outcome(self._steps), guesses
                )
        return Result(None, None, recorded, recorded, guesses)

    def _follow(self, past_input: PastInput) -> Difference | None:
        if doubt := self._doubt_about(past_input):
            return doubt
        first, event = len(self._steps), self._event_for(past_input)
        event = self._with_own_schedule(event, past_input)
        if machine.applies(self._state, event):
            self._give(event, past_input.at, list(past_input.results))
        steps = self._steps[first:]
        was, now = path_of(self._past.flows, past_input.transitions), path_of(self._flows, steps)
        shared = Stop.at(place) if (place := past_input.before.waiting_at) else None
        for old, new in zip_longest(was, now):
            if old == new:
                shared = new
            elif not (new is None and self._state.effect) and not (
                old is None and past_input.after.effect
            ):
                return self._parting(past_input, shared, old, new)
        if (effect := self._state.effect) and not past_input.after.effect:
            reason = f"{effect.place.node} would be a different call, with no recorded result."
            return Difference("undetermined", effect.place.node, reason)
        return None if self._state.effect else self._other_ending(past_input, steps, shared)

    def _with_own_schedule(self, event: FlowInput, past_input: PastInput) -> FlowInput:
        """The draft may number its schedules otherwise, so they are matched by key."""
        if not isinstance(event, Started | Unscheduled) or event.schedule is None:
            return event
        keys = {one.key for one in past_input.before.schedules if one.number == event.schedule}
        return event.but(
            schedule=next((s.number for s in self._state.schedules if s.key in keys), 0)
        )

    def _doubt_about(self, past_input: PastInput) -> Difference | None:
        """Whether the recorded input still answers what the draft is waiting for."""
        if (
            not (place := self._state.waiting_at)
            or place.node not in self._past.flows[place.flow].nodes
        ):
            return None
        old, new = (
            flows[place.flow].nodes[place.node] for flows in (self._past.flows, self._flows)
        )
        event, reason = past_input.event, None
        if old.type != new.type or (isinstance(event, Answered) and old.writes() != new.writes()):
            reason = f"{place.node} waits for something else, which the record does not have."
        elif isinstance(event, Resumed) and set(new.writes().values()) - set(event.values):
            reason = f"{place.node} expects data that the recorded call did not have."
        elif (
            isinstance(event, TimeUp)
            and isinstance(new, Expiring)
            and self._waits_longer(past_input)
        ):
            reason = f"{place.node} would wait longer, and what would have come is not recorded."
        return Difference("undetermined", place.node, reason) if reason else None

    def _waits_longer(self, past_input: PastInput) -> bool:
        was, now = past_input.before.deadline, self._state.deadline
        # The record's clock is that of each commit, a moment after the machine's.
        return bool(
            was and (now is None or now - was > timedelta(seconds=1)) and self._is_retimed()
        )

    def _is_retimed(self) -> bool:
        place = self._state.runs[-1].place
        old, new = (
            flows[place.flow].nodes.get(place.node) for flows in (self._past.flows, self._flows)
        )
        return getattr(old, "timeout", None) != getattr(new, "timeout", None)

    def _event_for(self, past_input: PastInput) -> FlowInput:
        event, parked = past_input.event, self._state.parked
        if isinstance(event, Started | Moved):
            known = {ref.id for ref in (event.flow, *event.callees)}
            return event.but(
                callees=(*event.callees, *(r for r in self._callees if r.id not in known))
            )
        if isinstance(event, Decided | Resumed) and parked:
            too_late = parked.until and parked.until < past_input.at and self._is_retimed()
            return TimeUp() if too_late else event.but(wait=parked.number)
        return self._reread(past_input, event) if isinstance(event, Answered) else event

    def _reread(self, past_input: PastInput, recorded: Answered) -> Answered:
        """The recorded reading, perhaps a model's, stands unless the draft reads it otherwise."""
        entry, sides = (
            self._past.entries.get(past_input.turn),
            (
                (self._past.flows, past_input.before),
                (self._flows, self._state),
            ),
        )
        if recorded.outdated or not (entry and self._state.runs and past_input.before.runs):
            return recorded
        old, new = (
            (askable_slots(*side), side[0][side[1].runs[-1].place.flow].commands) for side in sides
        )
        if old == new:
            return recorded
        situation = scenes.situation_of(self._state, entry.at, self._past.conversation.locale)
        was, now = (
            interpret(*scenes.current_scene(*side, entry.content, situation)).answered
            for side in sides
        )
        return recorded if was == now else now

    def _give(self, event: FlowInput, at: datetime, results: list[tuple[Effect, Returned]]) -> None:
        """Apply an input, and answer the effects that follow from it as far as `results` can."""
        answer: FlowInput | None = event
        while answer:
            step = machine.advance(self._flows, self._state, answer, at)
            step, _ = word_step(self._flows, step, self._past.conversation.locale)
            self._steps.append(step)
            self._state = step.state
            answer = self._result_for(step.state.effect, results) if step.state.effect else None

    def _result_for(
        self, effect: Effect, results: list[tuple[Effect, Returned]]
    ) -> Returned | None:
        for index, (recorded, _) in enumerate(results):
            if self._is_same_effect(recorded, effect):
                return results.pop(index)[1]
        return Returned() if effect.kind in INCIDENTAL_EFFECTS else None

    def _is_same_effect(self, recorded: Effect, effect: Effect) -> bool:
        if recorded.kind != effect.kind or effect.kind in INCIDENTAL_EFFECTS:
            return (recorded.kind, recorded.place.node) == (effect.kind, effect.place.node)
        old = self._past.flows[recorded.place.flow].nodes[recorded.place.node]
        new = self._flows[effect.place.flow].nodes[effect.place.node]
        alike = old.effect_settings() == new.effect_settings()
        if effect.rule:
            sides = (self._past.flows, recorded), (self._flows, effect)
            alike = len({repr(flows[e.place.flow].performer(e)) for flows, e in sides}) == 1
        return alike and recorded.arguments == effect.arguments

    def _parting(
        self, past_input: PastInput, shared: Stop | None, old: Stop | None, new: Stop | None
    ) -> Difference:
        node = shared.node if shared else "(start)"
        resting = self._state.waiting_at
        if new and resting and Stop.at(resting) == new:
            was_there = any(
                ref.id == new.flow and new.node in flow.nodes
                for ref, flow in self._past.flows.items()
            )
            if not was_there and self._recorded_input(past_input) is None:
                reason = f"{new.node} is new, and the record has no answer to it."
                return Difference("undetermined", node, reason, new.node)
        stays = "would ask again" if resting else "would end"
        if resting and self._state.runs[-1].guessed:
            stays = "would ask the visitor to confirm a guess"
        does = f"would go to {new.node}" if new else stays
        did = f"went to {old.node}" if old else "stayed" if past_input.after.runs else "ended"
        return Difference(
            "diverged", node, f"The draft {does}, where the record {did}.", new and new.node
        )

    def _other_ending(
        self, past_input: PastInput, steps: list[Step], shared: Stop | None
    ) -> Difference | None:
        node = shared.node if shared else "(start)"
        for old, new in zip_longest(endings_of(past_input.transitions), endings_of(steps)):
            if not (old and new and old.outcome == new.outcome):
                does, did = (f"end as {e.outcome}" if e else "go on" for e in (new, old))
                return Difference("diverged", node, f"The draft would {does}, and not {did}.")
            was, now = old.submitted or {}, new.submitted or {}
            if changed := sorted(
                name for name in was.keys() & now.keys() if was[name] != now[name]
            ):
                return Difference("diverged", node, f"The draft would submit another {changed[0]}.")
        return None

    def _project(self, past_input: PastInput) -> None:
        """Go on with whatever the record holds for each step, wherever it was given."""
        results = [pair for one in self._past_inputs for pair in one.results]
        for _ in range(_MOST_PROJECTED_STEPS):
            before = self._state
            if not before.runs or (event := self._recorded_input(past_input)) is None:
                return
            self._give(event, past_input.at, results)
            if self._state.waiting_at == before.waiting_at:
                return

    def _recorded_input(self, past_input: PastInput) -> FlowInput | None:
        state = self._state
        if state.effect:
            return self._result_for(
                state.effect, [pair for one in self._past_inputs for pair in one.results]
            )
        place = state.runs[-1].place
        node = self._flows[place.flow].node_of(state.runs[-1])
        if isinstance(node, Question):
            value = _last_held(node.slot, self._past_inputs)
            return None if value is None else Answered(values={node.slot: value})
        if isinstance(node, Wait):
            return TimeUp()
        for later in (one for one in self._past_inputs if one.at >= past_input.at):
            event, then = later.event, later.before.waiting_at
            if (
                then
                and Stop.at(then) == Stop.at(place)
                and isinstance(event, Decided | Resumed | TimeUp | HandedBack)
            ):
                if isinstance(event, Decided | Resumed) and state.parked:
                    event = event.but(wait=state.parked.number)
                return event if machine.applies(state, event) else None
        return None

    def _outcome(self, steps: Sequence[Step | Transition]) -> str | None:
        own = [e.outcome for e in endings_of(steps) if e.flow.id == self._id]
        return next(iter(own or [ending.outcome for ending in endings_of(steps)]), None)


def _last_held(slot: str, past_inputs: list[PastInput]) -> SlotValue:
    held = (
        past_input.after.slots[slot]
        for past_input in reversed(past_inputs)
        if slot in past_input.after.slots
    )
    return next(held, None)
