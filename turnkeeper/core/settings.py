"""What `settings.yaml` can say."""

from pydantic import Field

from turnkeeper.core.base import Authored


class ConversationSettings(Authored):
    idle_seconds: float = Field(1800, gt=0, le=365 * 86_400)
    turns_per_run: int = Field(200, ge=1, le=1000)
    """Turns before the workflow continues as new, which keeps its history quick to replay."""
    context_messages: int = Field(200, ge=4, le=10_000)
    auto_title: bool = True


class Limits(Authored):
    message_chars: int = Field(32_000, ge=1, le=1_000_000)
    queued_messages: int = Field(50, ge=1, le=1000)


class RouterSettings(Authored):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """That one, a model that fastembed lists, or `none`."""
    threshold: float = Field(0.4, ge=0, le=1)
    """The score from which a message starts a flow."""


class Settings(Authored):
    conversations: ConversationSettings = ConversationSettings()
    limits: Limits = Limits()
    router: RouterSettings = RouterSettings()
