"""Seeing why the router chooses as it does."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from pydantic import Field
from quart import Blueprint, Response, request
from quart_schema import document_querystring, document_request, document_response

from api.http.bodies import Body, query_limit, read_body
from api.http.context import conversation_filter, current_backend
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations import starting
from turnkeeper.conversations.flow_records import Candidate, Method
from turnkeeper.conversations.model_choice import model_if_any
from turnkeeper.flows.checks.triggers import Conflict, find_conflicts
from turnkeeper.flows.state import FlowState
from turnkeeper.projects.agents import Agent
from turnkeeper.projects.catalog import Catalog
from turnkeeper.understanding import router
from turnkeeper.understanding.flow_input import topics_of

blueprint = Blueprint("routing", __name__)


@dataclass
class DecisionFilter:
    conversationId: str = ""  # noqa: N815 - a query parameter
    limit: int = 100


@dataclass
class AgentFilter:
    agentId: str = ""  # noqa: N815 - a query parameter


class RouteTrial(Body):
    text: str = Field(min_length=1)
    use_llm: bool = True


class RouteView(Wire):
    """The flow that would start, if any, and every candidate's score, best first."""

    flow: str | None
    candidates: tuple[Candidate, ...]
    method: Method
    clarify: tuple[str, ...]
    """For a close call that no model settled: the flows that the visitor is offered."""


class DecisionView(RouteView):
    conversation_id: str
    turn: int
    at: datetime


class Decisions(Wire):
    """Newest first."""

    decisions: list[DecisionView]


class AgentConflict(Conflict):
    agent_id: str


class Conflicts(Wire):
    """The most alike first."""

    conflicts: list[AgentConflict]


@blueprint.post("/agents/<id>/route")
@allow("designer")
@document_request(RouteTrial)
@document_response(RouteView)
async def route(id: str) -> Response:
    """Route a message as a new conversation with this agent would."""
    backend, body = current_backend(), await read_body(RouteTrial)
    catalog, settings = (
        await backend.definitions.catalog(),
        (await backend.definitions.settings()).router,
    )
    _agent(catalog, id)
    trial = starting.new_conversation(catalog, starting.Address(agent_id=id), admin=True)
    arbiter = (
        (backend.routing, partial(model_if_any, backend.local_model, catalog, trial))
        if body.use_llm
        else None
    )
    routing = await router.route(
        settings, topics_of(catalog, trial, FlowState()), body.text, arbiter
    )
    return json_response(RouteView(**dict(routing)))


@blueprint.get("/router-decisions")
@allow("viewer")
@document_querystring(DecisionFilter)
@document_response(Decisions)
async def router_decisions() -> Response:
    """List the router's decisions."""
    conversation = await conversation_filter()
    found = await current_backend().routing.recent(conversation, query_limit())
    views = [DecisionView(**dict(one), conversation_id=one.conversation) for one in found]
    return json_response(Decisions(decisions=views))


@blueprint.get("/chat-flow/trigger-conflicts")
@allow("viewer")
@document_querystring(AgentFilter)
@document_response(Conflicts)
async def trigger_conflicts() -> Response:
    """List pairs of one agent's flows whose trigger descriptions overlap."""
    catalog, only = await current_backend().definitions.catalog(), request.args.get("agentId")
    agents = {only: _agent(catalog, only)} if only else catalog.agents
    found = [
        AgentConflict(**dict(conflict), agent_id=id)
        for id, agent in agents.items()
        for conflict in find_conflicts(agent.flows, catalog.flows)
    ]
    return json_response(Conflicts(conflicts=sorted(found, key=lambda c: -c.similarity)))


def _agent(catalog: Catalog, id: str) -> Agent:
    if id not in catalog.agents:
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"There is no agent {id!r}.")
    return catalog.agents[id]
