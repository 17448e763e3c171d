"""Request bodies, and reading them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)
from quart import request

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.json_values import MAX_INTEGER, check_json
from turnkeeper.base.records import Identifier, Name, Wire
from turnkeeper.base.settings import MEGABYTE
from turnkeeper.base.tool_names import ToolName
from turnkeeper.conversations.messages import ANSWER_ID_PREFIX
from turnkeeper.flows.fields import SlotName, TimeZone
from turnkeeper.languages.locales import Locale
from turnkeeper.projects.catalog import Key

MAX_BODY_BYTES = 64 * MEGABYTE
MAX_HISTORY_BYTES = 16 * MEGABYTE
MAX_METADATA_BYTES = 4096
MAX_METADATA_DEPTH = 5
_USUAL_MAX_BYTES = 256 * 1024


class Body(Wire):
    model_config = ConfigDict(extra="forbid")


AnyBody = TypeVar("AnyBody", bound=BaseModel)


async def read_body(kind: type[AnyBody], max_bytes: int = _USUAL_MAX_BYTES) -> AnyBody:
    declared = request.content_length or 0
    if declared > max_bytes or len(raw := await request.get_data()) > max_bytes:
        raise RefusedError(Code.REQUEST_TOO_LARGE, f"The body is over {max_bytes:,} bytes.")
    return parse_body(kind, raw)


def parse_body(kind: type[AnyBody], raw: str | bytes) -> AnyBody:
    """Pydantic parses the bytes itself, which bounds nesting and refuses lone surrogates."""
    try:
        return kind.model_validate_json(raw or b"{}")
    except ValidationError as error:
        raise RefusedError(Code.INVALID_REQUEST, explain(error)) from error


def explain(error: ValidationError, spell: Callable[[str], str] = str) -> str:
    sentences = []
    for item in error.errors()[:5]:
        place = ".".join(spell(str(part)[:80]) for part in item["loc"]) or "The body"
        message = item["msg"].removeprefix("Value error, ")
        if item["type"] == "json_invalid" and ("hex escape" in message or "surrogate" in message):
            message = "holds a lone surrogate or a broken \\u escape, which is not valid Unicode"
        sentences.append(f"{place}: {message}.")
    return " ".join(sentences)


def check_text(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _check_message_id(id: str) -> str:
    if id.startswith(ANSWER_ID_PREFIX):
        raise ValueError(f"must not begin with {ANSWER_ID_PREFIX!r}, which marks answers")
    return id


def _check_metadata(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    check_json(metadata, max_bytes=MAX_METADATA_BYTES, max_depth=MAX_METADATA_DEPTH)
    return metadata


SlotValues = Annotated[dict[SlotName, JsonValue], Field(max_length=100)]
ToolNames = Annotated[tuple[ToolName, ...], Field(max_length=128)]
MessageId = Annotated[str, Field(min_length=1, max_length=128), AfterValidator(_check_message_id)]


class NewConversation(Body):
    agent_id: Identifier | None = None
    team_id: Identifier | None = None
    llm_instance_id: Identifier | None = None
    """Alone, a direct chat. With an agent or a team, it replaces their model."""
    tools: ToolNames = ()
    """For a direct chat."""
    mode: Literal["chat", "semantic"] = "chat"
    """`semantic` answers from `sites` alone. With only a mode, the default model answers."""
    sites: tuple[Identifier, ...] | None = Field(None, min_length=1, max_length=50)
    flow: Identifier | None = None
    """One of the agent's flows, to start at once."""
    identity: str | None = Field(None, max_length=4000)
    """A JWT that the host site signed. Its `sub` becomes the `userId`."""
    user_id: str | None = Field(None, min_length=1, max_length=200)
    variants: dict[Identifier, Identifier] = Field({}, max_length=50)
    """For testing: the variant to use in each of these experiments."""
    locale: Locale | None = None
    timezone: TimeZone | None = None
    slots: SlotValues = Field({})
    metadata: Annotated[dict[str, JsonValue], AfterValidator(_check_metadata)] = Field({})

    @model_validator(mode="after")
    def _check_addressed(self) -> Self:
        has_mode = "mode" in self.model_fields_set
        if not (self.agent_id or self.team_id or self.llm_instance_id or has_mode):
            raise ValueError("needs agentId, teamId or llmInstanceId")
        if self.agent_id and self.team_id:
            raise ValueError("cannot have both agentId and teamId")
        return self


class Choices(Body):
    """What is left out stays as it is."""

    llm_instance_id: Identifier | None = None
    tools: ToolNames | None = None


ReplyTo = Annotated[str, Field(min_length=1, max_length=200)]


class NewMessage(Body):
    text: Annotated[str, AfterValidator(check_text)]
    id: MessageId | None = None
    """Sending the same id again gives the same turn, so a failed request is safe to repeat."""
    reply_to: ReplyTo | None = None
    """The id of the question that it answers. A yes then never counts for a later question."""


class MessageWithFiles(Body):
    """The text parts of a multipart message."""

    text: str = ""
    id: MessageId | None = None
    reply_to: ReplyTo | None = None


class FlowStart(Body):
    flow: Identifier
    id: MessageId | None = None


class Stop(Body):
    """With neither field, the turn that is being answered."""

    turn: int | None = Field(None, ge=1, le=MAX_INTEGER)
    message_id: str | None = Field(None, max_length=128)


class Signed(Body):
    by: Name = "admin"
    """Who is doing this."""
    note: str = Field("", max_length=2000)


@dataclass
class Precondition:
    if_match: str = ""


def expecting(key: Key) -> dict[Key, str]:
    """The `etag` that an editor started from, if it says so in If-Match."""
    tag = request.headers.get("If-Match", "").strip('" ')
    return {key: tag} if tag else {}


class ProjectFiles(Body):
    files: dict[Annotated[str, Field(max_length=300)], str]
    """The text of each file, by its path in the project."""
    draft: bool = False
    prune: bool = False
    force: bool = False
    """Overwrite what was edited on the server."""

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if self.draft and self.prune:
            raise ValueError("cannot have both draft and prune, since pruning changes what is live")
        if self.prune and not self.files:
            raise ValueError("has no files, so pruning would remove everything")
        return self


def query_flag(name: str, *, default: bool) -> bool:
    value = request.args.get(name, str(default)).lower()
    if value not in ("true", "false", "1", "0"):
        raise RefusedError(Code.INVALID_REQUEST, f"{name}: must be true or false.")
    return value in ("true", "1")


def query_number(name: str, *, default: int, most: int = MAX_INTEGER) -> int:
    value = request.args.get(name, str(default))
    if not (value.isascii() and value.isdigit() and len(value) < 17 and int(value) <= most):
        raise RefusedError(Code.INVALID_REQUEST, f"{name}: must be a whole number up to {most:,}.")
    return int(value)


def query_limit(default: int = 100) -> int:
    return max(query_number("limit", default=default, most=1000), 1)
