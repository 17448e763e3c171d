"""One HTTP request to another system, and what came of it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from pydantic import JsonValue

Method = Literal["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]
BodyFormat = Literal["json", "form"]

READING_METHODS = ("GET", "HEAD", "OPTIONS")
REPEATABLE_METHODS = (*READING_METHODS, "PUT", "DELETE")
_PASSING = (408, 425, 429)
# A gateway gave up on the service, or the service sent a form's sender on to another page.
_INCONCLUSIVE = (302, 502, 504)


class Request(NamedTuple):
    method: Method
    path: str = ""
    """Below the connection's address, with its values already escaped."""
    query: Mapping[str, JsonValue] = MappingProxyType({})
    headers: Mapping[str, JsonValue] = MappingProxyType({})
    body: JsonValue | bytes = None
    """Bytes are sent as they are."""
    body_format: BodyFormat = "json"
    idempotency_key: str | None = None


class Reply(NamedTuple):
    status: int
    size: int = 0
    """In bytes, once unpacked."""
    text: str = ""
    value: JsonValue = None
    """The text as JSON if it is that, and otherwise the text. None if it is empty."""
    says_json: bool = False
    """By its `Content-Type`."""
    unreadable: str = ""
    """Why it has neither text nor value, worded to follow "the reply"."""
    retry_after: float | None = None

    @property
    def is_success(self) -> bool:
        # 303 is how some services say that they have done it, and where the result is.
        return 200 <= self.status < 300 or self.status == 303


class Exchange(NamedTuple):
    reply: Reply | None = None
    problem: str = ""
    """Empty only for a success. It quotes no address, secret or value."""
    transient: bool = False
    """Another try may go better."""
    in_doubt: bool = False
    """It failed, but the service may have acted on it."""


def judged(reply: Reply) -> Exchange:
    if reply.is_success:
        return Exchange(reply)
    status = reply.status
    transient = status >= 500 or status in _PASSING
    return Exchange(reply, f"it answered HTTP {status}", transient, status in _INCONCLUSIVE)
