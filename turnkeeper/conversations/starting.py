"""Who may hold a conversation with what, and beginning one."""

import secrets
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import JsonValue

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.problems import choose_from
from turnkeeper.base.tool_names import NATIVE_GROUPS, SITE_TOOLS, ungrouped
from turnkeeper.conversations.state import Conversation
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.inputs import Started
from turnkeeper.flows.slot_writes import check_writes
from turnkeeper.flows.state import FlowState
from turnkeeper.models.instances import LlmInstance
from turnkeeper.projects.agents import Agent, Team
from turnkeeper.projects.catalog import Catalog
from turnkeeper.projects.publishing import known_tools
from turnkeeper.search.sites import Site
from turnkeeper.tools.worker_tool_store import WorkerToolStore

Party = Agent | Team | LlmInstance


class Address(NamedTuple):
    """Whom a conversation is with. A model beside an agent or a team replaces theirs."""

    agent_id: str | None = None
    team_id: str | None = None
    llm_id: str | None = None

    @classmethod
    def of(cls, conversation: Conversation) -> "Address":
        return cls(conversation.agent_id, conversation.team_id, conversation.llm_id)

    @classmethod
    def of_team(cls, catalog: Catalog, id: str) -> "Address":
        """An agent's id serves as a team of one."""
        return (
            cls(agent_id=id)
            if id not in catalog.teams and id in catalog.agents
            else cls(team_id=id)
        )

    def parties(self, catalog: Catalog) -> dict[str, Party | None]:
        kinds = {"agent": catalog.agents, "team": catalog.teams, "LLM instance": catalog.llms}
        return {
            f"{kind} {id!r}": known.get(id)  # type: ignore[attr-defined]
            for (kind, known), id in zip(kinds.items(), self, strict=True)
            if id
        }

    def flows(self, catalog: Catalog) -> tuple[str, ...]:
        members = catalog.members(self.agent_id, self.team_id).values()
        return tuple(dict.fromkeys(flow for agent in members for flow in agent.flows))


def reachable_parties(catalog: Catalog, address: Address, *, admin: bool) -> list[Party]:
    parties = address.parties(catalog)
    for description, party in parties.items():
        # One answer for both, so that a visitor cannot learn what exists.
        if party is None or not (admin or party.public):
            detail = f"There is no {'' if admin else 'public '}{description}."
            raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    require_open(catalog, address, admin=admin)
    return [party for party in parties.values() if party]


def require_open(catalog: Catalog, address: Address, *, admin: bool) -> None:
    """Taking `public` or `enabled` away ends what can be asked of it. It can still be read."""
    for description, party in address.parties(catalog).items():
        if party and not (party.public or admin):
            raise RefusedError(Code.NOT_PUBLIC, f"The {description} is no longer public.")
        if party and not party.enabled:
            raise RefusedError(Code.DISABLED, f"The {description} is disabled.")
    if address.team_id in catalog.teams and not catalog.members(None, address.team_id):
        raise RefusedError(
            Code.DISABLED, f"Every agent of the team {address.team_id!r} is disabled."
        )


def new_conversation(
    catalog: Catalog,
    address: Address,
    *,
    admin: bool,
    slots: Mapping[str, SlotValue] | None = None,
    locale: str | None = None,
    timezone: str | None = None,
    metadata: dict[str, JsonValue] | None = None,
) -> Conversation:
    parties = reachable_parties(catalog, address, admin=admin)
    flows = with_callees(catalog, address.flows(catalog))
    given = {name: value for name, value in (slots or {}).items() if value is not None}
    written = check_writes(flows, FlowState(), given, admin=admin)
    return Conversation(
        id=secrets.token_hex(16),
        created_at=datetime.now(UTC),
        name=(parties and parties[0].name) or address.llm_id or "Assistant",
        public=bool(parties) and all(party.public for party in parties),
        **address._asdict(),
        locale=locale,
        timezone=timezone,
        metadata=metadata or {},
        starting_flows=FlowState(
            slots=written.values, hidden=written.hidden, timezone=timezone or "UTC"
        ),
    )


async def with_tools(
    worker_tools: WorkerToolStore,
    catalog: Catalog,
    conversation: Conversation,
    tools: tuple[str, ...],
    *,
    admin: bool,
) -> Conversation:
    if tools and (conversation.agent_id or conversation.team_id):
        detail = "tools: only a direct chat chooses its tools. An agent has its own."
        raise RefusedError(Code.INVALID_REQUEST, detail)
    offered = catalog.settings.tools.direct_chat
    if admin and tools:
        offered = (*NATIVE_GROUPS, *await known_tools(worker_tools), *catalog.operations)
    for name in tools:
        if not set(ungrouped((name,))) <= set(ungrouped(offered)):
            remedy = choose_from(name, offered) if offered else "None is."
            raise RefusedError(Code.INVALID_REQUEST, f"tools: {name!r} is not offered. {remedy}")
    return _guarding_sites(catalog, conversation.but(tools=tools), admin=admin)


def searchable(catalog: Catalog, chosen: tuple[str, ...] | None, *, admin: bool) -> dict[str, Site]:
    sites = {id: s for id, s in catalog.sites.items() if s.enabled and (s.public or admin)}
    return sites if chosen is None else {id: sites[id] for id in chosen if id in sites}


def with_sites(
    catalog: Catalog,
    conversation: Conversation,
    sites: tuple[str, ...] | None,
    *,
    semantic: bool,
    admin: bool,
) -> Conversation:
    if (sites or semantic) and (conversation.agent_id or conversation.team_id):
        detail = "Only a direct chat has a mode and chooses its sites. An agent has its own."
        raise RefusedError(Code.INVALID_REQUEST, detail)
    if unknown := set(sites or ()) - set(searchable(catalog, sites, admin=admin)):
        detail = f"There is no {'' if admin else 'public '}site {min(unknown)!r}."
        raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    if semantic and not searchable(catalog, sites, admin=admin):
        raise RefusedError(Code.DEFINITION_NOT_FOUND, "There is no public site to search.")
    return _guarding_sites(catalog, conversation.but(sites=sites, semantic=semantic), admin=admin)


def _guarding_sites(catalog: Catalog, conversation: Conversation, *, admin: bool) -> Conversation:
    """An admin's conversation that can reach a private site is closed to visitors."""
    searches = conversation.semantic or not SITE_TOOLS.isdisjoint(ungrouped(conversation.tools))
    sites = searchable(catalog, conversation.sites, admin=admin).values()
    return (
        conversation.but(public=False)
        if searches and not all(s.public for s in sites)
        else conversation
    )


def pin_flow(catalog: Catalog, address: Address, flow_id: str) -> Started:
    offered = address.flows(catalog)
    if flow_id not in offered:
        known = f"Its flows are: {', '.join(offered)}." if offered else "It has none."
        detail = f"This conversation's agent has no flow {flow_id!r}. {known}"
        raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    return catalog.pin(flow_id)


def with_callees(catalog: Catalog, ids: Iterable[str]) -> list[Flow]:
    pins = (catalog.pin(id) for id in ids)
    return [catalog.flows[ref.id] for pin in pins for ref in (pin.flow, *pin.callees)]
