"""What can happen while tool calls wait for approval: a decision, the deadline, a message."""

from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import attempt_number
from turnkeeper.core import calls, events, languages
from turnkeeper.core.conversation import ConversationState
from turnkeeper.core.flows.inputs import Answered, Decided, FlowInput, TimeUp
from turnkeeper.core.work import Work
from turnkeeper.services import roles, transcript
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import speaker_for
from turnkeeper.services.reading.acts import is_cancellation


class Approvals:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.SETTLE_APPROVAL)
    async def settle(self, news: calls.ApprovalNews) -> ConversationState:
        backend, before, now = self._backend, news.state.work, datetime.now(UTC)
        assert before
        conversation = await backend.conversations.get(news.conversation)
        agent = roles.role_of(await backend.definitions.catalog(), conversation, before.agents).name
        event = news.input or await self._read_message(news, conversation.locale)
        work, answers = _after(before, event), []
        if news.begins and work.parked:
            holding = news.answer(languages.phrase("holding", conversation.locale), now)
            answers = [await backend.messages.add_answer(holding.but(verbatim=True, agent=agent))]
        transition = news.transition(
            "approval",
            now,
            input=event,
            state=news.state_after(answers, news.state.flows, work, now),
        )
        committed = await backend.conversations.commit(transition)
        for number in set(before.awaited) - set(work.awaited):
            await backend.waits.end(conversation.id, number, event, committed.at)
        told = [
            *events.opening(agent) * news.begins,
            *events.told(answers),
            *await transcript.ending(backend, conversation, news, committed, answers, agent),
        ]
        await backend.streams.announce(speaker_for(news, attempt_number()), told)
        return committed.state

    async def _read_message(self, news: calls.ApprovalNews, locale: str | None) -> Answered:
        entry = await self._backend.messages.at(news.conversation, news.number, 0)
        cancels = entry and not entry.starts and is_cancellation(entry, locale)
        return Answered(command="cancel" if cancels else None)


def _after(work: Work, event: FlowInput) -> Work:
    match event:
        case Decided(approved=approved, wait=number):
            return work.decided("run" if approved else "rejected", number)
        case TimeUp():
            return work.decided("expired")
        case Answered(command="cancel"):
            return work.but(calls=tuple(call.but(verdict="cancelled") for call in work.calls))
    return work
