"""Google's Gemini."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.models.vendors.base import Fallback, Vendor

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

    from turnkeeper.models.instances import LlmInstance


class Gemini(Vendor):
    name = "gemini"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    fallback = Fallback("gemini-flash-latest", rank=3)
    embeds = True

    def chat_model(self, llm: LlmInstance, options: dict[str, Any]) -> BaseChatModel:
        from langchain_google_genai import ChatGoogleGenerativeAI

        options |= {"max_output_tokens": llm.max_tokens, "client_args": {"cookies": no_cookies()}}
        # Here the number counts attempts, and 0 would choose the SDK's default.
        return ChatGoogleGenerativeAI(max_retries=1, **options)

    def constraint(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"response_mime_type": "application/json", "response_json_schema": schema}

    def embeddings(self, options: dict[str, Any]) -> Embeddings:
        from langchain_google_genai import GoogleGenerativeAIEmbeddings

        return GoogleGenerativeAIEmbeddings(client_args={"cookies": no_cookies()}, **options)
