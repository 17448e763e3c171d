"""The engines that can keep session rows, and which of them the settings choose."""

from turnkeeper.analytics.engines.in_mongodb import MongoSessions
from turnkeeper.analytics.engines.in_process import NoSessions
from turnkeeper.analytics.engines.in_redis import RedisSessions
from turnkeeper.analytics.engines.session_store import SessionStore
from turnkeeper.infra.environment import Connections
from turnkeeper.infra.mongo.driver import Database
from turnkeeper.projects.definition_store import DefinitionStore


class SessionRows:
    def __init__(
        self, database: Database, connections: Connections, definitions: DefinitionStore
    ) -> None:
        self._meta = database.meta
        self._definitions = definitions
        self._in_mongodb = MongoSessions(database)
        self._in_redis = RedisSessions(
            connections.analytics_redis_url or connections.valkey_url, connections.mongodb_database
        )
        self.engines: dict[str, SessionStore] = {
            "mongodb": self._in_mongodb,
            "redis": self._in_redis,
            "none": NoSessions(),
        }

    async def create_indexes(self) -> None:
        await self._in_mongodb.create_indexes()

    async def close(self) -> None:
        await self._in_redis.close()

    async def current(self) -> SessionStore:
        return self.engines[(await self._definitions.settings()).analytics.engine]

    async def recorded_generation(self) -> str | None:
        """Of the analytics store that the sessions so far were recorded in."""
        stored = await self._meta.find_one({"_id": "recorded"})
        return str(stored["generation"]) if stored else None

    async def set_recorded_generation(self, generation: str) -> None:
        await self._meta.replace_one({"_id": "recorded"}, {"generation": generation}, upsert=True)
