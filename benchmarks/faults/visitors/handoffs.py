"""The visitor asks for a person. Two claim the conversation at once, and the winner replies."""

import asyncio

from benchmarks.faults.visitors.base import Visitor


class Complainer(Visitor):
    async def visit(self):
        chat, operators = await self.begin(agentId="shop"), self.world.operators
        await chat.start("person", "Fetching someone.", "Hello.")
        await chat.answered()
        claims = (
            chat.post("takeover", key=key, also=[409], id="claim") for key in operators.values()
        )
        claimed = dict(zip(operators, await asyncio.gather(*claims), strict=True))
        self.winners = [name for name, response in claimed.items() if response.is_success]
        key = operators[[*self.winners, *operators][0]]
        # A reply that is sent again, as after a timeout, must not be doubled.
        for _ in range(2):
            await chat.post("replies", key=key, id="hello", text="Hello.")
        await chat.say(self.question(), "Goodbye.", "Back with the bot.", to_a_person=True)
        await chat.answered()
        await chat.post("replies", key=key, id="goodbye", text="Goodbye.")
        await chat.post("handback", key=key, id="back")
        await chat.until_shown("Back with the bot.")
        chat.log.due_events += ["handoff.requested", "handoff.ended", "flow.completed"]
        await chat.close()

    def violations(self, evidence):
        (log,) = self.logs
        authors = {m["agent"] for m in log.messages("assistant") if m["byPerson"]}
        if len(self.winners) != 1 or authors != {*self.winners}:
            yield "one claim wins", f"{self.winners} claimed, and {authors} wrote"
        if (listed := evidence.handoffs.get(log.id)) != ["ended"]:
            yield "the inbox lists each hand-off once", listed
