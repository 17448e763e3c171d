"""Which payload key the database was written with."""

from collections.abc import Sequence

from pymongo import ReturnDocument

from turnkeeper.base.errors import SetupError
from turnkeeper.infra.mongo.driver import Database


class PayloadKeyStore:
    def __init__(self, database: Database) -> None:
        self._meta = database.meta

    async def in_use(self, ids: Sequence[str]) -> str:
        """The one that the database was last written with. A new database takes the first."""
        stored = await self._meta.find_one_and_update(
            {"_id": "payload_key"},
            {"$setOnInsert": {"id": ids[0]}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        if stored["id"] not in ids:
            raise SetupError(
                "The payload key is not the one this database's workflows were encrypted with: "
                "give every process the same TURNKEEPER_PAYLOAD_KEY."
            )
        return str(stored["id"])

    async def set(self, id: str) -> None:
        await self._meta.update_one({"_id": "payload_key"}, {"$set": {"id": id}})
