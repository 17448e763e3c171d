"""Draw lots."""

from typing import Literal

from turnkeeper.base.problems import Finding
from turnkeeper.base.records import Identifier, Name
from turnkeeper.flows.fields import SlotName
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.nodes.canvas import OnCanvas


class Raffle(Node):
    canvas = OnCanvas(icon="dice-5", purpose="Draw lots", summary=("prize",))
    edge_keys = ("won", "lost")
    passed_again_in_silence = True

    type: Literal["raffle"]
    prize: Name
    entrant: SlotName
    won: Identifier
    lost: Identifier

    def expressions(self):
        return {("entrant",): self.entrant}

    def check(self, flow, at):
        if self.won == self.lost:
            yield Finding((*at, "lost"), "Winners and losers go the same way.", "Part them.")

    def enter(self, ledger):
        ledger.request(self.type, ledger.values_of([self.entrant]))
        return False

    async def perform(self, outside):
        won = outside.effect.arguments[self.entrant] == outside.variable("WINNING_TICKET")
        return Returned(status="ok" if won else "failed")

    def take_result(self, ledger, result):
        return ledger.leave("won" if result.status == "ok" else "lost", irreversible=True)
