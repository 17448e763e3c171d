"""Experiments: variants of a flow, or of one of its nodes."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from turnkeeper.base.records import Authored, Identifier, Name
from turnkeeper.flows.definition import Flow

Goal = Literal["flow_completion", "goal_achievement"]
Moment = Annotated[
    datetime, AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC))
]


class Variant(Authored):
    """With neither `flow` nor `change`, the flow as it is."""

    weight: float = Field(1, ge=0, le=1_000_000)
    flow: Identifier | None = None
    """Runs in place of the experiment's flow."""
    change: dict[str, JsonValue] = Field({})
    """Keys to set in the experiment's node."""


class Experiment(Authored):
    name: Name | None = None
    enabled: bool = True
    flow: Identifier
    node: Identifier | None = None
    """Only sessions that reach it are counted."""
    variants: dict[Identifier, Variant] = Field(min_length=2, max_length=20)
    """The first is the control."""
    allocation: Literal["weighted", "thompson"] = "weighted"
    starts: Moment | None = None
    ends: Moment | None = None
    force: Identifier | None = None
    """For testing: everyone gets this variant, and nobody is counted."""
    winner: Identifier | None = None
    """Set by promotion. Everyone gets it from then on."""
    metric: Goal = "flow_completion"
    outcomes: tuple[Identifier, ...] = ()
    """Those that count as completion. By default, that of any end node."""
    min_sessions: int = Field(30, ge=1, le=10**9)
    confidence: float = Field(0.95, ge=0.5, lt=1)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        variants = self.variants.values()
        if unknown := {self.force, self.winner} - {None, *self.variants}:
            raise ValueError(f"names {unknown.pop()!r}, which is not a variant. Correct it")
        if any(variant.flow if self.node else variant.change for variant in variants):
            raise ValueError("mixes two kinds. Use 'node' with 'change', or give variants a 'flow'")
        if not any(variant.weight for variant in variants):
            raise ValueError("gives every variant the weight 0. Raise one")
        if self.starts and self.ends and self.ends <= self.starts:
            raise ValueError("ends before it starts. Swap the two")
        return self

    def is_running(self, now: datetime) -> bool:
        return (self.starts or now) <= now and not (self.ends and self.ends <= now)

    def changed(self, flow: Flow, label: str) -> Flow:
        """Raises pydantic's `ValidationError` if the change does not fit the node."""
        if not (change := self.variants[label].change):
            return flow
        written = flow.model_dump(mode="json", exclude_defaults=True)
        written["nodes"][self.node] |= change
        return Flow.model_validate(written)
