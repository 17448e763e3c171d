"""Workflow payloads that are too large to travel in a history. They arrive encrypted."""

import secrets
from datetime import UTC, datetime

from turnkeeper.infra.mongo.driver import Database


class PayloadStore:
    def __init__(self, database: Database) -> None:
        self._payloads = database.payloads

    async def create_indexes(self) -> None:
        await self._payloads.create_index(["conversation", "expires_at"])
        await self._payloads.create_index("expires_at", expireAfterSeconds=0, sparse=True)

    async def put(self, conversation: str, content: bytes) -> str:
        id, now = secrets.token_urlsafe(16), datetime.now(UTC)
        await self._payloads.insert_one(
            {"_id": id, "conversation": conversation, "at": now, "content": content}
        )
        return id

    async def get(self, id: str) -> bytes:
        if (stored := await self._payloads.find_one({"_id": id})) is None:
            raise ValueError("This payload has expired, or its conversation was erased")
        return bytes(stored["content"])

    async def release(self, conversation: str, before: datetime, until: datetime) -> None:
        """Those of runs that have closed are needed only as long as their histories."""
        held = {"conversation": conversation, "expires_at": None, "at": {"$lt": before}}
        await self._payloads.update_many(held, {"$set": {"expires_at": until}})
