"""What can happen while tool calls wait for approval: a decision, the deadline, a message."""

from datetime import UTC, datetime

from activities.attempts import attempt_number
from activities.registering import implements
from turnkeeper.conversations import activity_types
from turnkeeper.conversations.agent_loop import AgentLoop
from turnkeeper.conversations.commit import TurnChange, commit
from turnkeeper.conversations.state import ConversationState
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.stream import events
from turnkeeper.conversations.turn_context import TurnContext
from turnkeeper.flows.inputs import Answered, Decided, FlowInput, TimeUp
from turnkeeper.languages import language
from turnkeeper.understanding.acts import is_cancellation


class Approvals:
    def __init__(self, stores: ConversationStores) -> None:
        self._stores = stores

    @implements(activity_types.SETTLE_APPROVAL)
    async def settle(self, news: activity_types.ApprovalNews) -> ConversationState:
        context = await TurnContext.load(self._stores, news.conversation)
        before, now = news.state.agent_loop, datetime.now(UTC)
        assert before
        agent = context.responder(before.agents).name
        event = news.input or await self._read_message(news, context.locale)
        agent_loop, answers = _after(before, event), []
        if news.begins and agent_loop.parked:
            holding = news.answer(language.phrase("holding", context.locale), now)
            answers = [
                await self._stores.messages.add_answer(holding.but(verbatim=True, agent=agent))
            ]
        change = TurnChange(
            "approval",
            news.state_after(answers, news.state.flows, agent_loop, now),
            now,
            speaker=agent,
            answers=answers,
            input=event,
            preface=events.opening(agent) if news.begins else (),
        )
        return (await commit(context, news, change, attempt_number())).state

    async def _read_message(
        self, news: activity_types.ApprovalNews, locale: str | None
    ) -> Answered:
        entry = await self._stores.messages.at(news.conversation, news.number, 0)
        cancels = entry and not entry.starts and is_cancellation(entry, locale)
        return Answered(command="cancel" if cancels else None)


def _after(agent_loop: AgentLoop, event: FlowInput) -> AgentLoop:
    match event:
        case Decided(approved=approved, wait=number):
            return agent_loop.decided("run" if approved else "rejected", number)
        case TimeUp():
            return agent_loop.decided("expired")
        case Answered(command="cancel"):
            return agent_loop.but(
                calls=tuple(call.but(verdict="cancelled") for call in agent_loop.calls)
            )
    return agent_loop
