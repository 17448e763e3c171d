"""How a conversation's slots came to hold what they do."""

from datetime import datetime

from api.http.context import Reachable, current_backend, require_may_unmask
from api.http.endpoint import Routes
from turnkeeper.base.records import Wire
from turnkeeper.conversations.privacy import personal_values
from turnkeeper.conversations.views import FlowView
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.state import Origin
from turnkeeper.flows.steps import SlotWrite

routes = Routes("audit")


class Entry(Wire):
    revision: int
    turn: int | None
    """Null for what happened between turns."""
    at: datetime
    flow: FlowView | None


class WriteEntry(Entry):
    slot: str
    old: SlotValue
    new: SlotValue
    origin: Origin


class Audit(Wire):
    """Oldest first."""

    writes: list[WriteEntry]
    visits: list[Entry]


@routes.get("/conversations/<id>/audit", "viewer")
async def audit(conversation: Reachable, unmask: bool = False) -> Audit:
    """Every slot write and node visit. `pii_` slots are masked unless `unmask=true`."""
    if unmask:
        await require_may_unmask(conversation)

    def entry(write: SlotWrite, revision: int, turn: int | None, at: datetime) -> WriteEntry:
        old, new = (
            v if unmask else personal_values.masked_value(write.slot, v)
            for v in (write.old, write.new)
        )
        place = FlowView.of(write.place)
        return WriteEntry(
            revision=revision,
            turn=turn,
            at=at,
            flow=place,
            slot=write.slot,
            old=old,
            new=new,
            origin=write.origin,
        )

    transitions = await current_backend().conversations.outlines(conversation.id)
    writes = [
        entry(
            SlotWrite(slot=name, old=None, new=value, origin="endpoint"),
            0,
            None,
            conversation.created_at,
        )
        for name, value in conversation.starting_flows.slots.items()
    ]
    writes += [entry(write, t.revision, t.turn, t.at) for t in transitions for write in t.writes]
    visits = [
        Entry(revision=t.revision, turn=t.turn, at=t.at, flow=FlowView.of(place))
        for t in transitions
        for place in t.visits
    ]
    return Audit(writes=writes, visits=visits)
