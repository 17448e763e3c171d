"""Messages. Those sent to a conversation are its inbox; with their answers, its transcript."""

from datetime import datetime
from typing import Literal

from turnkeeper.core.base import Record
from turnkeeper.core.flows.definition import FlowRef, NodeRef

Role = Literal["user", "assistant", "system"]
Status = Literal["complete", "stopped", "truncated", "failed"]

ANSWER_ID_PREFIX = "answer:"


class Failure(Record):
    """Why a turn has no answer, in words that a visitor may see."""

    code: str
    message: str


class Usage(Record):
    input_tokens: int
    output_tokens: int


class Message(Record):
    conversation: str
    id: str
    turn: int
    """The place in the inbox, counted from 1 with no gaps."""
    step: int = 0
    """0 for what was sent; 1 and up for what answers it."""
    revision: int = 0
    """The transition that makes an answer visible."""
    role: Role
    content: str
    at: datetime
    status: Status = "complete"
    error_code: str | None = None
    usage: Usage | None = None
    """None when the provider did not say."""
    model: str | None = None
    starts: FlowRef | None = None
    """Set on an inbox entry that starts a flow. Its content is the flow's name."""
    callees: tuple[FlowRef, ...] = ()
    verbatim: bool = False
    """A flow's own wording, which is plain text, as opposed to a model's Markdown."""
    spoken_at: NodeRef | None = None
    quick_replies: tuple[str, ...] = ()

    @property
    def is_shown(self) -> bool:
        """An empty notice only holds the place of a flow step that the model failed to word."""
        return not self.starts and (self.role != "system" or bool(self.content))


class Summary(Record):
    """Stands in, for the model only, for every turn up to and including `through`."""

    conversation: str
    through: int
    content: str
    at: datetime


def answer_id(turn: int, step: int) -> str:
    return f"{ANSWER_ID_PREFIX}{turn}.{step}"


def reply_text(answers: list[Message]) -> str:
    return "\n\n".join(
        answer.content for answer in answers if answer.role == "assistant" and answer.content
    )


def failure_among(answers: list[Message]) -> Failure | None:
    failed = (Failure(code=m.error_code, message=m.content) for m in answers if m.error_code)
    return next(failed, None)
