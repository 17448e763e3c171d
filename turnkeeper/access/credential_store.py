"""Named API keys, browser sessions, and the tickets that open one. Only hashes are stored."""

from datetime import UTC, datetime

from pymongo.errors import DuplicateKeyError

from turnkeeper.access.roles import OWNER, Holder
from turnkeeper.infra.mongo.driver import Database
from turnkeeper.infra.mongo.records import find, find_all


class CredentialStore:
    def __init__(self, database: Database) -> None:
        self._sign_ins = database.sign_ins
        self._keys = database.api_keys

    async def create_indexes(self) -> None:
        await self._sign_ins.create_index("until", expireAfterSeconds=0)
        await self._keys.create_index("name", unique=True)

    async def add_key(self, digest: str, holder: Holder) -> bool:
        """False if the name is taken."""
        try:
            await self._keys.insert_one({"_id": digest, **holder.model_dump()})
        except DuplicateKeyError:
            return False
        return True

    async def key_holder(self, digest: str) -> Holder | None:
        return await find(self._keys, Holder, {"_id": digest})

    async def key_holders(self) -> list[Holder]:
        return await find_all(self._keys, Holder, {}, "name")

    async def remove_key(self, name: str) -> bool:
        return (await self._keys.delete_one({"name": name})).deleted_count > 0

    async def add_sign_in(self, id: str, until: datetime, key_digest: str | None) -> None:
        await self._sign_ins.insert_one({"_id": id, "until": until, "key": key_digest})

    async def signed_in(self, id: str) -> Holder | None:
        """A session ends with the key that opened it."""
        # MongoDB removes what has expired only once a minute.
        found = await self._sign_ins.find_one({"_id": id, "until": {"$gt": datetime.now(UTC)}})
        if found is None:
            return None
        return await self.key_holder(found["key"]) if found["key"] else OWNER

    async def remove_sign_in(self, id: str) -> None:
        await self._sign_ins.delete_one({"_id": id})
