"""What a model produces that is stored: its usage, its tool calls, and summaries."""

from datetime import datetime

from turnkeeper.base.records import Record


class Usage(Record):
    input_tokens: int
    output_tokens: int


class ToolCall(Record):
    id: str
    """The provider's."""
    name: str
    arguments: str = "{}"
    """JSON, as text, since its keys are the model's choice."""
    problem: str = ""
    """Why it must not run."""
    server: str | None = None
    remote_name: str | None = None
    needs_approval: bool = False
    safe_to_repeat: bool = False


class Summary(Record):
    """Stands in, for the model only, for every turn up to and including `through`."""

    conversation: str
    through: int
    content: str
    at: datetime
    automatic: bool = False
