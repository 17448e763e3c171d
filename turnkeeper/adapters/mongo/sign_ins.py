"""Admins' browser sessions, and the tickets that open one."""

from datetime import UTC, datetime

from turnkeeper.adapters.mongo.driver import Database


class SignInStore:
    def __init__(self, database: Database) -> None:
        self._sign_ins = database.sign_ins

    async def create_indexes(self) -> None:
        await self._sign_ins.create_index("until", expireAfterSeconds=0)

    async def add(self, id: str, until: datetime) -> None:
        await self._sign_ins.insert_one({"_id": id, "until": until})

    async def holds(self, id: str) -> bool:
        # MongoDB removes what has expired only once a minute.
        return bool(await self._sign_ins.find_one({"_id": id, "until": {"$gt": datetime.now(UTC)}}))

    async def remove(self, id: str) -> None:
        await self._sign_ins.delete_one({"_id": id})
