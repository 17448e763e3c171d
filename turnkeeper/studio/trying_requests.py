"""Sending an http node's request once, with sample values, for a designer to see the reply."""

import asyncio
import time
import uuid
from datetime import UTC, datetime

from turnkeeper.base.json_values import size_of
from turnkeeper.connections import sending
from turnkeeper.connections.definition import Connection
from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.scope import Scope, Visitor
from turnkeeper.studio.activity_types import RequestTrial, TriedRequest


async def try_request(connection: Connection | None, trial: RequestTrial) -> TriedRequest:
    if connection is None:
        return TriedRequest(problem="The connection has been removed.")
    action, visitor = trial.request, Visitor(locale=trial.locale)
    scope = Scope(trial.slots, trial.slots, datetime.now(UTC), visitor, trial.timezone)
    try:
        request = action.as_request(await asyncio.to_thread(action.arguments_in, scope))
    except ExpressionError as error:
        return TriedRequest(problem=f"Nothing was sent: {error}.")
    began = time.monotonic()
    sent = await sending.send(connection, request._replace(idempotency_key=uuid.uuid4().hex))
    doubt = " It may have had its effect." if sent.in_doubt and not action.only_reads else ""
    tried = TriedRequest(
        path=request.path,
        milliseconds=round((time.monotonic() - began) * 1000),
        problem=f"The request failed: {sent.problem}.{doubt}" if sent.problem else None,
    )
    if (reply := sent.reply) is None:
        return tried
    tried = tried.but(status=reply.status, reply=reply.value, size=reply.size)
    if sent.problem:
        return tried
    picked = await asyncio.to_thread(action.picked, reply, scope)
    kept = action.fit_for_history(picked)
    return tried.but(
        picked=picked.value if action.pick else None,
        kept_size=size_of(picked.value),
        problem=None if kept.status == "ok" else f"No slot could keep it: {kept.cause}.",
    )
