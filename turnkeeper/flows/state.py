"""Where a conversation's flows stand, and what one step of the machine produces."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from turnkeeper.base.errors import Failure
from turnkeeper.base.records import Record
from turnkeeper.flows.inputs import Answered, Offer, Returned, Values
from turnkeeper.flows.refs import FlowRef, NodeRef
from turnkeeper.flows.slots.base import SlotValue
from turnkeeper.languages.phrases import PhraseName

Origin = Literal["node", "tool", "endpoint", "extract"]
WaitKind = Literal["approval", "suspension", "timer", "person"]

TURNS_TO_AMEND = 5
MODEL_EFFECTS = ("speak", "aside", "think")
"""Wording a step, answering a side question, and giving a value. The agent loop does these."""
ONLY_WORDS = ("speak", "aside", "reminder")
"""Effects whose result never changes the way that a flow goes."""


def may_act(kind: str) -> bool:
    """Whether a node's effect of that kind could change something outside."""
    return kind not in (*MODEL_EFFECTS, "reminder", "extract")


class Passed(Record):
    """A node that was passed, with enough to undo it and to pass it again without redoing it."""

    place: NodeRef
    callers: tuple[NodeRef, ...] = ()
    edge: str
    asked: str | None = None
    """A question's slot."""
    inputs: str = ""
    """A digest of the slot values that it depended on."""
    values: Values = Field(default_factory=dict)
    """On the trail, what the slots that it set held before. Once undone, what it had set."""
    locks: tuple[str, ...] | None = None
    """Set if it had an effect that must not be repeated: the slots that the effect used."""


class Effect(Record):
    """Work that the machine needs done, and answered with `Returned`, before it can go on."""

    number: int
    kind: str
    """One of `MODEL_EFFECTS`, `reminder`, or the type of the node that performs it."""
    place: NodeRef
    arguments: Values = Field(default_factory=dict)
    then: Answered | None = None
    """The rest of the reply that a side question came in."""
    returned: Returned | None = None
    """Set by an effect that commits a message of its own, so that it is never done twice."""


class Parked(Record):
    number: int
    kind: WaitKind
    until: datetime | None = None


class Run(Record):
    """One flow that was started, with the sub-flows that it has called."""

    number: int
    pinned: tuple[FlowRef, ...]
    """The flow itself comes first."""
    place: NodeRef
    callers: tuple[NodeRef, ...] = ()
    offered: tuple[str, ...] = ()
    """Slots filled ahead of their questions, which are then skipped."""
    given: tuple[str, ...] = ()
    """Slots filled before it started, which a correction does not take away."""
    trail: tuple[Passed, ...] = ()
    undone: tuple[Passed, ...] = ()
    used: tuple[str, ...] = ()
    """Slots that a step or a branch has depended on."""
    settled: tuple[str, ...] = ()
    """Slots whose questions have fallen off the trail, so that the flow cannot return to them."""
    stopped_effect: int | None = Field(None, alias="stopped_call")
    """The number of the effect that the visitor stopped here, which it keeps if taken up again."""
    retries: int = 0
    guess: SlotValue = None
    """What the visitor is being asked to confirm."""
    guessed: str | None = None
    """Its slot. None stands for the question's own."""
    later_guesses: Values = Field(default_factory=dict)
    """For questions that are still to come."""
    reminders: int = 0
    remind_at: datetime | None = None
    parked: Parked | None = None
    submitted: Values | None = None
    """Set once it has ended. If a correction is then given up, these answers stand."""


class Ended(Record):
    """A run that can still be corrected."""

    run: Run
    turns_since: int = 0


class FlowState(Record):
    runs: tuple[Run, ...] = ()
    """The last is active. Those below it were put aside at a question."""
    slots: Values = Field(default_factory=dict)
    hidden: tuple[str, ...] = ()
    started: tuple[str, ...] = ()
    """Flows that have run here. Run again, they ask everything rather than reuse old answers."""
    effect: Effect | None = Field(None, alias="call")
    counter: int = 0
    """Numbers runs, effects and waits, so that each has an identity that survives any retry."""
    timezone: str = "UTC"
    asking: int = 0
    """Goes up whenever another question is put, so that a late reply can be told from a new one."""
    ended: Ended | None = None
    offers: tuple[Offer, ...] = ()
    """The flows that the visitor was just asked to choose from."""

    @property
    def waiting_at(self) -> NodeRef | None:
        return self.runs[-1].place if self.runs else None

    @property
    def parked(self) -> Parked | None:
        return self.runs[-1].parked if self.runs else None

    @property
    def deadline(self) -> datetime | None:
        if self.parked:
            return self.parked.until
        return self.runs[-1].remind_at if self.runs else None

    @property
    def is_in_use(self) -> bool:
        return bool(self.started or self.slots or self.hidden)

    @property
    def public_slots(self) -> dict[str, SlotValue]:
        return {name: value for name, value in self.slots.items() if name not in self.hidden}

    @property
    def last_asked(self) -> int:
        """`asking`, as far as a visitor can have seen: a model may still be wording it."""
        unwritten = self.effect and self.effect.kind == "speak" and not self.effect.returned
        return self.asking - bool(unwritten)

    def after_a_turn(self) -> Self:
        """The longer a visitor talks of other things, the less "make that 3" is about a flow."""
        if not self.ended:
            return self
        ended = self.ended.but(turns_since=self.ended.turns_since + 1)
        return self.but(ended=ended if ended.turns_since < TURNS_TO_AMEND else None)

    def without_effect(self) -> Self:
        """One that may have acted keeps its number, so that it is not done a second time."""
        if not (self.effect and may_act(self.effect.kind)):
            return self.but(effect=None)
        stopped = self.runs[-1].but(stopped_effect=self.effect.number)
        return self.but(effect=None, runs=(*self.runs[:-1], stopped))

    def without_reminder(self) -> Self:
        active = [run.but(remind_at=None) for run in self.runs[-1:]]
        return self.but(runs=(*self.runs[:-1], *active))


class Speak(Record):
    place: NodeRef
    phrase: PhraseName | None = None
    """None for the node's own question or message."""
    about: str | None = None
    values: Values = Field(default_factory=dict)
    """The slots that its wording uses, as they were at that moment."""
    guess: SlotValue = None
    """For the slot that it is `about`."""
    offers: tuple[Offer, ...] = ()


class Edge(Record):
    place: NodeRef
    label: str
    to: str


class SlotWrite(Record):
    slot: str
    old: SlotValue
    new: SlotValue
    origin: Origin
    place: NodeRef | None = None


class Ending(Record):
    run: int
    flow: FlowRef
    outcome: str
    submitted: dict[str, SlotValue] | None = None
    """None unless it reached an `end` node."""
    amends: bool = False
    """It had ended before, and was corrected."""


class Step(Record):
    state: FlowState
    speech: tuple[Speak, ...] = ()
    visits: tuple[NodeRef, ...] = ()
    edges: tuple[Edge, ...] = ()
    writes: tuple[SlotWrite, ...] = ()
    endings: tuple[Ending, ...] = ()
    failure: Failure | None = None
