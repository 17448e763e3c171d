"""A process's connections to the three services."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pymongo.errors import PyMongoError

from turnkeeper.adapters.environment import Connections, with_overrides
from turnkeeper.adapters.metrics import MetricStore
from turnkeeper.adapters.mongo import migrations
from turnkeeper.adapters.mongo.calls import CallStore
from turnkeeper.adapters.mongo.conversations import ConversationStore
from turnkeeper.adapters.mongo.credentials import CredentialStore
from turnkeeper.adapters.mongo.definitions import DefinitionStore
from turnkeeper.adapters.mongo.documents import DocumentStore
from turnkeeper.adapters.mongo.driver import Database, cause_of, open_database, patience
from turnkeeper.adapters.mongo.erasure import ErasureStore
from turnkeeper.adapters.mongo.files import FileStore
from turnkeeper.adapters.mongo.index_jobs import JobStore
from turnkeeper.adapters.mongo.messages import MessageStore
from turnkeeper.adapters.mongo.meta import MetaStore
from turnkeeper.adapters.mongo.operations import OperationStore
from turnkeeper.adapters.mongo.payloads import PayloadStore
from turnkeeper.adapters.mongo.routing import RoutingStore
from turnkeeper.adapters.mongo.submissions import SubmissionStore
from turnkeeper.adapters.mongo.surveys import SurveyStore
from turnkeeper.adapters.mongo.waits import WaitStore
from turnkeeper.adapters.sealing import key_ids
from turnkeeper.adapters.sessions import SessionStore
from turnkeeper.adapters.sessions.in_mongodb import MongoSessions
from turnkeeper.adapters.sessions.in_process import NoSessions
from turnkeeper.adapters.sessions.in_redis import RedisSessions
from turnkeeper.adapters.temporal.client import Workflows
from turnkeeper.adapters.temporal.histories import Histories
from turnkeeper.adapters.temporal.upkeep import Upkeep
from turnkeeper.adapters.valkey.events import EventStreams
from turnkeeper.core.errors import SetupError, UnreachableError
from turnkeeper.core.settings import Settings

_SECONDS_TO_PREPARE = 3600


class Backend:
    def __init__(
        self,
        database: Database,
        streams: EventStreams,
        workflows: Workflows,
        connections: Connections,
    ) -> None:
        self._database = database
        self.meta = MetaStore(database)
        self.definitions = DefinitionStore(database, connections.payload_key.get_secret_value())
        self.conversations = ConversationStore(database)
        self.messages = MessageStore(database)
        self.files = FileStore(database)
        self.documents = DocumentStore(database)
        self.jobs = JobStore(database)
        self.calls = CallStore(database)
        self.payloads = PayloadStore(database)
        self.waits = WaitStore(database)
        self.submissions = SubmissionStore(database)
        self.routing = RoutingStore(database)
        self.credentials = CredentialStore(database)
        self.operations = OperationStore(database)
        self.surveys = SurveyStore(database)
        self.histories = Histories(
            workflows.client, workflows.task_queue, connections.temporal_ui_url
        )
        self.streams = streams
        self.workflows = workflows
        self.upkeep = Upkeep(workflows.client, workflows.task_queue)
        self.erasures = ErasureStore(database)
        self.metrics = MetricStore(database)
        self._rows = MongoSessions(database)
        self._rows_in_redis = RedisSessions(
            connections.analytics_redis_url or connections.valkey_url, connections.mongodb_database
        )
        self.engines: dict[str, SessionStore] = {
            "mongodb": self._rows,
            "redis": self._rows_in_redis,
            "none": NoSessions(),
        }

    async def sessions(self) -> SessionStore:
        return self.engines[(await self.settings()).analytics.engine]

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        async def save() -> None:
            while True:
                await asyncio.sleep(1)
                await self.metrics.save()

        saving = asyncio.create_task(save())
        try:
            yield
        finally:
            saving.cancel()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.metrics.save(), 1)
            await self._rows_in_redis.close()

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
                    self.erasures,
                    self._rows,
                    self.jobs,
                    self.credentials,
                    self.operations,
                    self.surveys,
                    self.payloads,
                )
            )
        )

    async def health(self) -> dict[str, bool]:
        checks = self._mongodb_reachable(), self.workflows.reachable(), self.streams.reachable()
        results = await asyncio.gather(*checks)
        return dict(zip(("mongodb", "temporal", "valkey"), results, strict=True))

    async def _mongodb_reachable(self) -> bool:
        try:
            with patience(2):
                await self._database.command("ping")
        except PyMongoError:
            return False
        return True


@asynccontextmanager
async def open_backend(
    connections: Connections, *, migrating: bool = True
) -> AsyncIterator[Backend]:
    """Valkey may be down, since nothing depends on it. MongoDB and Temporal must be up."""
    try:
        streams = EventStreams(connections.valkey_url, prefix=connections.mongodb_database)
    except ValueError as error:
        raise SetupError(f"TURNKEEPER_VALKEY_URL is not valid: {error}.") from error
    try:
        database = open_database(connections.mongodb_url, connections.mongodb_database)
    except (PyMongoError, ValueError) as error:
        raise SetupError(f"TURNKEEPER_MONGODB_URL is not valid: {error}.") from error
    try:
        workflows = await Workflows.connect(connections, PayloadStore(database))
        backend = Backend(database, streams, workflows, connections)
        await _prepare(backend, database, connections, migrating)
        async with backend.in_use():
            yield backend
    finally:
        await streams.close()
        database.client.close()


async def _prepare(
    backend: Backend, database: Database, connections: Connections, migrating: bool
) -> None:
    try:
        await database.command("ping")
        with patience(_SECONDS_TO_PREPARE):
            await (migrations.migrate if migrating else migrations.require_current)(database)
        ids = key_ids(connections.payload_key.get_secret_value())
        if await backend.meta.payload_key_in_use(ids) != ids[0] and migrating:
            await backend.definitions.seal_again()
            await backend.meta.set_payload_key(ids[0])
        with patience(_SECONDS_TO_PREPARE):
            await backend.create_indexes()
            await backend.conversations.add_references()
        await backend.settings()
    except PyMongoError as error:
        cause = cause_of(error)
        raise UnreachableError(
            f"MongoDB cannot be used ({cause}): start it, or correct TURNKEEPER_MONGODB_URL."
        ) from error
