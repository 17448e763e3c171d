"""Request bodies, and reading them."""

import json
from functools import cache
from typing import Annotated, Self, TypeVar
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    JsonValue,
    StrictInt,
    StrictStr,
    ValidationError,
    model_validator,
)
from quart import request

from turnkeeper.core.base import Identifier, Wire
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.core.flows.slots import MAX_INTEGER, SlotName
from turnkeeper.core.messages import ANSWER_ID_PREFIX

MAX_METADATA_BYTES = 4096
MAX_METADATA_DEPTH = 5
_USUAL_MAX_BYTES = 256 * 1024

_time_zones = cache(available_timezones)


class Body(Wire):
    model_config = ConfigDict(extra="forbid")


AnyBody = TypeVar("AnyBody", bound=Body)


async def read_body(kind: type[AnyBody], max_bytes: int = _USUAL_MAX_BYTES) -> AnyBody:
    """Pydantic parses the bytes itself, which bounds nesting and refuses lone surrogates."""
    declared = request.content_length or 0
    if declared > max_bytes or len(raw := await request.get_data()) > max_bytes:
        raise RefusedError(Code.REQUEST_TOO_LARGE, f"The body is over {max_bytes:,} bytes.")
    try:
        return kind.model_validate_json(raw or b"{}")
    except ValidationError as error:
        raise RefusedError(Code.INVALID_REQUEST, _explain(error)) from error


def _explain(error: ValidationError) -> str:
    sentences = []
    for item in error.errors()[:5]:
        place = ".".join(str(part)[:80] for part in item["loc"]) or "The body"
        message = item["msg"].removeprefix("Value error, ")
        if item["type"] == "json_invalid" and ("hex escape" in message or "surrogate" in message):
            message = "holds a lone surrogate or a broken \\u escape, which is not valid Unicode"
        sentences.append(f"{place}: {message}.")
    return " ".join(sentences)


def _check_text(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _check_message_id(id: str) -> str:
    if id.startswith(ANSWER_ID_PREFIX):
        raise ValueError(f"must not begin with {ANSWER_ID_PREFIX!r}, which marks answers")
    return id


def _check_time_zone(name: str) -> str:
    if name not in _time_zones():
        raise ValueError("must be an IANA time zone, like Europe/Lisbon")
    return name


def _check_metadata(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if len(json.dumps(metadata, allow_nan=False, ensure_ascii=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"must be at most {MAX_METADATA_BYTES:,} bytes of JSON")
    _check_storable(metadata, MAX_METADATA_DEPTH)
    return metadata


def _check_storable(value: JsonValue, depth_left: int) -> None:
    if isinstance(value, int) and abs(value) > MAX_INTEGER:
        raise ValueError("holds a number too large to keep exactly; send it as text")
    if isinstance(value, dict) and any("\0" in key or key.startswith("$") for key in value):
        raise ValueError("has a key that begins with '$' or holds a NUL")
    if isinstance(value, dict | list):
        if not depth_left:
            raise ValueError(f"must be at most {MAX_METADATA_DEPTH} levels deep")
        for child in value.values() if isinstance(value, dict) else value:
            _check_storable(child, depth_left - 1)


MessageId = Annotated[str, Field(min_length=1, max_length=128), AfterValidator(_check_message_id)]


class NewConversation(Body):
    agent_id: Identifier | None = None
    llm_instance_id: Identifier | None = None
    """Alone, a direct chat. With `agentId`, it replaces the agent's model."""
    flow: Identifier | None = None
    """One of the agent's flows, to start at once."""
    locale: str | None = Field(None, pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,6}$")
    timezone: Annotated[str, AfterValidator(_check_time_zone)] | None = None
    slots: dict[SlotName, StrictStr | StrictInt] = Field({}, max_length=100)
    metadata: Annotated[dict[str, JsonValue], AfterValidator(_check_metadata)] = Field({})

    @model_validator(mode="after")
    def _check_addressed(self) -> Self:
        if not (self.agent_id or self.llm_instance_id):
            raise ValueError("needs agentId or llmInstanceId")
        return self


class NewMessage(Body):
    text: Annotated[str, AfterValidator(_check_text)]
    id: MessageId | None = None
    """Sending the same id again gives the same turn, so a failed request is safe to repeat."""


class FlowStart(Body):
    flow: Identifier
    id: MessageId | None = None


class Stop(Body):
    """With neither field, the turn that is being answered."""

    turn: int | None = Field(None, ge=1, le=MAX_INTEGER)
    message_id: str | None = Field(None, max_length=128)


class ProjectFiles(Body):
    files: dict[Annotated[str, Field(max_length=300)], str]
    """The text of each file, by its path in the project."""
    draft: bool = False
    prune: bool = False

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
