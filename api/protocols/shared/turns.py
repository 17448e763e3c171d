"""Taking a turn for a client that sends the whole history with every message."""

import hashlib
import json
from dataclasses import dataclass
from typing import Annotated

from api.http.arguments.sources import Header
from api.http.context import current_backend, current_catalog, is_staff, reachable_conversation
from api.http.responses import set_header
from api.http.visitors import new_conversation
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.channels import history_import
from turnkeeper.channels.history_import import Said
from turnkeeper.conversations import starting
from turnkeeper.conversations.intake import inbox
from turnkeeper.conversations.intake.sending import Sent, send
from turnkeeper.conversations.starting import Address
from turnkeeper.conversations.state import Conversation

_CONVERSATION_HEADER = "X-Conversation-Id"
# A thread's id is the key to its conversation. Two visitors could both choose a shorter one.
_SHORTEST_SECRET = 20

ConversationHeader = Annotated[str, Header(_CONVERSATION_HEADER)]
"""What the response to an earlier turn gave, from a client that goes on with that conversation."""


@dataclass(frozen=True)
class Chat:
    """What a protocol makes of its request."""

    address: Address
    said: list[Said]
    """The last is answered. The others are the history of a new conversation, or else ignored."""
    system: list[str] | None = None
    """The client's system messages, if the protocol has such a thing."""
    message_id: str | None = None
    tools: tuple[str, ...] = ()
    semantic: bool = False


async def answer(chat: Chat, conversation_id: str | None = None) -> Sent:
    """In that conversation, or in a new one."""
    if not conversation_id:
        return await _begin(chat, await _new_conversation(chat))
    conversation = await reachable_conversation(conversation_id)
    held, wanted = Address.of(conversation), chat.address
    if held[:2] != wanted[:2] or wanted.llm_id not in (None, held.llm_id):
        raise RefusedError(Code.CONVERSATION_NOT_FOUND, "That conversation is with someone else.")
    return await _send_last(chat, conversation)


async def answer_in_thread(chat: Chat, thread: str) -> Sent:
    """For a client that names its conversations itself."""
    conversation = await _new_conversation(chat)
    is_secret = len(thread) >= _SHORTEST_SECRET
    if is_staff() or is_secret:
        party = chat.address.team_id or chat.address.agent_id
        conversation = conversation.but(id=digest(party, is_staff(), thread))
    # Anyone could work out the id from so short a name.
    if is_staff() and not is_secret:
        conversation = conversation.but(public=False)
    if await current_backend().conversations.find(conversation.id):
        return await _send_last(chat, await reachable_conversation(conversation.id))
    return await _begin(chat, conversation)


def digest(*parts: object) -> str:
    """An id of our form for what a client has named."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


async def _new_conversation(chat: Chat) -> Conversation:
    catalog, admin = await current_catalog(), is_staff()
    conversation = starting.with_sites(
        catalog, new_conversation(catalog, chat.address), None, semantic=chat.semantic, admin=admin
    )
    return await starting.with_tools(
        current_backend().worker_tools, catalog, conversation, chat.tools, admin=admin
    )


async def _begin(chat: Chat, conversation: Conversation) -> Sent:
    catalog, said = await current_catalog(), chat.said
    if chat.system is not None:
        conversation, said = _with_instructions(conversation, chat.system, said)
    history, last = history_import.split_last(said)
    limits = catalog.settings.limits
    inbox.check_message(last.text, last.files, limits)
    conversation = await history_import.begin_with_history(
        current_backend().for_conversations, catalog, conversation, history, limits
    )
    return await _send(conversation, last, chat.message_id)


async def _send_last(chat: Chat, conversation: Conversation) -> Sent:
    _, last = history_import.split_last(chat.said)
    return await _send(conversation, last, chat.message_id)


async def _send(conversation: Conversation, said: Said, id: str | None) -> Sent:
    stores, catalog = current_backend().for_conversations, await current_catalog()
    sent = await send(
        stores, catalog, conversation, said.text, admin=is_staff(), id=id, uploads=said.files
    )
    set_header(_CONVERSATION_HEADER, conversation.id)
    return sent


def _with_instructions(
    conversation: Conversation, system: list[str], said: list[Said]
) -> tuple[Conversation, list[Said]]:
    """Only an admin's client adds to the system prompt. A visitor's is just a visitor's words."""
    text = "\n\n".join(filter(None, system))
    if is_staff() and len(text) <= 100_000:
        return conversation.but(instructions=text), said
    history_import.split_last(said)
    return conversation, [Said("user", text), *said]
