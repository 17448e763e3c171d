"""What a flow file can say."""

from typing import Annotated, Literal

from pydantic import Field

from turnkeeper.core.base import Authored, Identifier, Name, Record, Wording
from turnkeeper.core.flows.slots import Slot, SlotName


class Question(Authored):
    type: Literal["question"]
    slot: SlotName
    ask: Wording
    next: Identifier

    def edges(self) -> dict[str, str]:
        return {"next": self.next}


class Say(Authored):
    type: Literal["say"]
    say: Wording
    next: Identifier

    def edges(self) -> dict[str, str]:
        return {"next": self.next}


class Condition(Authored):
    type: Literal["condition"]
    when: str = Field(min_length=1, max_length=1000)
    then: Identifier
    otherwise: Identifier = Field(alias="else")

    def edges(self) -> dict[str, str]:
        return {"then": self.then, "else": self.otherwise}


class End(Authored):
    type: Literal["end"]
    say: Wording | None = None

    def edges(self) -> dict[str, str]:
        return {}


Node = Annotated[Question | Say | Condition | End, Field(discriminator="type")]


class Trigger(Authored):
    description: str = Field("", max_length=2000)
    examples: tuple[Wording, ...] = Field((), max_length=200)


class Flow(Authored):
    name: Name
    trigger: Trigger | None = None
    slots: dict[SlotName, Slot] = Field({}, max_length=100)
    start: Identifier
    nodes: dict[Identifier, Node] = Field(min_length=1, max_length=500)

    def slot_asked_at(self, node_id: str) -> tuple[str, Slot]:
        node = self.nodes[node_id]
        if not isinstance(node, Question):
            raise TypeError(f"Node {node_id!r} is a {node.type}, which takes no answer")
        return node.slot, self.slots[node.slot]


class FlowRef(Record):
    """A flow, pinned to one version."""

    id: str
    version: int


class NodeRef(Record):
    flow: FlowRef
    node: str
