"""Creating a conversation, and deciding who may take part in it."""

import secrets
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from pydantic import JsonValue

from turnkeeper.core.conversation import Conversation
from turnkeeper.core.definitions import Agent, Catalog
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.core.flows.definition import Flow
from turnkeeper.core.flows.inputs import Started
from turnkeeper.core.flows.slots import SlotValue
from turnkeeper.core.flows.state import FlowState
from turnkeeper.core.llm import LlmInstance
from turnkeeper.services.slot_writes import check_writes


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
    flows = with_callees(catalog, flows_of(catalog, agent_id))
    written = check_writes(
        flows, {}, {k: v for k, v in slots.items() if v is not None}, admin=admin
    )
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
        starting_flows=FlowState(
            slots=written.values, hidden=written.hidden, timezone=timezone or "UTC"
        ),
    )


def require_still_public(catalog: Catalog, conversation: Conversation) -> None:
    """Taking `public` away ends what visitors can ask of it. They can still read."""
    for description, party in _parties(catalog, conversation.agent_id, conversation.llm_id).items():
        if party and not party.public:
            raise RefusedError(Code.NOT_PUBLIC, f"The {description} is no longer public.")


def pin_flow(catalog: Catalog, agent_id: str | None, flow_id: str) -> Started:
    offered = flows_of(catalog, agent_id)
    if flow_id not in offered:
        known = f"Its flows are: {', '.join(offered)}." if offered else "It has none."
        detail = f"This conversation's agent has no flow {flow_id!r}. {known}"
        raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    return catalog.pin(flow_id)


def _parties(
    catalog: Catalog, agent_id: str | None, llm_id: str | None
) -> dict[str, Agent | LlmInstance | None]:
    parties: dict[str, Agent | LlmInstance | None] = {}
    if agent_id:
        parties[f"agent {agent_id!r}"] = catalog.agents.get(agent_id)
    if llm_id:
        parties[f"LLM instance {llm_id!r}"] = catalog.llms.get(llm_id)
    return parties


def flows_of(catalog: Catalog, agent_id: str | None) -> tuple[str, ...]:
    agent = catalog.agents.get(agent_id or "")
    return agent.flows if agent else ()


def with_callees(catalog: Catalog, ids: Iterable[str]) -> list[Flow]:
    pins = (catalog.pin(id) for id in ids)
    return [catalog.flows[ref.id] for pin in pins for ref in (pin.flow, *pin.callees)]
