"""Files: a record and a reading for each, and the bytes in GridFS."""

from collections.abc import Iterable

from bson import ObjectId

from turnkeeper.documents.files import Reading, StoredFile
from turnkeeper.infra.mongo.driver import Database, open_bucket
from turnkeeper.infra.mongo.records import insert_once

_WITHOUT_READING = {"reading": 0}


class _FileWithReading(StoredFile):
    reading: Reading


class FileStore:
    def __init__(self, database: Database) -> None:
        self._files = database.files
        self._blobs = open_bucket(database, "blobs")

    async def create_indexes(self) -> None:
        await self._files.create_index("id", unique=True)
        await self._files.create_index(["conversation", "at"])

    async def add(self, file: StoredFile, content: bytes, reading: Reading) -> StoredFile:
        """The record is written last, so a file is there whole or not at all."""
        owner = {"conversation": file.conversation}
        blob = await self._blobs.upload_from_stream(file.id, content, metadata=owner)
        record = _FileWithReading(**dict(file) | {"blob": str(blob)}, reading=reading)
        stored = await insert_once(self._files, record, "id")
        if stored is not record:
            await self._blobs.delete(blob)
        return stored

    async def get(self, id: str) -> StoredFile | None:
        found = await self._files.find_one({"id": id}, _WITHOUT_READING)
        return StoredFile.model_validate(found) if found else None

    async def of_conversation(self, id: str) -> list[StoredFile]:
        """Oldest first."""
        found = self._files.find({"conversation": id}, _WITHOUT_READING, sort=[("at", 1)])
        return [StoredFile.model_validate(document) async for document in found]

    async def content(self, file: StoredFile) -> bytes:
        stream = await self._blobs.open_download_stream(ObjectId(file.blob))
        return bytes(await stream.read())

    async def readings(self, conversation: str, ids: Iterable[str]) -> dict[str, Reading]:
        if not (wanted := list(ids)):
            return {}
        found = self._files.find({"id": {"$in": wanted}, "conversation": conversation})
        return {file["id"]: Reading.model_validate(file["reading"]) async for file in found}
