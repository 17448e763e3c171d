"""What workers say of their tools, for processes that have none."""

from collections.abc import Mapping

from turnkeeper.infra.mongo.driver import Database
from turnkeeper.tools.interface import ToolSignature


class WorkerToolStore:
    def __init__(self, database: Database) -> None:
        self._meta = database.meta

    async def signatures(self) -> dict[str, ToolSignature]:
        """Those of the worker that was last started with a project."""
        stored = await self._meta.find_one({"_id": "tools"}) or {"tools": []}
        return {tool["name"]: ToolSignature.model_validate(tool) for tool in stored["tools"]}

    async def set_signatures(self, tools: Mapping[str, ToolSignature]) -> None:
        listed = [{"name": name, **signature.model_dump()} for name, signature in tools.items()]
        await self._meta.replace_one({"_id": "tools"}, {"tools": listed}, upsert=True)

    async def sandbox_obstacle(self) -> str:
        """Why the worker that was last started can run no code; empty if it can."""
        stored = await self._meta.find_one({"_id": "sandbox"})
        return str(stored["obstacle"]) if stored else ""

    async def set_sandbox_obstacle(self, obstacle: str) -> None:
        await self._meta.replace_one({"_id": "sandbox"}, {"obstacle": obstacle}, upsert=True)
