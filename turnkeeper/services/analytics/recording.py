"""Session rows follow the record from behind, so a turn neither waits for them nor fails with them.

Each transition is stored with a mark, which comes off only once its row includes it.
"""

import asyncio
import logging

from bson.errors import InvalidDocument
from pymongo.errors import PyMongoError

from turnkeeper.adapters.environment import with_overrides
from turnkeeper.adapters.mongo.driver import OUTAGES
from turnkeeper.core.analytics.folding import advanced
from turnkeeper.core.analytics.rows import Row
from turnkeeper.core.conversation import Conversation, ConversationState
from turnkeeper.core.definitions import Catalog
from turnkeeper.core.flows.definition import FlowRef
from turnkeeper.core.masking import Masker
from turnkeeper.core.messages import Message
from turnkeeper.core.privacy import Personal
from turnkeeper.core.sites import tags_of
from turnkeeper.services import personal, roles
from turnkeeper.services.backend import Backend

log = logging.getLogger(__name__)

_BATCH = 200
_AT_ONCE = 8
_FIRST_MESSAGE_CHARS = 500


async def catch_up(backend: Backend, most_batches: int = 1_000_000) -> None:
    generation = await (await backend.sessions()).generation()
    if await backend.meta.recorded_generation() != generation:
        await backend.conversations.mark_all_unrecorded()
        await backend.meta.set_recorded_generation(generation)
    for _ in range(most_batches):
        ids, more = await backend.conversations.unrecorded(_BATCH)
        for at in range(0, len(ids), _AT_ONCE):
            await asyncio.gather(*(_record_or_skip(backend, id) for id in ids[at : at + _AT_ONCE]))
        if not more:
            return


async def _record_or_skip(backend: Backend, id: str) -> None:
    """A row that cannot be written must not hold up the others. Its next transition tries again."""
    try:
        await record(backend, id)
    except (PyMongoError, InvalidDocument, ValueError) as error:
        if isinstance(error, OUTAGES):
            raise
        log.warning("The session row of %s is behind: %s", id, type(error).__name__)
        found = await backend.conversations.find(id, even_if_erased=True)
        state = await backend.conversations.state(found) if found else None
        await backend.conversations.mark_recorded(id, state)


async def record(backend: Backend, id: str) -> None:
    conversations, store = backend.conversations, await backend.sessions()
    if (conversation := await conversations.find(id, even_if_erased=True)) is None:
        await conversations.mark_recorded(id, None)
        return
    state, stored = await conversations.state(conversation), await store.get(id)
    ran = (
        dict.fromkeys(FlowRef(id=s.flow, version=s.version) for s in stored.steps) if stored else {}
    )
    behind = not stored or (stored.revision < state.revision and not stored.erased)
    if behind and not conversation.sandbox:
        transitions = await conversations.outlines(id, after=stored.revision if stored else 0)
        ran |= dict.fromkeys(place.flow for one in transitions for place in one.visits)
        messages = await backend.messages.since(id, stored.from_turn if stored else 0)
        if transitions and messages:
            masker = await _masker(backend, conversation, state)
            row = stored or _first_row(
                await backend.definitions.catalog(), conversation, masker, messages
            )
            if row.first_user_message:
                row.first_user_message = masker.text(row.first_user_message)
            if not await store.put(
                advanced(row, transitions, messages), stored.revision if stored else None
            ):
                return
    await conversations.mark_recorded(id, state, ran)


async def _masker(backend: Backend, conversation: Conversation, state: ConversationState) -> Masker:
    if not state.flows.is_in_use:
        return Masker(Personal(state))
    return Masker(await personal.personal_in(backend, conversation))


def _first_row(
    catalog: Catalog,
    conversation: Conversation,
    masker: Masker,
    messages: list[Message],
) -> Row:
    role = roles.role_of(
        catalog, conversation, roles.host_of(catalog, conversation, conversation.starting_flows)
    )
    first = next((m for m in messages if m.turn > conversation.imported_turns), messages[0])
    opening = masker.message(first).gist
    return Row(
        conversation_id=conversation.id,
        agent_id=conversation.agent_id or conversation.team_id,
        team_id=conversation.team_id,
        persona_id=role.agent.persona if role.agent and role.persona else None,
        llm_instance_id=conversation.llm_id
        or (role.agent.llm if role.agent else None)
        or catalog.default_llm_id,
        embedding_model_id=with_overrides(catalog.settings).search.embedding_model
        if role.sites
        else None,
        store_instance_id="qdrant" if role.sites else None,
        user_id=conversation.user_id,
        locale=conversation.locale,
        timezone=conversation.timezone,
        device_type=conversation.device,
        first_user_message=opening[:_FIRST_MESSAGE_CHARS],
        started_at=first.at,
        last_activity_at=first.at,
        tags=tags_of(conversation.metadata),
    )
