"""What the caller can talk to."""

from typing import Literal

from quart import Blueprint, Response
from quart_schema import document_response

from api.context import current_backend, is_admin
from api.responses import json_response
from turnkeeper.core.base import Wire
from turnkeeper.core.definitions import Agent, Catalog
from turnkeeper.core.model_errors import ModelError
from turnkeeper.services.model_choice import choose_model

blueprint = Blueprint("catalog", __name__)


class Named(Wire):
    id: str
    name: str


class ModelStatus(Wire):
    state: Literal["ready", "preparing", "missing"]
    detail: str = ""


class AgentEntry(Named):
    description: str
    flows: list[Named]
    model: ModelStatus


class CatalogView(Wire):
    """What is marked `public`; with the admin key, everything."""

    agents: list[AgentEntry]
    llm_instances: list[Named]
    max_message_chars: int


@blueprint.get("/catalog")
@document_response(CatalogView)
async def catalog() -> Response:
    """List the agents and models that a conversation can be started with."""
    backend, admin = current_backend(), is_admin()
    catalog = await backend.definitions.catalog()
    view = CatalogView(
        agents=[
            await _agent_entry(catalog, id, agent)
            for id, agent in sorted(catalog.agents.items())
            if agent.public or admin
        ],
        llm_instances=[
            Named(id=id, name=llm.name or id)
            for id, llm in sorted(catalog.llms.items())
            if llm.public or admin
        ],
        max_message_chars=(await backend.settings()).limits.message_chars,
    )
    return json_response(view)


async def _agent_entry(catalog: Catalog, id: str, agent: Agent) -> AgentEntry:
    model = ModelStatus(state="ready")
    try:
        await choose_model(current_backend(), catalog, agent.llm or catalog.default_llm_id)
    except ModelError as error:
        preparing = error.code == "model_not_ready"
        model = ModelStatus(state="preparing" if preparing else "missing", detail=str(error))
    flows = [Named(id=flow, name=catalog.flows[flow].name) for flow in agent.flows]
    return AgentEntry(
        id=id, name=agent.name, description=agent.description, flows=flows, model=model
    )
