"""Project files to the server and back."""

import asyncio
from collections.abc import Mapping
from io import StringIO

from ruamel.yaml import YAML

from turnkeeper.adapters.mongo.definitions import DefinitionStore
from turnkeeper.core.base import Authored
from turnkeeper.core.definitions import Catalog, Key, Version
from turnkeeper.core.llm import LlmInstance
from turnkeeper.core.project.changes import Change, list_changes, with_versions
from turnkeeper.core.project.loader import load_project


async def apply_project(
    store: DefinitionStore, files: Mapping[str, str], *, draft: bool = False, prune: bool = False
) -> list[Change]:
    """All of it takes effect or, on `ProjectError`, none of it."""
    while True:
        catalog = await store.catalog()
        beside = {} if prune else {key: version.body for key, version in catalog.published.items()}
        project = await asyncio.to_thread(load_project, files, beside)
        wanted = {key: (parsed.body, parsed.source.text) for key, parsed in project.items()}
        if not (draft or prune):
            wanted |= await _former_defaults(store, catalog, wanted)
        versions = {key: await _version_for(store, catalog, key, *wanted[key]) for key in wanted}
        updated = with_versions(catalog, versions, draft=draft, prune=prune)
        unchanged = (updated.published, updated.drafts) == (catalog.published, catalog.drafts)
        if unchanged or await store.replace_catalog(updated):
            return list_changes(catalog, versions, draft=draft, prune=prune)


async def export_project(store: DefinitionStore, *, draft: bool = False) -> dict[str, str]:
    catalog = await store.catalog()
    versions = {**catalog.published, **(catalog.drafts if draft else {})}
    return {key.path: await store.source(versions[key]) for key in sorted(versions)}


def _is_default(body: Authored) -> bool:
    return isinstance(body, LlmInstance) and body.default


async def _former_defaults(
    store: DefinitionStore, catalog: Catalog, wanted: Mapping[Key, tuple[Authored, str]]
) -> dict[Key, tuple[Authored, str]]:
    """A default model among the files takes over from one that only the server has."""
    if not any(_is_default(body) for body, _ in wanted.values()):
        return {}
    return {
        key: (version.body.but(default=False), _without_default(await store.source(version)))
        for key, version in catalog.published.items()
        if key not in wanted and _is_default(version.body)
    }


def _without_default(source: str) -> str:
    yaml, edited = YAML(), StringIO()
    document = yaml.load(source)
    del document["default"]
    yaml.dump(document, edited)
    return edited.getvalue()


async def _version_for(
    store: DefinitionStore, catalog: Catalog, key: Key, body: Authored, source: str
) -> Version:
    for current in (catalog.published.get(key), catalog.drafts.get(key)):
        if current and current.body == body:
            # A new comment or layout is kept for `export`, but is no new version.
            await store.set_source(current, source)
            return current
    return await store.add_version(key, body, source)
