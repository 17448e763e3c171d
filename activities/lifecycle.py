"""Opening and closing a conversation."""

from datetime import UTC, datetime, timedelta

from temporalio import activity

from activities.attempts import attempt_number
from turnkeeper.core import calls, events
from turnkeeper.core.conversation import ConversationState, Transition
from turnkeeper.core.turns import Turn
from turnkeeper.services.analytics import erasing
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import speaker_for
from turnkeeper.services.model_choice import named_llm_id

_CLOCKS_DIFFER_BY = timedelta(minutes=5)


class Lifecycle:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.LOAD_CONVERSATION)
    async def load(self, id: str) -> calls.Loaded:
        backend = self._backend
        conversation, settings = await backend.conversations.get(id), await backend.settings()
        began = activity.info().scheduled_time
        kept = timedelta(days=settings.retention.history_days)
        await backend.payloads.release(id, began - _CLOCKS_DIFFER_BY, began + kept)
        return calls.Loaded(
            state=await backend.conversations.state(conversation),
            last_turn=await backend.messages.last_turn(id),
            settings=settings.conversations,
            llm_id=named_llm_id(await backend.definitions.catalog(), conversation) or "default",
            searchable_as=(conversation.agent_id or conversation.team_id or "")
            if backend.histories.searchable
            else None,
        )

    @activity.defn(name=calls.CLOSE_CONVERSATION)
    async def close(self, turn: Turn) -> ConversationState:
        closing = Transition(
            conversation=turn.conversation,
            revision=turn.revision,
            kind="close",
            at=datetime.now(UTC),
            state=turn.state.after_closing(),
        )
        committed = await self._backend.conversations.commit(closing)
        if committed.kind == "close":
            closer = speaker_for(turn.but(between=True), attempt_number())
            await self._backend.streams.announce(closer, [events.closed(committed)])
            await self._erase_if_ephemeral(turn.conversation)
        return committed.state

    async def _erase_if_ephemeral(self, id: str) -> None:
        backend = self._backend
        conversation, catalog = (
            await backend.conversations.find(id, even_if_erased=True),
            await backend.definitions.catalog(),
        )
        if conversation is None:
            return
        team = catalog.teams.get(conversation.team_id or "")
        agents = map(catalog.agents.get, team.agents if team else [conversation.agent_id or ""])
        if any(agent and agent.ephemeral for agent in agents):
            await erasing.begin(backend, id, "content")
