"""The effects of flows: whether each was begun, how often, and what it returned."""

from pymongo import ReturnDocument

from turnkeeper.flows.inputs import Returned
from turnkeeper.infra.mongo.driver import Database, Document


class EffectStore:
    def __init__(self, database: Database) -> None:
        self._effects = database.calls
        self._attempts = database.activity_attempts

    async def create_indexes(self) -> None:
        await self._effects.create_index(["conversation", "number"], unique=True)
        await self._attempts.create_index("at", expireAfterSeconds=7 * 86_400)

    async def count_attempt(self, activity: str, by: int) -> int:
        stored = await self._attempts.find_one_and_update(
            {"_id": activity},
            {"$inc": {"count": by}, "$currentDate": {"at": True}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        return int(stored["count"])

    async def begin(self, conversation: str, number: int) -> Returned | int:
        """The result if there is one; otherwise which attempt this is, counted from 1."""
        stored = await self._update(conversation, number, {"$inc": {"attempts": 1}})
        return (
            Returned.model_validate(stored["result"]) if "result" in stored else stored["attempts"]
        )

    async def count_failure(self, conversation: str, number: int) -> int:
        return int(
            (await self._update(conversation, number, {"$inc": {"failures": 1}}))["failures"]
        )

    async def finish(self, conversation: str, number: int, result: Returned) -> Returned:
        """The first result stands."""
        unfinished = {"conversation": conversation, "number": number, "result": None}
        await self._effects.update_one(unfinished, {"$set": {"result": result.model_dump()}})
        stored = await self._effects.find_one({"conversation": conversation, "number": number})
        return Returned.model_validate(stored["result"]) if stored else result

    async def _update(self, conversation: str, number: int, change: Document) -> Document:
        stored: Document = await self._effects.find_one_and_update(
            {"conversation": conversation, "number": number},
            change,
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        return stored
