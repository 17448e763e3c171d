"""Ollama, which runs models on your own machine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.models.vendors.base import Vendor

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

    from turnkeeper.models.instances import LlmInstance


USUAL_URL = "http://127.0.0.1:11434"


class Ollama(Vendor):
    name = "ollama"
    # It allocates memory for the whole window.
    usual_window = 8192
    answers_one_at_a_time = True
    checks_finish_signal = False
    embeds = True

    def chat_model(self, llm: LlmInstance, options: dict[str, Any]) -> BaseChatModel:
        from langchain_ollama import ChatOllama

        return ChatOllama(
            # Without it Ollama silently cuts the prompt at a small default.
            num_ctx=llm.window,
            num_predict=llm.answer_tokens,
            **_connected(options),
        )

    def constraint(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"format": schema}

    def embeddings(self, options: dict[str, Any]) -> Embeddings:
        from langchain_ollama import OllamaEmbeddings

        return OllamaEmbeddings(**_connected(options))


def _connected(options: dict[str, Any]) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {options.pop('api_key')}"}
    return options | {
        "base_url": options.get("base_url") or USUAL_URL,
        "client_kwargs": {"headers": headers, "cookies": no_cookies()},
    }
