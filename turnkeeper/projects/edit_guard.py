"""Keeping one change to a definition from silently replacing another."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.problems import Problem, ProjectError
from turnkeeper.base.records import Authored
from turnkeeper.projects.catalog import Catalog, Key
from turnkeeper.projects.definition_store import DefinitionStore

NO_DEFINITION = "none"


class EditedError(ProjectError):
    """The files and the server have both changed."""


class Reconciled(NamedTuple):
    left_alone: set[Key]
    """Their files are as they were, and the server's edit stays."""
    edits: dict[Key, int]


async def etag(store: DefinitionStore, catalog: Catalog, key: Key) -> str:
    """Of the text that an editor starts from. A new comment changes it too."""
    if (head := catalog.head(key)) is None:
        return NO_DEFINITION
    return hashlib.sha256((await store.source(head)).encode()).hexdigest()[:16]


def expecting(key: Key, tag: str) -> dict[Key, str]:
    """A blank `etag` is that of an editor that does not say what it started from."""
    return {key: tag} if tag else {}


async def require_unchanged(
    store: DefinitionStore, catalog: Catalog, expected: Mapping[Key, str]
) -> None:
    for key, tag in expected.items():
        if tag != await etag(store, catalog, key):
            detail = f"Someone else has changed {key.path} since you opened it. Nothing was saved."
            raise RefusedError(Code.EDIT_CONFLICT, detail)


async def reconcile(
    store: DefinitionStore, catalog: Catalog, files: Mapping[Key, Authored], *, prune: bool
) -> Reconciled:
    """For definitions edited over HTTP since their files were last applied."""
    result, clashing = Reconciled(set(), {}), []
    for key, applied in catalog.edits.items():
        head, published, body = catalog.head(key), catalog.published.get(key), files.get(key)
        if head is None or head.number == applied or body == head.body:
            continue
        if published and body == published.body:
            applied = published.number
        elif applied and body == (await store.version(key, applied)).body:
            result.left_alone.add(key)
        elif body or prune:
            clashing.append(key)
        result.edits[key] = applied
    if clashing:
        cause = "This was also changed on the server, in the console or over HTTP."
        remedy = "Get that with `turnkeeper export --draft`, merge, and apply with --force."
        raise EditedError(
            Problem(file=key.path, line=1, cause=cause, remedy=remedy) for key in clashing
        )
    return result
