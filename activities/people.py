"""While a person has the conversation: their arrival, their replies, and the visitor's messages."""

from datetime import UTC, datetime

from activities.attempts import attempt_number
from activities.registering import implements
from turnkeeper.conversations import activity_types
from turnkeeper.conversations.commit import TurnChange, commit
from turnkeeper.conversations.people import PersonSaid, TakenOver
from turnkeeper.conversations.state import ConversationState
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.turn_context import TurnContext


class People:
    def __init__(self, stores: ConversationStores) -> None:
        self._stores = stores

    @implements(activity_types.ATTEND)
    async def attend(self, news: activity_types.PersonNews) -> ConversationState:
        stores, now, event = self._stores, datetime.now(UTC), news.input
        context = await TurnContext.load(stores, news.conversation)
        person = event.by if isinstance(event, TakenOver) else news.state.person
        answers = []
        if isinstance(event, PersonSaid) and (
            text := await stores.takeovers.claim_reply(
                news.conversation, event.reply, news.revision
            )
        ):
            reply = news.answer(text, now).but(verbatim=True, agent=person, by_person=True)
            answers = [await stores.messages.add_answer(reply)]
        state = news.state_after(answers, news.state.flows, news.state.agent_loop, now).but(
            person=person
        )
        change = TurnChange("person", state, now, speaker=person or "", answers=answers)
        return (await commit(context, news, change, attempt_number())).state
