"""A connection's operations, as tools."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import JsonValue

from turnkeeper.connections import sending
from turnkeeper.connections.definition import Connection
from turnkeeper.connections.operations import Operation
from turnkeeper.connections.requests import RequestError
from turnkeeper.tools.interface import ToolSignature
from turnkeeper.tools.running import ToolOutcome, observed

_QUOTED_CHARS = 1000


def signature_of(operation: Operation) -> ToolSignature:
    required = operation.required
    return ToolSignature(
        required=tuple(required),
        optional=tuple(name for name in operation.properties if name not in required),
        safe_to_repeat=operation.is_safe_to_repeat,
        needs_approval=operation.needs_approval,
        description=operation.description,
        parameters=json.dumps(operation.arguments_schema),
    )


def signatures_in(connections: Iterable[Connection]) -> dict[str, ToolSignature]:
    return {one.name: signature_of(one) for held in connections for one in held.operations}


async def run_operation(
    connection: Connection, operation: Operation, arguments: Mapping[str, JsonValue], key: str
) -> ToolOutcome:
    return await observed(operation.name, _run(connection, operation, arguments, key))


async def _run(
    connection: Connection, operation: Operation, arguments: Mapping[str, JsonValue], key: str
) -> ToolOutcome:
    subject = f"the tool {operation.name!r}"
    try:
        request = operation.request(arguments, key)
    except RequestError as error:
        return ToolOutcome("failed", cause=f"{subject} got wrong arguments", detail=str(error))
    sent = await sending.send(connection, request)
    if (reply := sent.reply) and not sent.problem:
        unusable = f"its reply {reply.unreadable}" if reply.unreadable else ""
        # A model should read 7.50 as it was sent.
        is_json = reply.says_json or isinstance(reply.value, dict | list | None)
        return ToolOutcome("ok", reply.value if is_json else reply.text.strip(), unusable=unusable)
    status: Literal["unknown", "failed"]
    status = "unknown" if sent.in_doubt and not operation.only_reads else "failed"
    # A service's own words often tell a model what to put right.
    detail = ": ".join(filter(None, (sent.problem, reply and reply.text[:_QUOTED_CHARS])))
    return ToolOutcome(status, cause=f"{subject} failed", detail=detail)
