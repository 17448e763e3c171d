"""Reading another system's reply as it was sent, within bounds."""

import asyncio
import json
import math
import zlib
from typing import NoReturn

import httpx
from pydantic import JsonValue

from turnkeeper.base.exchanges import Reply
from turnkeeper.base.json_values import MAX_STORED_INTEGER
from turnkeeper.infra.http.retry_after import pause_asked_for

MAX_REPLY_BYTES = 1_000_000
_MAX_DEPTH = 100
_TOO_LARGE = f"is larger than {MAX_REPLY_BYTES:,} bytes"
_TOO_DEEP = f"is more than {_MAX_DEPTH} levels deep"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class _UnreadableError(Exception):
    """Worded to follow "the reply"."""


async def read_reply(response: httpx.Response, deadline: float) -> Reply:
    """Its status stands, whatever is wrong with its body. `deadline` is by the loop's clock."""
    reply = Reply(response.status_code, retry_after=pause_asked_for(response.headers))
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    says_json = media_type.endswith(("/json", "+json"))
    try:
        content = _unpacked(await _received(response, deadline), response.headers)
        reply = reply._replace(size=len(content), says_json=says_json)
        text = _decoded(content, response.charset_encoding)
        return reply._replace(text=text, value=_parsed(text, says_json))
    except _UnreadableError as error:
        return reply._replace(unreadable=str(error))


async def _received(response: httpx.Response, deadline: float) -> bytes:
    content = bytearray()
    try:
        async with asyncio.timeout_at(deadline):
            # Raw, because httpx would unpack a chunk to any size.
            async for chunk in response.aiter_raw():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise _UnreadableError(_TOO_LARGE)
    except TimeoutError:
        raise _UnreadableError("did not arrive whole in time") from None
    except httpx.HTTPError:
        raise _UnreadableError("was cut off") from None
    return bytes(content)


def _unpacked(content: bytes, headers: httpx.Headers) -> bytes:
    packing = headers.get("content-encoding", "").strip().lower()
    if not content or packing in ("", "identity"):
        return content
    if packing not in ("gzip", "x-gzip", "deflate"):
        raise _UnreadableError("is compressed in a way that was not asked for")
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        content = unpacker.decompress(content, MAX_REPLY_BYTES + 1)
    except zlib.error:
        raise _UnreadableError(f"is not valid {packing}") from None
    if len(content) > MAX_REPLY_BYTES:
        raise _UnreadableError(_TOO_LARGE)
    if not unpacker.eof or unpacker.unused_data:
        raise _UnreadableError(f"is not one whole {packing} stream")
    return content


def _decoded(content: bytes, declared: str | None) -> str:
    from bs4.dammit import EncodingDetector

    content, marked = EncodingDetector.strip_byte_order_mark(content)
    charset = marked or declared
    try:
        return content.decode(charset or "utf-8")
    except LookupError:
        raise _UnreadableError("declares a charset that is not known") from None
    except ValueError:
        expected = "the charset that it declares" if charset else "UTF-8, and declares no charset"
        raise _UnreadableError(f"is not text in {expected}") from None


def _parsed(text: str, says_json: bool) -> JsonValue:
    if not text.strip():
        return None
    try:
        value: JsonValue = json.loads(
            text, parse_int=_integer, parse_float=_fraction, parse_constant=_refuse
        )
        # Half of a surrogate pair can be written in JSON, but stored nowhere.
        json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise _UnreadableError(_TOO_DEEP) from None
    except ValueError:
        if says_json and text.lstrip().startswith(("{", "[")):
            raise _UnreadableError("says that it is JSON, but is not valid JSON") from None
        return text
    if _is_deeper(value, _MAX_DEPTH):
        raise _UnreadableError(_TOO_DEEP)
    return value


def _integer(digits: str) -> int | str:
    """One that MongoDB and CEL cannot hold keeps its digits, as text."""
    return int(digits) if len(digits) <= 20 and abs(int(digits)) <= MAX_STORED_INTEGER else digits


def _fraction(digits: str) -> float | str:
    return float(digits) if math.isfinite(float(digits)) else digits


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"JSON has no {constant}")


def _is_deeper(value: JsonValue, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(child, levels - 1) for child in children)
