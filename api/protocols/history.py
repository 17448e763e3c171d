"""For clients that send the whole history with every message."""

from pydantic import ConfigDict

from api.chat.sending import Sent, send
from api.http.context import current_backend, is_staff, reachable_conversation
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.channels import history_import
from turnkeeper.channels.history_import import Said
from turnkeeper.conversations import inbox
from turnkeeper.conversations.starting import Address
from turnkeeper.conversations.state import Conversation
from turnkeeper.projects.catalog import Catalog

CONVERSATION_HEADER = "X-Conversation-Id"


class Lenient(Wire):
    """Other products' clients send more than is read here."""

    model_config = ConfigDict(extra="ignore")


async def continued(id: str | None, address: Address) -> Conversation | None:
    if not id:
        return None
    conversation = await reachable_conversation(id)
    held = Address.of(conversation)
    if held[:2] != address[:2] or address.llm_id not in (None, held.llm_id):
        raise RefusedError(Code.CONVERSATION_NOT_FOUND, "That conversation is with someone else.")
    return conversation


async def answer_last(
    catalog: Catalog,
    conversation: Conversation,
    said: list[Said],
    *,
    new: bool,
    id: str | None = None,
) -> Sent:
    """All but the last message is the history of a `new` conversation, and is else ignored."""
    history, last = history_import.split_last(said)
    if new:
        limits = catalog.settings.limits
        inbox.check_message(last.text, last.files, limits)
        backend = current_backend()
        conversation = await history_import.begin_with_history(
            backend.for_conversations, catalog, conversation, history, limits
        )
    return await send(catalog, conversation, last.text, id=id, uploads=last.files)


def with_instructions(
    conversation: Conversation, system: list[str], said: list[Said]
) -> tuple[Conversation, list[Said]]:
    """Only an admin's client adds to the system prompt. A visitor's is just a visitor's words."""
    text = "\n\n".join(filter(None, system))
    if is_staff() and len(text) <= 100_000:
        return conversation.but(instructions=text), said
    history_import.split_last(said)
    return conversation, [Said("user", text), *said]
