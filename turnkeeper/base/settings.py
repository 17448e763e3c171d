"""The sections of `settings.yaml` that depend on no feature."""

from ipaddress import ip_network
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from turnkeeper.base.crons import for_temporal
from turnkeeper.base.records import Authored, WebAddress
from turnkeeper.base.tool_names import NATIVE_GROUPS, ToolName

MEGABYTE = 1024 * 1024


def _check_network(text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        raise ValueError("is not a network. Write it like 10.1.0.0/16") from None


class ConversationSettings(Authored):
    idle_seconds: float = Field(1800, gt=0, le=365 * 86_400)
    turns_per_run: int = Field(200, ge=1, le=1000)
    """Turns before the workflow continues as new, which keeps its history quick to replay."""
    context_messages: int = Field(200, ge=4, le=10_000)
    auto_title: bool = True
    auto_summary: bool = True
    """Without it, what no longer fits the context is only left out."""


class Limits(Authored):
    message_chars: int = Field(32_000, ge=1, le=1_000_000)
    queued_messages: int = Field(50, ge=1, le=1000)
    file_megabytes: float = Field(20, gt=0, le=50)
    files_per_message: int = Field(10, ge=0, le=50)
    files_per_conversation: int = Field(100, ge=0, le=10_000)
    file_text_chars: int = Field(500_000, ge=100, le=2_000_000)
    tool_result_chars: int = Field(30_000, ge=100, le=1_000_000)
    """How much of one result a model is given."""
    visitor_requests_per_minute: int = Field(600, ge=0, le=10**9)
    """From one address. Here and below, 0 is no limit."""
    visitor_tokens_per_day: int = Field(2_000_000, ge=0, le=10**15)
    """For one signed identity, or else one address."""
    all_visitors_tokens_per_day: int = Field(0, ge=0, le=10**15)

    @property
    def file_bytes(self) -> int:
        return int(self.file_megabytes * MEGABYTE)


class ToolSettings(Authored):
    max_steps: int = Field(25, ge=1, le=200)
    approval_seconds: float = Field(86_400, gt=0, le=365 * 86_400)
    direct_chat: tuple[ToolName, ...] = tuple(g for g in NATIVE_GROUPS if g != "site_search")
    """What a visitor may switch on in a direct chat."""
    crawler_networks: tuple[Annotated[str, AfterValidator(_check_network)], ...] = ()
    """Networks that the crawler may reach although they are not public."""
    geocoding_url: WebAddress = "https://geocoding-api.open-meteo.com"
    forecast_url: WebAddress = "https://api.open-meteo.com"
    finance_url: WebAddress = "https://query2.finance.yahoo.com"
    image_search_backend: Literal["auto", "bing", "duckduckgo"] = "auto"


class RouterSettings(Authored):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """That one, a model that fastembed lists, or `none`."""
    threshold: float = Field(0.4, ge=0, le=1)
    """The score from which a message starts a flow."""


def _check_cron(expression: str) -> str:
    for_temporal(expression)
    return expression


Cron = Annotated[str, Field(max_length=200), AfterValidator(_check_cron)]
"""In UTC. Six fields begin with seconds, and five with minutes."""


class AnalyticsSettings(Authored):
    engine: Literal["mongodb", "redis", "none"] = "mongodb"


class EnrichmentSettings(Authored):
    enabled: bool = True
    """Whether it runs on its schedule."""
    cron: Cron = "0 */5 * * * *"
    batch_size: int = Field(20, ge=1, le=500)
    concurrency: int = Field(4, ge=1, le=50)
    transcript_messages: int = Field(30, ge=1, le=1000)


class RetentionSettings(Authored):
    days: float = Field(0, ge=0, le=36_500)
    """Since a closed conversation's last activity. 0 keeps them."""
    submission_days: float = Field(0, ge=0, le=36_500)
    cron: Cron = "0 17 3 * * *"
    dry_run: bool = False
    history_days: int = Field(30, ge=1, le=3650)
    """How long Temporal keeps a closed workflow's history."""
