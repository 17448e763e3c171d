"""What a request may hold, so that it goes nowhere but below its connection's address."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated
from urllib.parse import quote, unquote

from pydantic import AfterValidator, Field, JsonValue

from turnkeeper.base.exchanges import READING_METHODS, REPEATABLE_METHODS, BodyFormat, Method
from turnkeeper.base.records import Authored

# These say where a request goes, what it does, or how it is framed.
_RESERVED_HEADERS = re.compile(
    r"host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|proxy-.*|forwarded"
    r"|content-length|content-encoding|accept-encoding|idempotency-key"
    r"|x-(forwarded-.*|host|(original|rewrite)-ur[il]|http-method(-override)?|method-override)",
    re.IGNORECASE,
)
_MAX_PATH_CHARS = 4000


class RequestError(ValueError):
    """It cannot be sent. The message quotes no value."""


def check_header_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        raise ValueError("is not the name of a header. Use letters, digits and '-'")
    if _RESERVED_HEADERS.fullmatch(name.replace("_", "-")):
        raise ValueError("is a header that only Turnkeeper sets. Remove it")
    return name


HeaderName = Annotated[str, AfterValidator(check_header_name)]
ParameterName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,200}$")]


class Sendable(Authored):
    """What a flow's request and a connection's operation share."""

    method: Method = "GET"
    body_format: BodyFormat = "json"
    safe_to_repeat: bool | None = None
    """Whether it may be sent again after a failure. By default, all but POST and PATCH may."""
    reads_only: bool = False
    """It changes nothing, like a search by POST. So it may also run again after a correction."""

    @property
    def only_reads(self) -> bool:
        by_method = self.method in READING_METHODS and self.safe_to_repeat is not False
        return self.reads_only or by_method

    @property
    def is_safe_to_repeat(self) -> bool:
        usually = self.reads_only or self.method in REPEATABLE_METHODS
        return usually if self.safe_to_repeat is None else self.safe_to_repeat


def as_text(value: JsonValue) -> str:
    """A number slot holds 7 as 7.0, which few services take for an id or a count."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_segment(value: JsonValue) -> str:
    if isinstance(value, dict | list):
        raise RequestError("a value in its path is a list or a record")
    text = "" if value is None else as_text(value)
    if not text.strip():
        raise RequestError("a value in its path is empty")
    if climbs(segment := quote(text, safe="")):
        raise RequestError("a value in its path is, or holds, '.' or '..' as a step")
    return segment


def climbs(path: str) -> bool:
    """Servers differ in how often they decode a path, and in what ends a step of it."""
    for _ in range(3):
        path = unquote(path)
    return any(step.partition(";")[0].strip() in (".", "..") for step in re.split(r"[/\\]", path))


def check_path(path: str) -> str:
    """As it is to be sent."""
    if path and not re.match(r"/(?!/)", path):
        raise RequestError("its path must begin with one '/', and is added to the connection's url")
    if re.search(r"[?#\\\x00-\x1f\x7f]", path):
        raise RequestError("its path holds '?', '#', '\\' or a control character. Use 'query'")
    if len(path) > _MAX_PATH_CHARS:
        raise RequestError(f"its path is longer than {_MAX_PATH_CHARS:,} characters")
    if climbs(path):
        raise RequestError("its path has '.' or '..' as a step")
    return quote(path, safe="/%:@!$&'()*+,;=")


def as_pairs(fields: Mapping[str, JsonValue]) -> Iterator[tuple[str, str]]:
    """For a query or a form. A list repeats its name, a record gives `name[key]`, null nothing."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from as_pairs({f"{name}[{key}]": child for key, child in value.items()})
        elif isinstance(value, list):
            for index, item in enumerate(value):
                is_nested = isinstance(item, dict | list)
                yield from as_pairs({f"{name}[{index}]" if is_nested else name: item})
        elif value is not None:
            yield name, as_text(value)
