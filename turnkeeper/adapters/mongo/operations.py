"""What operators work on: incidents, takeovers, and the log of their actions."""

from pymongo import ReturnDocument

from turnkeeper.adapters.mongo.driver import Database
from turnkeeper.adapters.mongo.records import find, find_all, insert_once
from turnkeeper.core.repairs import Incident, LogEntry


class OperationStore:
    def __init__(self, database: Database) -> None:
        self._incidents = database.incidents
        self._log = database.operator_log
        self._replies = database.person_replies
        self._conversations = database.conversations

    async def create_indexes(self) -> None:
        await self._incidents.create_index(["conversation", "number"], unique=True)
        await self._incidents.create_index(["open", "at"])
        await self._log.create_index("conversation")
        await self._replies.create_index(["conversation", "id"], unique=True)
        await self._conversations.create_index("person", sparse=True)

    async def report(self, incident: Incident) -> None:
        await insert_once(self._incidents, incident, "conversation", "number")

    async def incident(self, conversation: str, number: int) -> Incident | None:
        return await find(
            self._incidents, Incident, {"conversation": conversation, "number": number}
        )

    async def open_incidents(self, limit: int) -> list[Incident]:
        return await find_all(self._incidents, Incident, {"open": True}, "-at", limit)

    async def update(self, incident: Incident) -> None:
        await self._incidents.update_one(
            incident.model_dump(include={"conversation", "number", "open"}) | {"open": True},
            {"$set": incident.model_dump(include={"open", "cause"})},
        )

    async def log(self, entry: LogEntry) -> None:
        await self._log.insert_one(entry.model_dump())

    async def logged(self, conversation: str | None, limit: int) -> list[LogEntry]:
        return await find_all(self._log, LogEntry, {"conversation": conversation}, "-_id", limit)

    async def keep_reply(self, conversation: str, id: str, text: str) -> None:
        """A repeated id keeps its first text."""
        await self._replies.update_one(
            {"conversation": conversation, "id": id}, {"$setOnInsert": {"text": text}}, upsert=True
        )

    async def claim_reply(self, conversation: str, id: str, revision: int) -> str | None:
        """Its text, unless an earlier transition has said it."""
        stored = await self._replies.find_one_and_update(
            {"conversation": conversation, "id": id},
            {"$min": {"revision": revision}},
            return_document=ReturnDocument.AFTER,
        )
        return str(stored["text"]) if stored and stored["revision"] == revision else None

    async def set_person(self, conversation: str, name: str | None) -> None:
        change = {"$set": {"person": name}} if name else {"$unset": {"person": "", "handler": ""}}
        await self._conversations.update_one({"_id": conversation, "erased": None}, change)

    async def set_handler(self, conversation: str, person: str, key_name: str | None) -> None:
        """It counts only while that person has the conversation."""
        free = {"_id": conversation, "erased": None, "person": {"$in": [None, person]}}
        handler = {"person": person, "key": key_name}
        await self._conversations.update_one(free, {"$set": {"handler": handler}})

    async def handler_of(self, conversation: str) -> str | None:
        """The name of the key that has taken it over."""
        stored = (
            await self._conversations.find_one({"_id": conversation}, ["handler", "person"]) or {}
        )
        handler = stored.get("handler")
        return handler["key"] if handler and handler["person"] == stored.get("person") else None

    async def with_a_person(self, limit: int) -> list[str]:
        held = {"person": {"$exists": True}, "sandbox": None, "erased": None}
        return [d["_id"] async for d in self._conversations.find(held, {"_id": 1}, limit=limit)]
