"""Agents as records whose keys begin with an underscore, which the /aisvc routes use."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.projects.agents import Agent

_RENAMED = {"background": "systemPrompt"}
_VENDORS = {"google": "gemini"}


class _Underscored(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: f"_{to_camel(name)}",
        validate_by_name=True,
        serialize_by_alias=True,
    )


class AgentRecord(_Underscored):
    """An agent."""

    id: str
    name: str
    user_type: str | None
    description: str
    background: str
    config: dict[str, str | None] = Field(description="`_provider` and `_model`, or neither.")
    tools: tuple[str, ...]
    invocation_message: str | None
    namespaces: tuple[str, ...]
    public: bool
    enabled: bool


class AgentRecords(_Underscored):
    """Agents."""

    list: tuple[AgentRecord, ...]
    total: int
    warnings: tuple[str, ...] = ()


def is_record(given: dict[str, Any]) -> bool:
    return any(key.startswith("_") for key in given)


def from_record(record: dict[str, Any]) -> dict[str, Any]:
    fields = {_RENAMED.get(key.lstrip("_"), key.lstrip("_")): v for key, v in record.items()}
    if "config" not in fields:
        return fields
    config = fields.pop("config") or {}
    if not isinstance(config, dict) or config.keys() - {"_provider", "_model"}:
        raise RefusedError(Code.INVALID_REQUEST, "_config: may have _provider and _model.")
    vendor = str(config.get("_provider") or "").lower() or None
    chosen = {"vendor": _VENDORS.get(vendor or "", vendor), "model": config.get("_model")}
    return ({"llm": None} if config else {}) | chosen | fields


def as_record(id: str, agent: Agent) -> AgentRecord:
    config = {"_provider": agent.vendor, "_model": agent.model} if agent.model else {}
    return AgentRecord.model_validate(
        dict(agent) | {"id": id, "background": agent.system_prompt, "config": config}
    )
