"""Which model answers: the one named, the project's default, a key's provider, the local one."""

import os
from typing import NamedTuple

from turnkeeper.core.conversation import Conversation
from turnkeeper.core.definitions import Catalog
from turnkeeper.core.llm import USUAL_KEY_VARIABLES, LlmInstance, Vendor
from turnkeeper.core.model_errors import ModelError
from turnkeeper.services.backend import Backend

# Small and cheap, since nobody chose to pay for more.
_FALLBACK_MODELS: dict[Vendor, str] = {
    "openai": "gpt-5.4-mini",
    "anthropic": "claude-haiku-4-5",
    "gemini": "gemini-flash-latest",
}
_URL_VARIABLES: dict[Vendor, str] = {
    "openai": "OPENAI_BASE_URL",
    "anthropic": "ANTHROPIC_BASE_URL",
    "gemini": "GOOGLE_GEMINI_BASE_URL",
}


class Chosen(NamedTuple):
    id: str
    llm: LlmInstance


def from_environment() -> Chosen | None:
    for vendor, variables in USUAL_KEY_VARIABLES.items():
        for variable in variables:
            if os.environ.get(variable, "").strip():
                llm = LlmInstance(
                    vendor=vendor,
                    model=os.environ.get("TURNKEEPER_FALLBACK_MODEL") or _FALLBACK_MODELS[vendor],
                    url=os.environ.get(_URL_VARIABLES[vendor]) or None,
                    api_key_env=variable,
                )
                return Chosen(llm.model, llm)
    return None


def named_llm_id(catalog: Catalog, conversation: Conversation) -> str | None:
    agent = catalog.agents.get(conversation.agent_id or "")
    return conversation.llm_id or (agent and agent.llm) or catalog.default_llm_id


async def choose_model(backend: Backend, catalog: Catalog, llm_id: str | None) -> Chosen:
    if llm_id is None:
        return await _fallback(backend)
    if llm_id not in catalog.llms:
        raise ModelError("model_missing", f"The model {llm_id!r} was removed from the project.")
    return Chosen(llm_id, catalog.llms[llm_id])


async def model_if_any(backend: Backend, catalog: Catalog, llm_id: str | None) -> Chosen | None:
    try:
        return await choose_model(backend, catalog, llm_id)
    except ModelError:
        return None


async def _fallback(backend: Backend) -> Chosen:
    # `up` runs a local model only when there is no key, or when it was asked to by name.
    local = await backend.meta.local_model()
    if local is None:
        if chosen := from_environment():
            return chosen
        raise ModelError(
            "model_missing",
            "No model is set up. Add one to the project's llms/ folder, or set OPENAI_API_KEY, "
            "ANTHROPIC_API_KEY or GEMINI_API_KEY.",
        )
    if local.instance:
        return Chosen(local.name, local.instance)
    if local.state == "failed":
        raise ModelError("model_missing", local.describe())
    # A download is not waited for, as that would hold up any flow queued behind this turn.
    raise ModelError(
        "model_not_ready",
        f"{local.describe()} Try again when it is ready; flows work meanwhile.",
        transient=local.state == "starting",
    )
