"""Creating a conversation, and deciding who may take part in it."""

import secrets
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import JsonValue

from turnkeeper.core.conversation import Conversation
from turnkeeper.core.definitions import Agent, Catalog, Key
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.core.flows.definition import FlowRef
from turnkeeper.core.flows.machine import FlowState
from turnkeeper.core.flows.slots import Slot, SlotValue
from turnkeeper.core.llm import LlmInstance


def new_conversation(
    catalog: Catalog,
    *,
    admin: bool,
    agent_id: str | None,
    llm_id: str | None,
    slots: Mapping[str, SlotValue],
    locale: str | None,
    timezone: str | None,
    metadata: dict[str, JsonValue],
) -> Conversation:
    parties = _parties(catalog, agent_id, llm_id)
    for description, party in parties.items():
        # One answer for both, so that a visitor cannot learn what exists.
        if party is None or not (admin or party.public):
            detail = f"There is no {'' if admin else 'public '}{description}."
            raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    found = [party for party in parties.values() if party]
    return Conversation(
        id=secrets.token_hex(16),
        created_at=datetime.now(UTC),
        name=found[0].name or llm_id or "",
        public=all(party.public for party in found),
        agent_id=agent_id,
        llm_id=llm_id,
        locale=locale,
        timezone=timezone,
        metadata=metadata,
        starting_flows=_starting_slots(catalog, agent_id, slots, admin),
    )


def require_still_public(catalog: Catalog, conversation: Conversation) -> None:
    """Taking `public` away ends what visitors can ask of it. They can still read."""
    for description, party in _parties(catalog, conversation.agent_id, conversation.llm_id).items():
        if party and not party.public:
            raise RefusedError(Code.NOT_PUBLIC, f"The {description} is no longer public.")


def pin_flow(catalog: Catalog, agent_id: str | None, flow_id: str) -> FlowRef:
    offered = _flows_of(catalog, agent_id)
    if flow_id not in offered:
        known = f"Its flows are: {', '.join(offered)}." if offered else "It has none."
        detail = f"This conversation's agent has no flow {flow_id!r}. {known}"
        raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    return FlowRef(id=flow_id, version=catalog.published[Key("flows", flow_id)].number)


def _parties(
    catalog: Catalog, agent_id: str | None, llm_id: str | None
) -> dict[str, Agent | LlmInstance | None]:
    parties: dict[str, Agent | LlmInstance | None] = {}
    if agent_id:
        parties[f"agent {agent_id!r}"] = catalog.agents.get(agent_id)
    if llm_id:
        parties[f"LLM instance {llm_id!r}"] = catalog.llms.get(llm_id)
    return parties


def _flows_of(catalog: Catalog, agent_id: str | None) -> tuple[str, ...]:
    agent = catalog.agents.get(agent_id or "")
    return agent.flows if agent else ()


def _starting_slots(
    catalog: Catalog, agent_id: str | None, values: Mapping[str, SlotValue], admin: bool
) -> FlowState:
    flows = [catalog.flows[id] for id in _flows_of(catalog, agent_id)]
    private = []
    for name, value in values.items():
        declarations = [flow.slots[name] for flow in flows if name in flow.slots]
        _check_slot(name, value, declarations, admin)
        if any(slot.private for slot in declarations):
            private.append(name)
    return FlowState(slots=dict(values), private=tuple(private))


def _check_slot(name: str, value: SlotValue, declarations: list[Slot], admin: bool) -> None:
    if not admin and not (declarations and all(slot.writable for slot in declarations)):
        raise RefusedError(Code.NOT_PUBLIC, f"No slot {name!r} is marked writable.")
    if not declarations:
        raise RefusedError(Code.INVALID_SLOT, f"None of the agent's flows has a slot {name!r}.")
    if not any(slot.accepts(value) for slot in declarations):
        detail = f"The slot {name!r} takes {declarations[0].expects()}."
        raise RefusedError(Code.INVALID_SLOT, detail)
