"""OpenAI."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from turnkeeper.models.vendors.base import Fallback
from turnkeeper.models.vendors.openai_compat import OpenAiCompatible

if TYPE_CHECKING:
    from turnkeeper.models.instances import LlmInstance


class OpenAi(OpenAiCompatible):
    name = "openai"
    key_variables = ("OPENAI_API_KEY",)
    url_variable = "OPENAI_BASE_URL"
    fallback = Fallback("gpt-5.4-mini", rank=1)
    needs_url = False

    def dialect(self, llm: LlmInstance) -> dict[str, Any]:
        # The Responses API keeps what it is sent, unless told not to.
        return {"max_completion_tokens": llm.max_tokens, "store": False}
