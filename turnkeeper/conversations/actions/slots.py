"""Setting a conversation's slots from outside it."""

from collections.abc import Mapping

from pydantic import JsonValue

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.conversations import starting
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.flows import machine
from turnkeeper.flows.slot_writes import check_writes


async def write_slots(
    stores: ConversationStores,
    conversation: Conversation,
    values: Mapping[str, JsonValue],
    *,
    admin: bool,
) -> None:
    catalog, address = await stores.definitions.catalog(), starting.Address.of(conversation)
    starting.require_open(catalog, address, admin=admin)
    state = (await stores.conversations.state(conversation)).flows
    running = await stores.definitions.flows(reversed(machine.flows_needed(state)))
    offered = starting.with_callees(catalog, address.flows(catalog))
    written = check_writes([*running.values(), *offered], state.slots, values, admin=admin)
    if not await stores.workflows.act(conversation.id, written):
        detail = "Slots cannot change while a flow's step waits for a tool call to be approved."
        raise RefusedError(Code.WAITING_FOR_APPROVAL, detail)
