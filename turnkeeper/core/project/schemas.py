"""JSON Schemas of project files, for editors."""

from typing import Any

from turnkeeper.core.agents import Agent, Team
from turnkeeper.core.base import Authored
from turnkeeper.core.experiments import Experiment
from turnkeeper.core.flows.definition import Flow
from turnkeeper.core.llm import LlmInstance
from turnkeeper.core.mcp_servers import McpServer
from turnkeeper.core.personas import Persona
from turnkeeper.core.project.flow_tests import FlowTests
from turnkeeper.core.settings import Settings
from turnkeeper.core.sites import Site

SCHEMAS: dict[str, type[Authored]] = {
    "flow": Flow,
    "agent": Agent,
    "team": Team,
    "persona": Persona,
    "mcp_server": McpServer,
    "site": Site,
    "experiment": Experiment,
    "llm": LlmInstance,
    "settings": Settings,
    "test": FlowTests,
}


def json_schema(kind: str) -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **SCHEMAS[kind].model_json_schema()}
