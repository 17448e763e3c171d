"""A process's connections to the three services."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pymongo.errors import PyMongoError

from turnkeeper.adapters.environment import Connections, with_overrides
from turnkeeper.adapters.mongo.calls import CallStore
from turnkeeper.adapters.mongo.conversations import ConversationStore
from turnkeeper.adapters.mongo.definitions import DefinitionStore
from turnkeeper.adapters.mongo.documents import DocumentStore
from turnkeeper.adapters.mongo.driver import Database, open_database
from turnkeeper.adapters.mongo.files import FileStore
from turnkeeper.adapters.mongo.index_jobs import JobStore
from turnkeeper.adapters.mongo.messages import MessageStore
from turnkeeper.adapters.mongo.meta import MetaStore
from turnkeeper.adapters.mongo.routing import RoutingStore
from turnkeeper.adapters.mongo.submissions import SubmissionStore
from turnkeeper.adapters.mongo.waits import WaitStore
from turnkeeper.adapters.sealing import key_id
from turnkeeper.adapters.temporal.client import Workflows
from turnkeeper.adapters.valkey.events import EventStreams
from turnkeeper.core.errors import SetupError, UnreachableError
from turnkeeper.core.settings import Settings


class Backend:
    def __init__(
        self, database: Database, streams: EventStreams, workflows: Workflows, payload_key: str
    ) -> None:
        self._database = database
        self.meta = MetaStore(database)
        self.definitions = DefinitionStore(database, payload_key)
        self.conversations = ConversationStore(database)
        self.messages = MessageStore(database)
        self.files = FileStore(database)
        self.documents = DocumentStore(database)
        self.jobs = JobStore(database)
        self.calls = CallStore(database)
        self.waits = WaitStore(database)
        self.submissions = SubmissionStore(database)
        self.routing = RoutingStore(database)
        self.streams = streams
        self.workflows = workflows

    async def settings(self) -> Settings:
        return with_overrides((await self.definitions.catalog()).settings)

    async def create_indexes(self) -> None:
        stores = self.definitions, self.conversations, self.messages, self.calls, self.waits
        await asyncio.gather(
            *(
                s.create_indexes()
                for s in (
                    *stores,
                    self.submissions,
                    self.routing,
                    self.files,
                    self.documents,
                    self.jobs,
                )
            )
        )

    async def health(self) -> dict[str, bool]:
        checks = self._mongodb_reachable(), self.workflows.reachable(), self.streams.reachable()
        results = await asyncio.gather(*checks)
        return dict(zip(("mongodb", "temporal", "valkey"), results, strict=True))

    async def _mongodb_reachable(self) -> bool:
        try:
            await self._database.command("ping")
        except PyMongoError:
            return False
        return True


@asynccontextmanager
async def open_backend(connections: Connections) -> AsyncIterator[Backend]:
    """Valkey may be down, since nothing depends on it. MongoDB and Temporal must be up."""
    workflows = await Workflows.connect(connections)
    try:
        streams = EventStreams(connections.valkey_url, prefix=connections.mongodb_database)
    except ValueError as error:
        raise SetupError(f"TURNKEEPER_VALKEY_URL is not valid: {error}.") from error
    try:
        database = open_database(connections.mongodb_url, connections.mongodb_database)
    except (PyMongoError, ValueError) as error:
        raise SetupError(f"TURNKEEPER_MONGODB_URL is not valid: {error}.") from error
    try:
        backend = Backend(database, streams, workflows, connections.payload_key.get_secret_value())
        await _prepare(backend, connections)
        yield backend
    finally:
        await streams.close()
        database.client.close()


async def _prepare(backend: Backend, connections: Connections) -> None:
    try:
        await backend.meta.claim(key_id(connections.payload_key.get_secret_value()))
        await backend.create_indexes()
        await backend.settings()
    except PyMongoError as error:
        cause = str(error).split(" (configured")[0].split(", full error")[0]
        raise UnreachableError(
            f"MongoDB cannot be used ({cause}): start it, or correct TURNKEEPER_MONGODB_URL."
        ) from error
