"""Agents as records whose keys begin with an underscore, which the /aisvc routes use."""

from typing import Any

from turnkeeper.core.agents import Agent
from turnkeeper.core.errors import Code, RefusedError

_RENAMED = {"background": "systemPrompt"}
_VENDORS = {"google": "gemini"}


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


def as_record(id: str, agent: Agent) -> dict[str, Any]:
    return {
        "_id": id,
        "_name": agent.name,
        "_userType": agent.user_type,
        "_description": agent.description,
        "_background": agent.system_prompt,
        "_config": {"_provider": agent.vendor, "_model": agent.model} if agent.model else {},
        "_tools": agent.tools,
        "_invocationMessage": agent.invocation_message,
        "_namespaces": agent.namespaces,
        "_public": agent.public,
        "_enabled": agent.enabled,
    }
