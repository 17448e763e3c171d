"""What a flow file can say."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from turnkeeper.base.discovery import by_type
from turnkeeper.base.records import Authored, Identifier, Name, Wording
from turnkeeper.flows import nodes, slots
from turnkeeper.flows.fields import Duration, SlotName
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.nodes.question import Question
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.slots.base import Slot
from turnkeeper.languages.locales import Localized
from turnkeeper.languages.phrases import Command, PhraseName

AnyNode = Annotated[Node, by_type(nodes, Node)]
AnySlot = Annotated[Slot, by_type(slots, Slot)]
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
    slots: dict[SlotName, AnySlot] = Field({}, max_length=100)
    start: Identifier
    nodes: dict[Identifier, AnyNode] = Field(min_length=1, max_length=500)

    def questions(self) -> dict[str, Question]:
        return {id: node for id, node in self.nodes.items() if isinstance(node, Question)}

    def callees(self) -> set[str]:
        return {node.callee for node in self.nodes.values() if node.callee}


Flows = Mapping[FlowRef, Flow]
