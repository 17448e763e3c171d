"""A process's connections to the three services, and every store that is built on them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pymongo.errors import PyMongoError

from turnkeeper.access.credential_store import CredentialStore
from turnkeeper.analytics.engines.session_rows import SessionRows
from turnkeeper.contacts.contact_list import ContactList
from turnkeeper.contacts.link_store import LinkStore
from turnkeeper.contacts.stores import ContactStores
from turnkeeper.contacts.thread_store import ThreadStore
from turnkeeper.conversations.histories import Histories
from turnkeeper.conversations.storage.address_keys import AddressKeys
from turnkeeper.conversations.storage.contact_entries import ContactEntryStore
from turnkeeper.conversations.storage.contacts import ContactStore
from turnkeeper.conversations.storage.conversations import ConversationStore
from turnkeeper.conversations.storage.erasures import ErasureStore
from turnkeeper.conversations.storage.feedback import FeedbackStore
from turnkeeper.conversations.storage.handoffs import HandoffStore
from turnkeeper.conversations.storage.incidents import IncidentStore
from turnkeeper.conversations.storage.messages import MessageStore
from turnkeeper.conversations.storage.queries import ConversationQueries
from turnkeeper.conversations.storage.samples import ConversationSamples
from turnkeeper.conversations.storage.scheduled_flows import ScheduledFlowStore
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.conversations.storage.submissions import SubmissionStore
from turnkeeper.conversations.storage.takeovers import TakeoverStore
from turnkeeper.conversations.storage.waits import WaitStore
from turnkeeper.conversations.stream.event_streams import EventStreams
from turnkeeper.conversations.workflow_client import ConversationWorkflows
from turnkeeper.cost.budgets import Budgets
from turnkeeper.cost.call_store import CallStore
from turnkeeper.cost.meter import Meter
from turnkeeper.documents.file_store import FileStore
from turnkeeper.flows.effect_store import EffectStore
from turnkeeper.infra.environment import Connections
from turnkeeper.infra.metrics import MetricStore
from turnkeeper.infra.mongo import migrations
from turnkeeper.infra.mongo.driver import Database, patience, reach_database, unusable
from turnkeeper.infra.mongo.payload_keys import PayloadKeyStore
from turnkeeper.infra.sealing import key_ids
from turnkeeper.infra.temporal.client import Temporal
from turnkeeper.infra.temporal.payload_store import PayloadStore
from turnkeeper.infra.valkey.checking import check_address
from turnkeeper.messaging.address_store import AddressStore
from turnkeeper.messaging.erasing import AddressRecords
from turnkeeper.messaging.inbound.arrivals import ArrivalStore
from turnkeeper.messaging.outbound.parcels import ParcelStore
from turnkeeper.messaging.state_store import StateStore
from turnkeeper.messaging.stores import MessagingStores
from turnkeeper.models.local_model_store import LocalModelStore
from turnkeeper.operations.operator_log import OperatorLog
from turnkeeper.operations.operator_tasks import OperatorTasks
from turnkeeper.operations.schedules import Schedules
from turnkeeper.operations.stores import OperationStores
from turnkeeper.projects.definition_store import DefinitionStore
from turnkeeper.projects.stores import ProjectStores
from turnkeeper.retention.erasing import Eraser
from turnkeeper.retention.workflow_client import ErasureWorkflows
from turnkeeper.search.chunk_store import ChunkStore
from turnkeeper.search.document_store import DocumentStore
from turnkeeper.search.excerpts import Excerpts
from turnkeeper.search.indexing.backlog import Backlog
from turnkeeper.search.indexing.job_store import JobStore
from turnkeeper.search.qdrant.choosing import engine_for
from turnkeeper.search.stores import SearchStores
from turnkeeper.search.workflow_client import SearchWorkflows
from turnkeeper.studio.agent_tests.store import AgentTestStore
from turnkeeper.studio.flow_test_store import FlowTestStore
from turnkeeper.studio.improving.dismissals import DismissalStore
from turnkeeper.studio.improving.stores import ImprovingStores
from turnkeeper.subscriptions.outbox import Outbox
from turnkeeper.team_inbox.notes import NoteStore
from turnkeeper.team_inbox.overview import ChangeCounter
from turnkeeper.team_inbox.presence import PresenceStore
from turnkeeper.team_inbox.reader import InboxReader
from turnkeeper.team_inbox.saved_replies import SavedReplyStore
from turnkeeper.team_inbox.stores import InboxStores
from turnkeeper.team_inbox.summaries import StaffSummaryStore
from turnkeeper.tools.worker_tool_store import WorkerToolStore
from turnkeeper.understanding.routing_store import RoutingStore
from turnkeeper.understanding.stores import UnderstandingStores

_SECONDS_TO_PREPARE = 3600


class Backend:
    """Only the API, the worker and the commands hold this. They give each feature its stores."""

    def __init__(
        self,
        database: Database,
        streams: EventStreams,
        temporal: Temporal,
        connections: Connections,
    ) -> None:
        self._database = database
        self.streams = streams
        self.temporal = temporal

        self.definitions = DefinitionStore(database, connections.payload_key.get_secret_value())
        self.worker_tools = WorkerToolStore(database)
        self.local_model = LocalModelStore(database)
        self.documents = DocumentStore(database)
        self.jobs = JobStore(database)
        self.chunks = ChunkStore(database)
        self.conversations = ConversationStore(database)
        self.contacts = ContactStore(database)
        self.address_keys = AddressKeys(database, connections.payload_key.get_secret_value())
        self.contact_entries = ContactEntryStore(database)
        self.contact_threads = ThreadStore(database)
        self.contact_links = LinkStore(database)
        self.messages = MessageStore(database)
        self.files = FileStore(database)
        self.waits = WaitStore(database)
        self.submissions = SubmissionStore(database)
        self.feedback = FeedbackStore(database)
        self.incidents = IncidentStore(database)
        self.scheduled_flows = ScheduledFlowStore(database)
        self.takeovers = TakeoverStore(database)
        self.handoffs = HandoffStore(database)
        self.inbox_changes = ChangeCounter(self.handoffs)
        self.notes = NoteStore(database)
        self.staff_summaries = StaffSummaryStore(database)
        self.presence = PresenceStore(database)
        self.erasures = ErasureStore(database)
        self.queries = ConversationQueries(database)
        self.samples = ConversationSamples(database)
        self.dismissals = DismissalStore(database)
        self.effects = EffectStore(database)
        self.payloads = PayloadStore(database)
        self.routing = RoutingStore(database)
        self.rows = SessionRows(database, connections, self.definitions)
        self.credentials = CredentialStore(database)
        self.flow_tests = FlowTestStore(database, self.definitions)
        self.agent_tests = AgentTestStore(database)
        self.operator_log = OperatorLog(database)
        self.outbox = Outbox(database)
        self.channel_addresses = AddressStore(database)
        self.arrivals = ArrivalStore(database)
        self.parcels = ParcelStore(database)
        self.metrics = MetricStore(database)
        self.model_calls = CallStore(database)
        self.budgets = Budgets(database)
        self.meter = Meter(self.model_calls, self.budgets)

        self.histories = Histories(temporal, connections.temporal_ui_url)
        self.workflows = ConversationWorkflows(temporal, self.histories)
        self.schedules = Schedules(temporal, database)
        self.operator_tasks = OperatorTasks(temporal)

        self.for_search = SearchStores(
            self.documents,
            self.jobs,
            Backlog(database),
            self.chunks,
            Excerpts(database),
            engine_for(connections, self.chunks),
            SearchWorkflows(temporal),
            self.definitions.catalog,
        )
        self.for_projects = ProjectStores(
            self.definitions, self.worker_tools, self.documents, self.jobs
        )
        self.for_conversations = ConversationStores(
            definitions=self.definitions,
            conversations=self.conversations,
            contacts=self.contacts,
            address_keys=self.address_keys,
            contact_entries=self.contact_entries,
            messages=self.messages,
            files=self.files,
            documents=self.documents,
            effects=self.effects,
            waits=self.waits,
            scheduled_flows=self.scheduled_flows,
            submissions=self.submissions,
            feedback=self.feedback,
            incidents=self.incidents,
            takeovers=self.takeovers,
            handoffs=self.handoffs,
            erasures=self.erasures,
            queries=self.queries,
            local_model=self.local_model,
            model_calls=self.model_calls,
            streams=self.streams,
            workflows=self.workflows,
            histories=self.histories,
        )
        self.for_contacts = ContactStores(
            self.for_conversations, self.contact_threads, self.contact_links, ContactList(database)
        )
        self.for_messaging = MessagingStores(
            self.for_conversations,
            self.for_contacts,
            self.channel_addresses,
            self.arrivals,
            self.parcels,
            StateStore(database),
        )
        self.for_contacts.keepers.append(AddressRecords(self.for_messaging))
        self.for_understanding = UnderstandingStores(self.routing, self.rows)
        self.for_inbox = InboxStores(
            self.for_conversations,
            self.credentials,
            self.operator_log,
            InboxReader(database),
            self.notes,
            SavedReplyStore(database),
            self.staff_summaries,
            self.presence,
        )
        self.for_improving = ImprovingStores(self.for_conversations, self.samples, self.dismissals)
        self.for_operations = OperationStores(
            self.for_conversations,
            self.rows,
            self.operator_log,
            self.operator_tasks,
            temporal,
            self.outbox,
        )
        self.eraser = Eraser(
            self.for_conversations,
            self.rows,
            self.flow_tests,
            self.outbox,
            self.for_messaging,
            ErasureWorkflows(temporal),
            self.for_contacts,
        )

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
            await self.meter.finish(2)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.metrics.save(), 1)
            await self.rows.close()
            await self.for_search.engine.close()

    async def create_indexes(self) -> None:
        # The class is asked, because a Motor database answers to any name with a collection.
        indexed = (store for store in vars(self).values() if hasattr(type(store), "create_indexes"))
        await asyncio.gather(*(store.create_indexes() for store in indexed))

    async def health(self) -> dict[str, bool]:
        checks = self.mongodb_reachable(), self.temporal.reachable(), self.streams.reachable()
        results = await asyncio.gather(*checks)
        return dict(zip(("mongodb", "temporal", "valkey"), results, strict=True))

    async def mongodb_reachable(self) -> bool:
        try:
            with patience(2):
                # Not a ping, which a primary answers even when it has lost its majority.
                await self._database.meta.find_one({"_id": "format"})
        except PyMongoError:
            return False
        return True

    async def mongodb_members(self) -> int | None:
        """How many of a replica set's could become its primary. None if it is no replica set."""
        hosts = (await self._database.command("hello")).get("hosts")
        return len(hosts) if hosts else None


@asynccontextmanager
async def open_backend(
    connections: Connections, *, migrating: bool = True
) -> AsyncIterator[Backend]:
    """Valkey may be down, since nothing depends on it. MongoDB and Temporal must be up."""
    await check_address("TURNKEEPER_VALKEY_URL", connections.valkey_url)
    if connections.analytics_redis_url:
        await check_address("TURNKEEPER_ANALYTICS_REDIS_URL", connections.analytics_redis_url)
    database = await reach_database(connections.mongodb_url, connections.mongodb_database)
    streams = EventStreams(connections.valkey_url, prefix=connections.mongodb_database)
    try:
        temporal = await Temporal.connect(connections, PayloadStore(database))
        backend = Backend(database, streams, temporal, connections)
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
        with patience(_SECONDS_TO_PREPARE):
            await (migrations.migrate if migrating else migrations.require_current)(database)
        ids = key_ids(connections.payload_key.get_secret_value())
        keys = PayloadKeyStore(database)
        in_use = await keys.in_use(ids)
        await backend.address_keys.load()
        if in_use != ids[0] and migrating:
            await backend.address_keys.seal_again()
            await backend.definitions.seal_again()
            await keys.set(ids[0])
        with patience(_SECONDS_TO_PREPARE):
            await backend.create_indexes()
            await backend.conversations.add_references()
        await backend.definitions.settings()
    except PyMongoError as error:
        raise unusable(error) from error
