"""The only module that imports Motor, which PyMongo's own async client is due to replace."""

from typing import Any

from motor.motor_asyncio import (
    AsyncIOMotorClient,
    AsyncIOMotorCollection,
    AsyncIOMotorDatabase,
    AsyncIOMotorGridFSBucket,
)
from pymongo.errors import ConnectionFailure, OperationFailure

Document = dict[str, Any]
Database = AsyncIOMotorDatabase[Document]
Collection = AsyncIOMotorCollection[Document]

# What a server that is down, restarting or stepping down raises.
OUTAGES = (ConnectionFailure, OperationFailure)


def open_database(url: str, name: str) -> Database:
    client: AsyncIOMotorClient[Document] = AsyncIOMotorClient(
        url,
        # Without this, a standalone server acknowledges a write that is only in memory.
        journal=True,
        tz_aware=True,
        serverSelectionTimeoutMS=5000,
        appname="turnkeeper",
    )
    return client[name]


def open_bucket(database: Database, name: str) -> AsyncIOMotorGridFSBucket:
    return AsyncIOMotorGridFSBucket(database, name)
