"""What operators did to conversations."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from pymongo.errors import DuplicateKeyError

from turnkeeper.access.roles import signature
from turnkeeper.base.records import Record
from turnkeeper.base.staff import ADMIN_KEY
from turnkeeper.infra.mongo.driver import Database
from turnkeeper.infra.mongo.records import find

# Ids alone will not do: within a second, those of two processes are in no order.
_NEWEST_FIRST = [("at", -1), ("_id", -1)]


class Operator(NamedTuple):
    """Who is acting, and why."""

    name: str
    key: str | None = None
    """The name of their key, or the id of their account. None for the admin key."""
    note: str = ""
    account: str | None = None
    is_admin: bool = False
    is_named_by_client: bool = False
    """An admin's program gave `name`, for a person of its own."""
    request: str | None = None
    """The id that the client gave this action, so that it can send it again."""

    @property
    def id(self) -> str:
        return self.key or ADMIN_KEY

    @property
    def request_key(self) -> str | None:
        """Two people may give their requests the same id."""
        person = f"{self.id}/{self.name}" if self.is_named_by_client else self.id
        return self.request and f"{person}/{self.request}"


class LogEntry(Record):
    conversation: str
    at: datetime
    by: str
    action: str
    subject: str = ""
    note: str = ""
    result: str = ""
    worked: bool = True


class OperatorLog:
    def __init__(self, database: Database) -> None:
        self._log = database.operator_log

    async def create_indexes(self) -> None:
        await self._log.create_index("conversation")
        await self._log.create_index(_NEWEST_FIRST)
        await self._log.create_index(
            ["conversation", "once"],
            unique=True,
            partialFilterExpression={"once": {"$exists": True}},
        )

    async def add(
        self,
        conversation: str,
        operator: Operator,
        action: str,
        subject: str = "",
        result: str = "",
        once: str | None = None,
        *,
        worked: bool = True,
    ) -> None:
        """Only the first entry with that `once` is kept. By default it is the request's id."""
        entry = LogEntry(
            conversation=conversation,
            at=datetime.now(UTC),
            by=signature(operator.name, operator.key, operator.account),
            note=operator.note,
            action=action,
            subject=subject,
            result=result,
            worked=worked,
        )
        once = once or operator.request_key
        with suppress(DuplicateKeyError):
            await self._log.insert_one(entry.model_dump() | ({"once": once} if once else {}))

    async def has(self, conversation: str, once: str | None) -> bool:
        return await self.find(conversation, once) is not None

    async def find(self, conversation: str, once: str | None) -> LogEntry | None:
        query = {"conversation": conversation, "once": once}
        return await find(self._log, LogEntry, query) if once else None

    async def newest(self, conversation: str | None, limit: int, offset: int = 0) -> list[LogEntry]:
        query = {} if conversation is None else {"conversation": conversation}
        found = self._log.find(query, sort=_NEWEST_FIRST, skip=offset, limit=limit)
        return [LogEntry.model_validate(stored) async for stored in found]
