"""Facts about the installation as a whole."""

from collections.abc import Mapping, Sequence

from pymongo import ReturnDocument

from turnkeeper.adapters.mongo.driver import Database
from turnkeeper.core.errors import SetupError
from turnkeeper.core.llm import LocalModel
from turnkeeper.core.tools import ToolSignature


class MetaStore:
    def __init__(self, database: Database) -> None:
        self._meta = database.meta

    async def payload_key_in_use(self, ids: Sequence[str]) -> str:
        """The one that the database was last written with. A new database takes the first."""
        stored = await self._meta.find_one_and_update(
            {"_id": "payload_key"},
            {"$setOnInsert": {"id": ids[0]}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        if stored["id"] not in ids:
            raise SetupError(
                "The payload key is not the one this database's workflows were encrypted with: "
                "give every process the same TURNKEEPER_PAYLOAD_KEY."
            )
        return str(stored["id"])

    async def set_payload_key(self, id: str) -> None:
        await self._meta.update_one({"_id": "payload_key"}, {"$set": {"id": id}})

    async def local_model(self) -> LocalModel | None:
        stored = await self._meta.find_one({"_id": "local_model"})
        return LocalModel.model_validate(stored) if stored else None

    async def set_local_model(self, model: LocalModel | None) -> None:
        if model:
            await self._meta.replace_one({"_id": "local_model"}, model.model_dump(), upsert=True)
        else:
            await self._meta.delete_one({"_id": "local_model"})

    async def tools(self) -> dict[str, ToolSignature]:
        """Those of the worker that was last started with a project."""
        stored = await self._meta.find_one({"_id": "tools"}) or {"tools": []}
        return {tool["name"]: ToolSignature.model_validate(tool) for tool in stored["tools"]}

    async def set_tools(self, tools: Mapping[str, ToolSignature]) -> None:
        listed = [{"name": name, **signature.model_dump()} for name, signature in tools.items()]
        await self._meta.replace_one({"_id": "tools"}, {"tools": listed}, upsert=True)

    async def sandbox_obstacle(self) -> str:
        """Why the worker that was last started can run no code; empty if it can."""
        stored = await self._meta.find_one({"_id": "sandbox"})
        return str(stored["obstacle"]) if stored else ""

    async def set_sandbox_obstacle(self, obstacle: str) -> None:
        await self._meta.replace_one({"_id": "sandbox"}, {"obstacle": obstacle}, upsert=True)

    async def paused_schedules(self) -> list[str]:
        return list((await self._meta.find_one({"_id": "paused"}) or {}).get("schedules", ()))

    async def set_schedule_paused(self, id: str, *, paused: bool) -> None:
        change = {"$addToSet" if paused else "$pull": {"schedules": id}}
        await self._meta.update_one({"_id": "paused"}, change, upsert=True)

    async def recorded_generation(self) -> str | None:
        """Of the analytics store that the sessions so far were recorded in."""
        stored = await self._meta.find_one({"_id": "recorded"})
        return str(stored["generation"]) if stored else None

    async def set_recorded_generation(self, generation: str) -> None:
        await self._meta.replace_one({"_id": "recorded"}, {"generation": generation}, upsert=True)
