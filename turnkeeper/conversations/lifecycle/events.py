"""Lifecycle events. They are worked out from a transition and the state before it, and no more."""

from dataclasses import dataclass
from typing import Self

from turnkeeper.conversations.flow_records import WaitStatus
from turnkeeper.flows.refs import FlowRef, NodeRef
from turnkeeper.flows.state import Run
from turnkeeper.flows.steps import Ending
from turnkeeper.projects.subscriptions import EventType


@dataclass(frozen=True)
class RunAt:
    """A run, and where it stood."""

    number: int
    flow: FlowRef
    node: str | None = None
    """In `flow` itself."""
    place: NodeRef | None = None
    """The same, or a node of a flow that it had called."""

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.number, run.pinned[0], (*run.callers, run.place)[0].node, run.place)


@dataclass(frozen=True)
class LifecycleEvent:
    type: EventType
    run: RunAt | None = None
    ending: Ending | None = None
    """None for a run that was left waiting, or that was dropped."""
    wait: int | None = None
    status: WaitStatus | None = None
