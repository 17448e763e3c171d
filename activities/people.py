"""While a person has the conversation: their arrival, their replies, and the visitor's messages."""

from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import attempt_number
from turnkeeper.core import calls, events
from turnkeeper.core.conversation import ConversationState
from turnkeeper.core.people import PersonSaid, TakenOver
from turnkeeper.services import transcript
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import speaker_for


class People:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.ATTEND)
    async def attend(self, news: calls.PersonNews) -> ConversationState:
        backend, now, event = self._backend, datetime.now(UTC), news.input
        conversation = await backend.conversations.get(news.conversation)
        person = event.by if isinstance(event, TakenOver) else news.state.person
        answers = []
        if isinstance(event, PersonSaid) and (
            text := await backend.operations.claim_reply(
                conversation.id, event.reply, news.revision
            )
        ):
            reply = news.answer(text, now).but(verbatim=True, agent=person, by_person=True)
            answers = [await backend.messages.add_answer(reply)]
        state = news.state_after(answers, news.state.flows, news.state.work, now).but(person=person)
        committed = await backend.conversations.commit(news.transition("person", now, state=state))
        await backend.operations.set_person(conversation.id, committed.state.person)
        told = [
            *events.told(answers),
            *await transcript.ending(backend, conversation, news, committed, answers, person or ""),
        ]
        # A revision is settled by its last event, so there has to be one.
        await backend.streams.announce(
            speaker_for(news, attempt_number()), told or [events.handoff(committed.state)]
        )
        return committed.state
