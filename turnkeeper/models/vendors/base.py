"""What every model vendor supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

    from turnkeeper.models.instances import LlmInstance


USUAL_WINDOW = 128_000


class Fallback(NamedTuple):
    """What answers when a project names no model, and the vendor's key is in the environment."""

    model: str
    """A small and cheap one, since nobody chose to pay for more."""
    rank: int
    """With several vendors' keys, the lowest is used."""


class Vendor(ABC):
    name: ClassVar[str]
    """As it is written in `llms/*.yaml`."""
    key_variables: ClassVar[tuple[str, ...]] = ()
    """Where the vendor's own tools look for a key."""
    url_variable: ClassVar[str | None] = None
    """Where they look for another address."""
    fallback: ClassVar[Fallback | None] = None
    needs_url: ClassVar[bool] = False
    usual_window: ClassVar[int] = USUAL_WINDOW
    answers_one_at_a_time: ClassVar[bool] = False
    checks_finish_signal: ClassVar[bool] = True
    """Its LangChain class notices a stream that was cut. If not, `streaming` does."""
    embeds: ClassVar[bool] = False

    @abstractmethod
    def chat_model(self, llm: LlmInstance, options: dict[str, Any]) -> BaseChatModel:
        """`options` has `model`, `api_key`, `require_finish_signal`, and if they are set,
        `base_url` and `temperature`."""

    def constraint(self, schema: dict[str, Any]) -> dict[str, Any]:
        """Call options that hold the answer to a JSON Schema, where the vendor has them."""
        return {}

    def embeddings(self, options: dict[str, Any]) -> Embeddings:
        """If it `embeds`. `options` has `model`, `api_key` and `base_url`."""
        raise NotImplementedError(f"{self.name} has no embeddings")
