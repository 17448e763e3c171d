"""Reading and writing whole records."""

from typing import TypeVar

from pymongo.errors import DuplicateKeyError

from turnkeeper.adapters.mongo.driver import Collection, Document
from turnkeeper.core.base import Record

Stored = TypeVar("Stored", bound=Record)


async def find(
    collection: Collection, kind: type[Stored], query: Document, *, highest: str | None = None
) -> Stored | None:
    found = await collection.find_one(query, sort=[(highest, -1)] if highest else None)
    return kind.model_validate(found) if found else None


async def insert_once(collection: Collection, record: Stored, *unique_on: str) -> Stored:
    """Return what is stored: `record` itself, or whatever took its place first."""
    document = record.model_dump()
    try:
        await collection.insert_one(document)
    except DuplicateKeyError:
        winner = await find(collection, type(record), {name: document[name] for name in unique_on})
        if winner is None:
            raise
        return winner
    return record
