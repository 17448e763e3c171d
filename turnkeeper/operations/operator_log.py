"""What operators did to conversations."""

from datetime import datetime

from turnkeeper.base.records import Record
from turnkeeper.infra.mongo.driver import Database
from turnkeeper.infra.mongo.records import find_all


class LogEntry(Record):
    conversation: str
    at: datetime
    by: str
    action: str
    subject: str = ""
    note: str = ""
    result: str = ""


class OperatorLog:
    def __init__(self, database: Database) -> None:
        self._log = database.operator_log

    async def create_indexes(self) -> None:
        await self._log.create_index("conversation")

    async def add(self, entry: LogEntry) -> None:
        await self._log.insert_one(entry.model_dump())

    async def newest(self, conversation: str | None, limit: int) -> list[LogEntry]:
        return await find_all(self._log, LogEntry, {"conversation": conversation}, "-_id", limit)
