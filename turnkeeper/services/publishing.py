"""Project files to the server and back."""

import asyncio
from collections.abc import Mapping

from ruamel.yaml import YAML

from turnkeeper.adapters.mongo.definitions import DefinitionStore
from turnkeeper.core.base import Authored
from turnkeeper.core.definitions import Catalog, Key, Version
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.core.llm import LlmInstance
from turnkeeper.core.project.changes import Applied, list_changes, with_versions
from turnkeeper.core.project.loader import load_project
from turnkeeper.core.project.yaml_source import as_yaml
from turnkeeper.services.backend import Backend


async def apply_project(
    backend: Backend, files: Mapping[str, str], *, draft: bool = False, prune: bool = False
) -> Applied:
    """All of it takes effect or, on `ProjectError`, none of it."""
    store, tools = backend.definitions, await backend.meta.tools()
    while True:
        catalog = await store.catalog()
        beside = {} if prune else {key: version.body for key, version in catalog.published.items()}
        project = await asyncio.to_thread(load_project, files, beside, tools)
        wanted = {key: (parsed.body, parsed.source.text) for key, parsed in project.items()}
        if not (draft or prune):
            wanted |= await _former_defaults(store, catalog, wanted)
        versions = {key: await _version_for(store, catalog, key, *wanted[key]) for key in wanted}
        updated = with_versions(catalog, versions, draft=draft, prune=prune)
        unchanged = (updated.published, updated.drafts) == (catalog.published, catalog.drafts)
        if unchanged or await store.replace_catalog(updated):
            changes = list_changes(catalog, versions, draft=draft, prune=prune)
            return Applied(changes=changes, warnings=list(project.warnings))


async def remove_flow(store: DefinitionStore, key: Key, *, draft_only: bool) -> None:
    """Its versions stay, for the conversations that are pinned to them."""
    while True:
        catalog = await store.catalog()
        users = [f"agents/{id}" for id, agent in catalog.agents.items() if key.id in agent.flows]
        users += [f"flows/{id}" for id, flow in catalog.flows.items() if key.id in flow.callees()]
        if users and not draft_only:
            raise RefusedError(Code.IN_USE, f"Remove it from {', '.join(users)} first.")
        published = {k: v for k, v in catalog.published.items() if draft_only or k != key}
        drafts = {k: v for k, v in catalog.drafts.items() if k != key}
        if await store.replace_catalog(Catalog(catalog.revision + 1, published, drafts)):
            return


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
    document = YAML().load(source)
    del document["default"]
    return as_yaml(document)


async def _version_for(
    store: DefinitionStore, catalog: Catalog, key: Key, body: Authored, source: str
) -> Version:
    for current in (catalog.published.get(key), catalog.drafts.get(key)):
        if current and current.body == body:
            # A new comment or layout is kept for `export`, but is no new version.
            await store.set_source(current, source)
            return current
    return await store.add_version(key, body, source)
