"""Stopping an answer, changing the model, compacting and closing."""

from contextlib import suppress

from turnkeeper.base.errors import Code, Failure, RefusedError
from turnkeeper.conversations import starting
from turnkeeper.conversations.intake.sending import require_allowance
from turnkeeper.conversations.starting import Address
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.stream import relay
from turnkeeper.conversations.turns import apology
from turnkeeper.tools.worker_tool_store import WorkerToolStore


async def stop(
    stores: ConversationStores, conversation: Conversation, turn: int | None, message_id: str | None
) -> int | None:
    """By default the turn being answered. Returns it, or None if it had already ended."""
    cursor = (await stores.conversations.state(conversation)).cursor
    turn = turn or cursor + 1
    if message_id:
        named = await stores.messages.by_id(conversation.id, message_id)
        if named is None:
            raise RefusedError(Code.MESSAGE_NOT_FOUND, "No message here has that messageId.")
        turn = named.turn
    if not cursor < turn <= await stores.messages.last_turn(conversation.id):
        return None
    await stores.workflows.stop(conversation.id, turn)
    await stores.streams.nudges.send(conversation.id)
    return turn


async def choose(
    stores: ConversationStores,
    worker_tools: WorkerToolStore,
    conversation: Conversation,
    llm_id: str | None,
    tools: tuple[str, ...] | None,
    locale: str | None,
    *,
    admin: bool,
) -> Conversation:
    """What is None stays as it is."""
    catalog = await stores.definitions.catalog()
    address = Address.of(conversation)._replace(llm_id=llm_id or conversation.llm_id)
    parties = starting.reachable_parties(catalog, address, admin=admin)
    name = (parties and parties[0].name) or address.llm_id or conversation.name
    conversation = conversation.but(llm_id=address.llm_id, name=name)
    if tools is not None:
        conversation = await starting.with_tools(
            worker_tools, catalog, conversation, tools, admin=admin
        )
    await stores.conversations.choose(conversation)
    if locale:
        await stores.conversations.set_locale(conversation.id, locale)
    return conversation.but(locale=locale or conversation.locale)


async def compact(
    stores: ConversationStores, conversation: Conversation, *, admin: bool
) -> Failure | None:
    """A failure is worded for whoever asked."""
    catalog = await stores.definitions.catalog()
    starting.require_open(catalog, Address.of(conversation), admin=admin)
    if not (await stores.conversations.state(conversation)).cursor:
        raise RefusedError(Code.NOTHING_TO_COMPACT, "No message has been answered yet.")
    if not admin:
        await require_allowance(stores, conversation, (await stores.definitions.settings()).limits)
    failure = (await stores.workflows.compact(conversation.id)).failure
    if failure and not admin:
        return failure.but(message=apology(failure, conversation.locale))
    return failure


async def close(stores: ConversationStores, conversation: Conversation, seconds: float) -> None:
    """Waits that long for the messages accepted so far to be answered. It closes either way."""
    start = await relay.checkpoint(stores, conversation)
    last_turn = await stores.messages.last_turn(conversation.id)
    if start.state.outcome is not None and last_turn <= start.state.cursor:
        return
    # No sweep looks at a run that has only to close.
    await stores.workflows.end_broken_run(conversation.id)
    await stores.workflows.close(conversation.id, last_turn)
    # An ephemeral agent's conversation is erased as it closes.
    with suppress(RefusedError):
        await relay.wait_until(
            stores,
            conversation,
            start,
            lambda state: state.outcome is not None and state.cursor >= last_turn,
            seconds,
        )
