"""Our lines and tool calls, to LangChain's and back."""

import json
import re
import secrets
from typing import Any

from langchain_core.messages import AIMessageChunk, BaseMessage, convert_to_messages
from pydantic_core import from_json, to_json

from turnkeeper.models.context_window import Line
from turnkeeper.models.records import ToolCall

MAX_CALLS_AT_ONCE = 128
_MAX_ARGUMENT_BYTES = 200_000


def for_langchain(lines: list[Line]) -> list[BaseMessage]:
    return convert_to_messages(map(_message, lines))


def _message(line: Line) -> dict[str, Any]:
    message: dict[str, Any] = {"role": line.role, "content": line.whole_text}
    if line.role == "tool":
        return message | {"tool_call_id": line.calls[0].id, "name": line.calls[0].name}
    if line.calls:
        calls = [{"id": c.id, "name": c.name, "args": json.loads(c.arguments)} for c in line.calls]
        return {**message, "tool_calls": calls, **json.loads(line.provider_state or "{}")}
    if line.images:
        images = ({"type": "image_url", "image_url": {"url": url}} for url in line.images)
        message["content"] = [{"type": "text", "text": message["content"]}, *images]
    return message


def calls_in(chunks: list[AIMessageChunk], *, cut_off: bool) -> tuple[tuple[ToolCall, ...], str]:
    """The calls, and what the provider needs back with them.

    Not from LangChain's `tool_calls`, which repairs a fragment into a call that looks whole.
    """
    if not any(chunk.tool_call_chunks for chunk in chunks):
        return (), ""
    whole = chunks[0] + chunks[1:]
    calls: dict[str, ToolCall] = {}
    for piece in whole.tool_call_chunks[:MAX_CALLS_AT_ONCE]:
        id = piece["id"] or ""
        if id in calls or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", id):
            id = f"call_{secrets.token_hex(8)}"
        name = re.sub(r"[^A-Za-z0-9_-]", "_", piece["name"] or "unnamed")[:64]
        calls[id] = _checked(ToolCall(id=id, name=name), piece["args"] or "{}", cut_off)
    as_sent = [piece["id"] for piece in whole.tool_call_chunks] == list(calls)
    extra = {key: value for key, value in whole.additional_kwargs.items() if "signature" in key}
    state = {"content": whole.content} if isinstance(whole.content, list) else {}
    if not (state or extra) or not as_sent or any(call.problem for call in calls.values()):
        return tuple(calls.values()), ""
    return tuple(calls.values()), json.dumps(state | extra, default=str)


def _checked(call: ToolCall, arguments: str, cut_off: bool) -> ToolCall:
    if cut_off:
        return call.but(problem="The call was cut off by the limit on the answer's length.")
    try:
        parsed = from_json(arguments.encode(), allow_inf_nan=False)
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        return call.but(problem="Its arguments are not a whole JSON object.")
    if len(encoded := to_json(parsed)) > _MAX_ARGUMENT_BYTES:
        return call.but(problem=f"Its arguments are over {_MAX_ARGUMENT_BYTES:,} bytes.")
    return call.but(arguments=encoded.decode())
