"""Anthropic."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.models.vendors.base import Fallback, Vendor

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from turnkeeper.models.instances import LlmInstance


class Anthropic(Vendor):
    name = "anthropic"
    key_variables = ("ANTHROPIC_API_KEY",)
    url_variable = "ANTHROPIC_BASE_URL"
    fallback = Fallback("claude-haiku-4-5", rank=2)

    def chat_model(self, llm: LlmInstance, options: dict[str, Any]) -> BaseChatModel:
        from anthropic import DefaultAsyncHttpxClient
        from langchain_anthropic import ChatAnthropic

        options["http_async_client"] = DefaultAsyncHttpxClient(cookies=no_cookies(), timeout=None)
        options["max_tokens"] = llm.answer_tokens
        return ChatAnthropic(max_retries=0, **options)
