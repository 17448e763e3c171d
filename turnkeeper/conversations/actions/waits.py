"""Ending a wait: deciding an approval, or resuming a suspended flow. A repeat changes nothing."""

from collections.abc import Mapping

from pydantic import JsonValue

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.conversations.flow_records import Wait
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.stream import relay
from turnkeeper.flows.inputs import Decided, Resumed
from turnkeeper.flows.slot_writes import check_writes

# A callback can overtake the end of the webhook that asked for it.
_SECONDS_FOR_A_FLOW_TO_PARK = 5


async def decide(stores: ConversationStores, wait: Wait, decided: Decided) -> Wait:
    wait = await _settle(stores, wait, decided)
    if wait.status != ("approved" if decided.approved else "rejected"):
        raise RefusedError(Code.ALREADY_SETTLED, f"This approval is already {wait.status}.")
    return wait


async def resume(
    stores: ConversationStores,
    conversation: Conversation,
    node: str | None,
    data: Mapping[str, JsonValue],
) -> Wait:
    start = await relay.checkpoint(stores, conversation)
    await relay.wait_until(
        stores,
        conversation,
        start,
        lambda state: not state.flows.effect,
        _SECONDS_FOR_A_FLOW_TO_PARK,
    )
    wait = await stores.waits.latest_suspension(conversation.id, node)
    if wait is None or wait.place is None:
        raise RefusedError(Code.NOT_WAITING, "This conversation has not been suspended there.")
    flow = await stores.definitions.flow(wait.place.flow)
    slots = (await stores.conversations.state(conversation)).flows.slots
    values = check_writes([flow], slots, data, admin=True).values
    expected = flow.nodes[wait.place.node].writes().values()
    if missing := [name for name in expected if values.get(name) is None]:
        raise RefusedError(Code.INVALID_SLOT, f"The data must have {', '.join(missing)}.")
    resumed = Resumed(wait=wait.number, values=values)
    wait = await _settle(stores, wait, resumed)
    if wait.ended_by != resumed:
        how = "resumed with other data" if wait.status == "resumed" else wait.status
        raise RefusedError(Code.ALREADY_SETTLED, f"This suspension is already {how}.")
    return wait


async def _settle(stores: ConversationStores, wait: Wait, event: Decided | Resumed) -> Wait:
    """The workflow decides who was first, and the record then says what came of it."""
    if wait.status != "pending":
        return wait
    await stores.workflows.act(wait.conversation, event)
    return await stores.waits.get(wait.conversation, wait.number) or wait
