"""The machine's working copy of the state during one step, and its record of what it did."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import accumulate, takewhile
from typing import Any

from turnkeeper.base.errors import Failure
from turnkeeper.base.json_values import size_of
from turnkeeper.flows import expressions, templates
from turnkeeper.flows.definition import Flow, Flows
from turnkeeper.flows.nodes.base import Node, NodeError
from turnkeeper.flows.nodes.question import Question
from turnkeeper.flows.refs import NodeRef
from turnkeeper.flows.slots.base import Slot, SlotValue
from turnkeeper.flows.state import (
    Edge,
    Effect,
    Ending,
    FlowState,
    Origin,
    Passed,
    Run,
    SlotWrite,
    Speak,
    Step,
    may_act,
)
from turnkeeper.languages.phrases import GUESS_PHRASES, PhraseName

# So that a loop's last pass costs no more than an early one.
_TRAIL_BYTES = 64_000
# Undone entries also hold what the slots do now.
_UNDONE_BYTES = _TRAIL_BYTES + expressions.MAX_SLOTS_BYTES


def askable_slots(flows: Flows, state: FlowState) -> dict[str, Slot]:
    """What a reply may fill: slots that have a question, in the flows entered so far."""
    run = state.runs[-1]
    places = [*(passed.place for passed in run.trail), *run.callers, run.place]
    # The active flow comes last, so that its declaration of a shared slot wins.
    entered = [flows[ref] for ref in reversed(dict.fromkeys(p.flow for p in reversed(places)))]
    return {
        question.slot: expressions.with_choices(flow.slots[question.slot], state.slots)
        for flow in entered
        for question in flow.questions().values()
    }


class Ledger:
    def __init__(self, flows: Flows, state: FlowState, now: datetime) -> None:
        self.flows = flows
        self.state = state
        self.now = now
        self.visits: list[NodeRef] = []
        self.endings: list[Ending] = []
        self.failure: Failure | None = None
        self.recorded_bytes = 0
        self._speech: list[Speak] = []
        self._edges: list[Edge] = []
        self._writes: list[SlotWrite] = []
        self._audited = dict(state.slots)
        self._question_before = _question_in(state)

    @property
    def run(self) -> Run:
        return self.state.runs[-1]

    @property
    def flow(self) -> Flow:
        return self.flows[self.run.place.flow]

    @property
    def node(self) -> Node:
        return self.flow.nodes[self.run.place.node]

    @property
    def slots(self) -> Mapping[str, SlotValue]:
        return self.state.slots

    def update(self, **changes: Any) -> None:
        self.state = self.state.but(runs=(*self.state.runs[:-1], self.run.but(**changes)))

    def next_number(self) -> int:
        self.state = self.state.but(counter=self.state.counter + 1)
        return self.state.counter

    def slot(self, name: str) -> Slot:
        return expressions.with_choices(self.flow.slots[name], self.slots)

    def can_hold(self, name: str, slot: Slot, value: SlotValue) -> bool:
        room = expressions.MAX_SLOTS_BYTES
        return slot.accepts(value) and size_of({**self.slots, name: value}) <= room

    def put(self, values: Mapping[str, SlotValue]) -> None:
        """Change slots with no entry in the audit, as when undoing and redoing. None clears one."""
        slots = {k: v for k, v in {**self.slots, **values}.items() if v is not None}
        self.state = self.state.but(slots=slots)

    def write(self, name: str, value: SlotValue, origin: Origin, slot: Slot | None = None) -> None:
        value = slot.as_stored(value) if slot else value
        self.put({name: value})
        if (old := self._audited.get(name)) != value:
            place = self.state.waiting_at
            self._writes.append(
                SlotWrite(slot=name, old=old, new=value, origin=origin, place=place)
            )
            self._audited[name] = value
            self.recorded_bytes += size_of([old, value])

    def offer(self, *names: str) -> None:
        self.update(offered=tuple(sorted({*self.run.offered, *names})))

    def values_of(self, names: Iterable[str]) -> dict[str, SlotValue]:
        return {name: self.slots[name] for name in sorted(names) if name in self.slots}

    def store(self, name: str, value: SlotValue, origin: Origin) -> None:
        """Set a slot to what a node produced. None clears it."""
        slot = self.slot(name)
        if value is not None and not self.can_hold(name, slot, value):
            raise NodeError(f"its result does not fit the {slot.type} slot {name!r}")
        self.write(name, value, origin, slot)
        if self.last_asked(name) is None:
            self.offer(name)

    def usable(self, values: Mapping[str, SlotValue]) -> dict[str, SlotValue]:
        """Those that a reply may fill a slot with."""
        slots = askable_slots(self.flows, self.state)
        return {
            name: value
            for name, value in values.items()
            if name in slots and self.can_hold(name, slots[name], value)
        }

    def last_asked(self, slot: str) -> int | None:
        """Where on the trail that slot was last asked for."""
        return max((i for i, p in enumerate(self.run.trail) if p.asked == slot), default=None)

    def is_at(self, passed: Passed) -> bool:
        return (passed.place, passed.callers) == (self.run.place, self.run.callers)

    def names_read(self, place: NodeRef | None = None) -> set[str]:
        """The slots that a node's result depends on; by default, the current node's."""
        place = place or self.run.place
        flow = self.flows[place.flow]
        return flow.nodes[place.node].reads(flow)

    def inputs_digest(self) -> str:
        if not (names := self.names_read()):
            return ""
        encoded = json.dumps(self.values_of(names), sort_keys=True).encode()
        return hashlib.sha256(encoded).hexdigest()[:16]

    def speak(self, phrase: PhraseName | None = None, about: str | None = None) -> None:
        names = self.node.slots_in_texts(self.flow) | ({about} if about else set())
        if phrase:
            names |= templates.words_in(self.flow.wording.get(phrase, {}).values())
        if isinstance(self.node, Question):
            for source in self.flow.slots[self.node.slot].expressions().values():
                names |= expressions.names_in(source)
        speak = Speak(
            place=self.run.place,
            phrase=phrase,
            about=about,
            values=self.values_of(names),
            guess=self.run.guess if phrase in GUESS_PHRASES else None,
            offers=self.state.offers if phrase == "which_flow" else (),
        )
        self._speech.append(speak)
        self.recorded_bytes += size_of(speak.values)

    def request(self, kind: str, arguments: dict[str, SlotValue] | None = None) -> None:
        if arguments is None:
            arguments = self.values_of(self.node.slots_in_texts(self.flow))
        again = self.run.stopped_effect if may_act(kind) else None
        effect = Effect(
            number=again or self.next_number(), kind=kind, place=self.run.place, arguments=arguments
        )
        self.state = self.state.but(effect=effect)

    def _remember(
        self,
        edge: str,
        before: Mapping[str, SlotValue] | None = None,
        *,
        irreversible: bool = False,
    ) -> None:
        run, node = self.run, self.node
        passed = Passed(
            place=run.place,
            callers=run.callers,
            edge=edge,
            asked=node.slot if isinstance(node, Question) else None,
            inputs=self.inputs_digest(),
            values=dict(before or {}),
            locks=tuple(sorted(self.names_read())) if irreversible else None,
        )
        self.update(trail=(*run.trail, passed))

    def leave(
        self,
        edge: str,
        before: Mapping[str, SlotValue] | None = None,
        *,
        irreversible: bool = False,
    ) -> bool:
        """`follow`, for a node that a correction has to undo. `before` is what its slots held."""
        self._remember(edge, before, irreversible=irreversible)
        return self.follow(edge)

    def follow(self, edge: str) -> bool:
        """Always true, for a node to return: the flow has moved on."""
        place, to = self.run.place, self.node.edges()[edge]
        self._edges.append(Edge(place=place, label=edge, to=to))
        if self.node.relies_on_what_it_reads:
            self.update(used=tuple(sorted({*self.run.used, *self.names_read()})))
        self.move_to(place.but(node=to))
        return True

    def pass_as_before(self) -> bool:
        """Pass the current node on an entry that a correction undid, if one still holds."""
        found = next((p for p in self.run.undone if self.node.still_holds(self, p)), None)
        if found is None:
            return False
        self.update(undone=tuple(passed for passed in self.run.undone if passed is not found))
        before = {name: self.slots.get(name) for name in found.values}
        self._remember(found.edge, before, irreversible=found.locks is not None)
        self.put(found.values)
        return self.follow(found.edge)

    def move_to(self, place: NodeRef) -> None:
        self.update(place=place, retries=0, reminders=0, remind_at=None, parked=None)
        self.update(stopped_effect=None)
        self.drop_guess()

    def drop_guess(self) -> None:
        self.update(guess=None, guessed=None)

    def step(self) -> Step:
        # Whatever a correction took away and did not give back.
        for name in sorted({*self._audited, *self.slots}):
            self.write(name, self.slots.get(name), "node")
        is_new = self._edges or _question_in(self.state) != self._question_before
        runs, ended = tuple(map(_bounded, self.state.runs)), self.state.ended
        return Step(
            state=self.state.but(
                runs=runs,
                ended=ended and ended.but(run=_bounded(ended.run)),
                asking=self.state.asking + bool(is_new),
            ),
            speech=tuple(self._speech),
            visits=tuple(self.visits),
            edges=tuple(self._edges),
            writes=tuple(self._writes),
            endings=tuple(self.endings),
            failure=self.failure,
        )


def _bounded(run: Run) -> Run:
    """Only the oldest entries can go. With a gap, coming forward again would miss out steps."""
    kept = _how_many_fit(reversed(run.trail), _TRAIL_BYTES)
    dropped, trail = run.trail[: len(run.trail) - kept], run.trail[len(run.trail) - kept :]
    # Without its entry, an effect would be repeated. Any other step can be taken again.
    fitting = _how_many_fit(run.undone, _UNDONE_BYTES)
    effects = (passed for passed in run.undone[fitting:] if passed.locks is not None)
    return run.but(
        trail=trail,
        undone=(*run.undone[:fitting], *effects),
        used=tuple(sorted({*run.used, *(name for p in dropped for name in p.locks or ())})),
        settled=tuple(sorted({*run.settled, *(p.asked for p in dropped if p.asked)})),
    )


def _how_many_fit(entries: Iterable[Passed], room: int) -> int:
    sizes = accumulate(len(passed.model_dump_json(exclude_defaults=True)) for passed in entries)
    return sum(1 for _ in takewhile(lambda size: size <= room, sizes))


def _question_in(state: FlowState) -> object:
    """What a yes would agree to. A guess at yes or no only repeats its question."""
    return [
        (run.number, run.place.node, None if isinstance(run.guess, bool) else run.guess)
        for run in state.runs[-1:]
    ]
