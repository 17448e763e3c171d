"""A person takes a conversation over, replies in it, and hands it back."""

import uuid
from functools import partial

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.conversations.intake import inbox
from turnkeeper.conversations.people import PersonSaid, TakenOver
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.flows.inputs import HandedBack
from turnkeeper.operations.operator_log import Operator
from turnkeeper.operations.stores import OperationStores


async def take_over(
    stores: OperationStores, conversation: Conversation, operator: Operator, *, admin: bool
) -> None:
    """Only an admin's claim displaces that of someone who holds another key."""
    id, records = conversation.id, stores.for_conversations
    is_anothers = await records.takeovers.handler_of(id) != operator.key
    if not admin and is_anothers and (await records.conversations.state(conversation)).person:
        raise await _refusal(records, conversation)
    claim = partial(records.takeovers.set_handler, id, operator.name, operator.key)
    # Before, so that their stream is whole from the first event. After, in case two raced.
    await claim()
    if not await records.workflows.attend(id, TakenOver(by=operator.name)):
        raise await _refusal(records, conversation)
    await claim()
    await stores.operator_log.add(id, operator, "take over")


async def reply(stores: ConversationStores, id: str, text: str, reply_id: str | None) -> None:
    reply_id = reply_id or uuid.uuid4().hex
    inbox.check_message(text, (), (await stores.definitions.settings()).limits)
    await stores.takeovers.keep_reply(id, reply_id, text)
    if not await stores.workflows.attend(id, PersonSaid(reply=reply_id)):
        raise not_taken_over()


async def hand_back(
    stores: OperationStores, conversation: Conversation, operator: Operator
) -> None:
    records = stores.for_conversations
    if await records.workflows.act(conversation.id, HandedBack()):
        await stores.operator_log.add(conversation.id, operator, "hand back")
    elif (await records.conversations.state(conversation)).agent_loop:
        raise await _refusal(records, conversation)


def not_taken_over() -> RefusedError:
    return RefusedError(Code.NOT_WAITING, "Take the conversation over first.")


async def _refusal(stores: ConversationStores, conversation: Conversation) -> RefusedError:
    state = await stores.conversations.state(conversation)
    if state.agent_loop:
        return RefusedError(Code.WAITING_FOR_APPROVAL, "Decide its pending approval first.")
    if state.person:
        return RefusedError(Code.ALREADY_SETTLED, f"{state.person} has taken it over.")
    return RefusedError(Code.NOT_WAITING, "The visitor has not written yet.")
