"""Incidents, which operators put right."""

from turnkeeper.conversations.incidents import Incident
from turnkeeper.infra.mongo.driver import Database
from turnkeeper.infra.mongo.records import find, find_all, insert_once


class IncidentStore:
    def __init__(self, database: Database) -> None:
        self._incidents = database.incidents

    async def create_indexes(self) -> None:
        await self._incidents.create_index(["conversation", "number"], unique=True)
        await self._incidents.create_index(["open", "at"])

    async def report(self, incident: Incident) -> None:
        await insert_once(self._incidents, incident, "conversation", "number")

    async def get(self, conversation: str, number: int) -> Incident | None:
        return await find(
            self._incidents, Incident, {"conversation": conversation, "number": number}
        )

    async def unresolved(self, limit: int) -> list[Incident]:
        return await find_all(self._incidents, Incident, {"open": True}, "-at", limit)

    async def update(self, incident: Incident) -> None:
        await self._incidents.update_one(
            incident.model_dump(include={"conversation", "number", "open"}) | {"open": True},
            {"$set": incident.model_dump(include={"open", "cause"})},
        )
