"""Any server with OpenAI's API."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.models.vendors.base import Vendor

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

    from turnkeeper.models.instances import LlmInstance


class OpenAiCompatible(Vendor):
    name = "openai_compat"
    needs_url = True
    embeds = True

    def chat_model(self, llm: LlmInstance, options: dict[str, Any]) -> BaseChatModel:
        from langchain_openai import ChatOpenAI
        from openai import DefaultAsyncHttpxClient

        from turnkeeper.models.coalescing import coalesce

        client = DefaultAsyncHttpxClient(cookies=no_cookies(), event_hooks={"response": [coalesce]})
        return ChatOpenAI(
            http_async_client=client,
            max_retries=0,
            stream_chunk_timeout=None,
            stream_usage=True,
            **options | self.dialect(llm),
        )

    def dialect(self, llm: LlmInstance) -> dict[str, Any]:
        # Compatible servers have only the older route, and many only the older name for the limit.
        limit = {"max_tokens": llm.max_tokens} if llm.max_tokens else None
        return {"extra_body": limit, "use_responses_api": False}

    def constraint(self, schema: dict[str, Any]) -> dict[str, Any]:
        described = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        return {"extra_body": {"response_format": described}}

    def embeddings(self, options: dict[str, Any]) -> Embeddings:
        from langchain_openai import OpenAIEmbeddings
        from openai import DefaultAsyncHttpxClient

        return OpenAIEmbeddings(
            http_async_client=DefaultAsyncHttpxClient(cookies=no_cookies()),
            max_retries=0,
            # It downloads a tokeniser, and sends token ids that other servers do not take.
            check_embedding_ctx_length=False,
            **options,
        )
