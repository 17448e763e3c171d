"""The `turnkeeper` command, with a made-up node type, slot type and vendor. The UI has none."""

from typing import Annotated, Literal, get_args

from turnkeeper.base.records import Identifier, Name
from turnkeeper.flows import nodes, slots
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.models import instances as llm


class Raffle(nodes.NodeBase):
    canvas = OnCanvas(icon="dice-5", purpose="Draw lots", summary=("prize",))
    edge_keys = ("won", "lost")

    type: Literal["raffle"]
    prize: Name
    entrant: SlotName
    won: Identifier
    lost: Identifier


class TicketSlot(slots.TextSlot):
    type: Literal["ticket"]
    series: Name


def with_member(union, member):
    members, discriminator = get_args(union)
    return Annotated[members | member, discriminator]


def run():
    nodes.Node = with_member(nodes.Node, Raffle)
    slots.Slot = with_member(slots.Slot, TicketSlot)
    vendor = llm.LlmInstance.model_fields["vendor"]
    vendor.annotation = Literal[vendor.annotation, "acme"]
    llm.LlmInstance.model_rebuild(force=True)

    # Only now, because a model keeps the unions that it saw when it was defined.
    from cli.main import main

    main()


if __name__ == "__main__":
    run()
