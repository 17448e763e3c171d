"""The only module that imports Motor, which PyMongo's own async client is due to replace."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pymongo
from bson import DBRef
from bson.codec_options import TypeDecoder, TypeRegistry
from motor.frameworks import asyncio as framework
from motor.motor_asyncio import (
    AsyncIOMotorClient,
    AsyncIOMotorCollection,
    AsyncIOMotorDatabase,
    AsyncIOMotorGridFSBucket,
)
from pymongo.errors import ConnectionFailure, PyMongoError

Document = dict[str, Any]
Database = AsyncIOMotorDatabase[Document]
Collection = AsyncIOMotorCollection[Document]

# What may pass by waiting. Any other error of MongoDB's would only happen again.
OUTAGES = (ConnectionFailure,)
# How a server says that it cannot reach another member, or that no member can serve.
_OUTAGE_CODES = frozenset({6, 7, 89, 91, 133, 134, 189, 262, 9001, 11600, 11602})

_seconds: ContextVar[float] = ContextVar("seconds", default=5)
_run_on_executor: Callable[..., asyncio.Future[Any]] = framework.run_on_executor


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """For calls that rightly take longer than the usual deadline."""
    before = _seconds.set(seconds)
    try:
        yield
    finally:
        _seconds.reset(before)


def _run_with_deadline(
    loop: asyncio.AbstractEventLoop, operation: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> asyncio.Future[Any]:
    """Unlike `timeoutMS`, this counts the wait for one of Motor's few threads."""

    def run() -> Any:
        try:
            return operation(*args, **kwargs)
        except PyMongoError as error:
            passes = error.timeout or getattr(error, "code", None) in _OUTAGE_CODES
            if passes and not isinstance(error, OUTAGES):
                raise ConnectionFailure(str(error)) from error
            raise

    with pymongo.timeout(_seconds.get()):
        return _run_on_executor(loop, run)


# Motor sends every call through this function, and has no hook for it.
framework.run_on_executor = _run_with_deadline  # type: ignore[assignment]


class _PlainReferences(TypeDecoder):
    """PyMongo takes any record with `$ref` and `$id` for a link, and a reply may hold one."""

    bson_type = DBRef

    def transform_bson(self, value: DBRef) -> Document:
        return dict(value.as_doc())


def open_database(url: str, name: str) -> Database:
    client: AsyncIOMotorClient[Document] = AsyncIOMotorClient(
        url,
        # Without this, a standalone server acknowledges a write that is only in memory.
        journal=True,
        tz_aware=True,
        type_registry=TypeRegistry([_PlainReferences()]),
        appname="turnkeeper",
    )
    return client[name]


def open_bucket(database: Database, name: str) -> AsyncIOMotorGridFSBucket:
    return AsyncIOMotorGridFSBucket(database, name)


def cause_of(error: PyMongoError) -> str:
    """Without the server's whole reply, which may quote a document."""
    return str(error).split(" (configured")[0].split(", full error")[0][:300]
