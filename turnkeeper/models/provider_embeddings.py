"""Embeddings from a provider."""

import asyncio
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.models.failures import explain
from turnkeeper.models.instances import LlmInstance
from turnkeeper.models.local_embeddings import Vectors
from turnkeeper.models.vendors import NO_KEY, OLLAMA_URL, api_key

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


async def embed_remotely(llm: LlmInstance, texts: list[str], *, query: bool) -> Vectors:
    """Unit vectors. Raises `ModelError`."""
    try:
        model = await asyncio.to_thread(_model, llm)
        async with asyncio.timeout(10 if query else llm.timeout_seconds):
            raw = (
                [await model.aembed_query(texts[0])]
                if query
                else await model.aembed_documents(texts)
            )
        vectors = np.array(raw, dtype=np.float32).reshape(len(texts), -1)
    except Exception as error:
        raise explain(error, llm.model, llm) from error
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)  # type: ignore[no-any-return]


@lru_cache(maxsize=4)
def _model(llm: LlmInstance) -> "Embeddings":
    key = api_key(llm) or NO_KEY
    options: dict[str, Any] = {"model": llm.model, "base_url": llm.url}
    if llm.vendor == "gemini":
        from langchain_google_genai import GoogleGenerativeAIEmbeddings

        return GoogleGenerativeAIEmbeddings(
            **options | {"api_key": key}, client_args={"cookies": no_cookies()}
        )
    if llm.vendor == "ollama":
        from langchain_ollama import OllamaEmbeddings

        client = {"headers": {"Authorization": f"Bearer {key}"}, "cookies": no_cookies()}
        return OllamaEmbeddings(
            **options | {"base_url": llm.url or OLLAMA_URL}, client_kwargs=client
        )
    from langchain_openai import OpenAIEmbeddings
    from openai import DefaultAsyncHttpxClient

    options["http_async_client"] = DefaultAsyncHttpxClient(cookies=no_cookies())
    # Its length check downloads a tokeniser, and sends token ids that other servers do not take.
    return OpenAIEmbeddings(
        **options | {"api_key": key}, max_retries=0, check_embedding_ctx_length=False
    )
