"""What a flow file can say."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from turnkeeper.base.records import Authored, Identifier, Name, Record, Wording
from turnkeeper.flows.fields import Duration, SlotName
from turnkeeper.flows.nodes import Node, Question, SubFlow
from turnkeeper.flows.slots import Slot
from turnkeeper.languages.locales import Localized
from turnkeeper.languages.phrases import Command, PhraseName

Strictness = Literal["heuristic", "structured", "judge"]


class Trigger(Authored):
    description: str = Field("", max_length=2000)
    examples: tuple[Wording, ...] = Field((), max_length=200)
    mode: Literal["once", "always"] = "once"
    """How often it may start the flow in one conversation."""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.description, *self.examples)))


class Flow(Authored):
    name: Name
    trigger: Trigger | None = None
    strictness: Strictness = "structured"
    """When the model reads replies: never, when the reader is unsure, or always."""
    wording: dict[PhraseName, Localized] = Field({})
    commands: dict[Command, tuple[Name, ...]] = Field({})
    """Replaces the built-in words for a command. An empty list turns it off."""
    handoff_timeout: Duration = 86_400
    """How long a visitor who asks for a person waits, before the question is put again."""
    slots: dict[SlotName, Slot] = Field({}, max_length=100)
    start: Identifier
    nodes: dict[Identifier, Node] = Field(min_length=1, max_length=500)

    def questions(self) -> dict[str, Question]:
        return {id: node for id, node in self.nodes.items() if isinstance(node, Question)}

    def callees(self) -> set[str]:
        return {node.flow for node in self.nodes.values() if isinstance(node, SubFlow)}


class Variation(Record):
    """An experiment's variant, pinned like the flow that it stands in for."""

    experiment: str
    version: int
    label: str
    flow: str
    flow_version: int
    node: str | None
    started: str
    """The flow that the visitor started, which may have called this one."""
    counted: bool


class FlowRef(Record):
    """A flow, pinned to one version."""

    id: str
    version: int
    variant: Variation | None = None


class NodeRef(Record):
    flow: FlowRef
    node: str


Flows = Mapping[FlowRef, Flow]
