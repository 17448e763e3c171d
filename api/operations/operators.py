"""The log of what operators did to conversations."""

from dataclasses import dataclass
from datetime import UTC, datetime

from quart import Blueprint, Response
from quart_schema import document_querystring, document_response

from api.http.bodies import Signed, query_limit
from api.http.context import conversation_filter, current_backend, current_holder
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.records import Wire
from turnkeeper.operations.operator_log import LogEntry

blueprint = Blueprint("operators", __name__)


@dataclass
class LogFilter:
    conversationId: str = ""  # noqa: N815 - a query parameter
    limit: int = 100


class LogView(Wire):
    conversation_id: str
    at: datetime
    by: str
    action: str
    subject: str
    note: str
    result: str


class OperatorLog(Wire):
    """Newest first."""

    entries: list[LogView]


@blueprint.get("/operator-log")
@allow("viewer")
@document_querystring(LogFilter)
@document_response(OperatorLog)
async def operator_log() -> Response:
    """List repairs, takeovers and moves."""
    only = await conversation_filter()
    found = await current_backend().operator_log.newest(only, query_limit())
    entries = [LogView(**dict(entry), conversation_id=entry.conversation) for entry in found]
    return json_response(OperatorLog(entries=entries))


async def log_action(
    conversation: str, signed: Signed, action: str, subject: str = "", result: str = ""
) -> None:
    key = (holder := current_holder()) and holder.name
    entry = LogEntry(
        conversation=conversation,
        at=datetime.now(UTC),
        by=f"{signed.by} (key {key})" if key else signed.by,
        note=signed.note,
        action=action,
        subject=subject,
        result=result,
    )
    await current_backend().operator_log.add(entry)
