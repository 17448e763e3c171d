"""A LangChain chat model for each vendor.

Each provider package takes a second or more to import, so only those in use are loaded. Their own
retries and timeouts are off: the workflow retries, and `streaming` watches for silence.
"""

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.models.instances import USUAL_KEY_VARIABLES, KeyedLlm, LlmInstance

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

# Keeps a client library from sending the environment's key to a server it was not meant for.
NO_KEY = "no-key"
OLLAMA_URL = "http://127.0.0.1:11434"


class MissingKeyError(Exception):
    """Its argument is the variable that should hold the key."""


def key_variable(llm: LlmInstance) -> str | None:
    if llm.api_key_env or llm.url:
        return llm.api_key_env
    usual = USUAL_KEY_VARIABLES.get(llm.vendor, ())
    return next((name for name in (*filter(os.environ.get, usual), *usual)), None)


def api_key(llm: LlmInstance) -> str | None:
    if isinstance(llm, KeyedLlm):
        return llm.api_key.get_secret_value()
    variable = key_variable(llm)
    if variable is None:
        return None
    if key := os.environ.get(variable, "").strip():
        return key
    raise MissingKeyError(variable)


@lru_cache(maxsize=64)
def chat_model(llm: LlmInstance) -> "BaseChatModel":
    """Blocks while it imports, so call it in a thread."""
    key = api_key(llm)
    options: dict[str, Any] = {
        "model": llm.model,
        "require_finish_signal": llm.require_finish_signal,
    }
    for name, value in {"base_url": llm.url, "temperature": llm.temperature}.items():
        if value is not None:
            options[name] = value
    build = {"anthropic": _anthropic, "gemini": _gemini, "ollama": _ollama}.get(llm.vendor, _openai)
    return build(llm, key, options)


def constraint(llm: LlmInstance, schema: dict[str, Any]) -> dict[str, Any]:
    """Call options that hold the answer to a JSON Schema, where the vendor has them."""
    if llm.vendor == "anthropic":
        return {}
    if llm.vendor == "ollama":
        return {"format": schema}
    if llm.vendor == "gemini":
        return {"response_mime_type": "application/json", "response_json_schema": schema}
    described = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    return {"extra_body": {"response_format": described}}


def _openai(llm: LlmInstance, key: str | None, options: dict[str, Any]) -> "BaseChatModel":
    from langchain_openai import ChatOpenAI
    from openai import DefaultAsyncHttpxClient

    from turnkeeper.models.coalescing import coalesce

    options["http_async_client"] = DefaultAsyncHttpxClient(
        cookies=no_cookies(), event_hooks={"response": [coalesce]}
    )
    options |= {"api_key": key or NO_KEY, "max_retries": 0, "stream_chunk_timeout": None}
    if llm.vendor == "openai":
        # The Responses API keeps what it is sent, unless told not to.
        options["store"] = False
        return ChatOpenAI(max_completion_tokens=llm.max_tokens, stream_usage=True, **options)
    # Compatible servers have only the older route, and many only the older name for the limit.
    limit = {"max_tokens": llm.max_tokens} if llm.max_tokens else None
    return ChatOpenAI(extra_body=limit, use_responses_api=False, stream_usage=True, **options)


def _anthropic(llm: LlmInstance, key: str | None, options: dict[str, Any]) -> "BaseChatModel":
    from anthropic import DefaultAsyncHttpxClient
    from langchain_anthropic import ChatAnthropic

    options["http_async_client"] = DefaultAsyncHttpxClient(cookies=no_cookies(), timeout=None)
    options |= {"api_key": key or NO_KEY, "max_tokens": llm.answer_tokens}
    return ChatAnthropic(max_retries=0, **options)


def _gemini(llm: LlmInstance, key: str | None, options: dict[str, Any]) -> "BaseChatModel":
    from langchain_google_genai import ChatGoogleGenerativeAI

    options |= {"api_key": key or NO_KEY, "max_output_tokens": llm.max_tokens}
    options["client_args"] = {"cookies": no_cookies()}
    # Here the number counts attempts, and 0 would choose the SDK's default.
    return ChatGoogleGenerativeAI(max_retries=1, **options)


def _ollama(llm: LlmInstance, key: str | None, options: dict[str, Any]) -> "BaseChatModel":
    from langchain_ollama import ChatOllama

    # LangChain's check does not know Ollama's finish signal, so `streaming` looks for it.
    options |= {"base_url": llm.url or OLLAMA_URL, "require_finish_signal": False}
    return ChatOllama(
        # Without it Ollama silently cuts the prompt at a small default.
        num_ctx=llm.window,
        num_predict=llm.answer_tokens,
        client_kwargs={
            "headers": {"Authorization": f"Bearer {key or NO_KEY}"},
            "cookies": no_cookies(),
        },
        **options,
    )
