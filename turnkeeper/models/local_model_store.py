"""How the model that `up` runs is doing, for every process to see."""

from turnkeeper.infra.mongo.driver import Database
from turnkeeper.models.instances import LocalModel


class LocalModelStore:
    def __init__(self, database: Database) -> None:
        self._meta = database.meta

    async def get(self) -> LocalModel | None:
        stored = await self._meta.find_one({"_id": "local_model"})
        return LocalModel.model_validate(stored) if stored else None

    async def set(self, model: LocalModel | None) -> None:
        if model:
            await self._meta.replace_one({"_id": "local_model"}, model.model_dump(), upsert=True)
        else:
            await self._meta.delete_one({"_id": "local_model"})
