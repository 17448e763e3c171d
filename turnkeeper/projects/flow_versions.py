"""One flow's versions: finding one, saving a draft, publishing, rolling back and removing."""

from datetime import datetime
from typing import NamedTuple

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.problems import Problem
from turnkeeper.projects import edit_guard, publishing
from turnkeeper.projects.catalog import Catalog, Key, Version
from turnkeeper.projects.definition_store import DefinitionStore
from turnkeeper.projects.stores import ProjectStores


class Saved(NamedTuple):
    version: Version
    warnings: list[Problem]


async def history(store: DefinitionStore, id: str) -> dict[int, datetime]:
    """When each of its versions was stored. A flow that never existed is refused."""
    if stored := await store.history(Key("flows", id)):
        return stored
    raise RefusedError(Code.DEFINITION_NOT_FOUND, f"There is no flow {id!r}.")


async def find(store: DefinitionStore, id: str, number: int = 0) -> Version:
    """By default the published one, or else the draft."""
    key = Key("flows", id)
    if number in await history(store, id):
        return await store.version(key, number)
    catalog = await store.catalog()
    if not number and (current := catalog.published.get(key) or catalog.drafts.get(key)):
        return current
    detail = f"has no version {number}" if number else "was removed"
    raise RefusedError(Code.DEFINITION_NOT_FOUND, f"The flow {id!r} {detail}.")


async def find_newest(store: DefinitionStore, id: str, number: int = 0) -> Version:
    """By default the draft, or else the published one."""
    draft = (await store.catalog()).drafts.get(Key("flows", id))
    return draft if draft and not number else await find(store, id, number)


async def save(stores: ProjectStores, id: str, source: str, etag: str, *, draft: bool) -> Saved:
    key = Key("flows", id)

    async def files(_: Catalog) -> dict[str, str]:
        return {key.path: source}

    expected = edit_guard.expecting(key, etag)
    applied = await publishing.apply_edit(stores, files, expected=expected, draft=draft)
    number = next(change.version for change in applied.changes if change.file == key.path)
    return Saved(await find(stores.definitions, id, number), applied.warnings)


async def publish(stores: ProjectStores, id: str, etag: str, number: int = 0) -> Saved:
    """The draft, or to roll back, the content of an earlier version. It is checked again."""
    version = await find_newest(stores.definitions, id, number)
    return await save(stores, id, await stores.definitions.source(version), etag, draft=False)


async def remove(stores: ProjectStores, id: str, etag: str, *, draft_only: bool) -> None:
    await history(stores.definitions, id)
    key = Key("flows", id)
    expected = edit_guard.expecting(key, etag)
    await publishing.remove(stores, key, draft_only=draft_only, expected=expected)
