"""Editing flows one at a time: drafts, publishing, versions and rollback."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from pydantic import Field, JsonValue, model_validator
from quart import Blueprint, Response
from quart_schema import document_headers, document_querystring, document_request, document_response

from api.http.bodies import Body, Precondition, expecting, query_number, read_body
from api.http.context import current_backend
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.problems import Problem
from turnkeeper.base.records import Wire
from turnkeeper.flows.mermaid import diagram
from turnkeeper.flows.refs import FlowRef
from turnkeeper.projects import edit_guard, publishing
from turnkeeper.projects.catalog import Catalog, Key, Version
from turnkeeper.projects.yaml_source import MAX_FILE_BYTES, as_yaml

blueprint = Blueprint("flows", __name__)


@dataclass
class VersionOption:
    version: int = 0


class Draft(Body):
    source: str | None = None
    """The flow as YAML."""
    definition: dict[str, JsonValue] | None = None
    """Or the same as JSON."""

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if (self.source is None) == (self.definition is None):
            raise ValueError("needs either source or definition")
        return self


class Rollback(Body):
    version: int = Field(ge=1, le=10**9)


class FlowEntry(Wire):
    id: str
    name: str
    published_version: int | None
    draft_version: int | None
    etag: str
    """Of the draft, or else the published version. Send it as If-Match with a change."""


class FlowDetail(FlowEntry):
    """One version of a flow."""

    version: int
    source: str
    definition: dict[str, JsonValue]
    warnings: list[Problem]


class FlowList(Wire):
    """Flows that are published or have a draft."""

    flows: list[FlowEntry]


class VersionEntry(Wire):
    version: int
    created_at: datetime
    published: bool
    draft: bool


class VersionList(Wire):
    """Newest first."""

    versions: list[VersionEntry]


@blueprint.get("/flows")
@allow("viewer")
@document_response(FlowList)
async def flows() -> Response:
    """List flows."""
    catalog = await current_backend().definitions.catalog()
    latest = sorted({**catalog.published, **catalog.drafts}.items())
    return json_response(
        FlowList(flows=[await _entry(v) for key, v in latest if key.kind == "flows"])
    )


@blueprint.get("/flows/<id>")
@allow("viewer")
@document_querystring(VersionOption)
@document_response(FlowDetail)
async def flow(id: str) -> Response:
    """Read a flow: the version asked for, else the published one, else its draft."""
    return await _detail(await flow_version(id, query_number("version", default=0)))


@blueprint.put("/flows/<id>")
@allow("designer")
@document_headers(Precondition)
@document_request(Draft)
@document_response(FlowDetail)
async def save_draft(id: str) -> Response:
    """Create or replace a flow's draft. It is checked, and visitors do not see it."""
    body = await read_body(Draft, 2 * MAX_FILE_BYTES)
    source = as_yaml(body.definition) if body.source is None else body.source
    return await _apply(id, source, draft=True)


@blueprint.post("/flows/<id>/publish")
@allow("designer")
@document_headers(Precondition)
@document_response(FlowDetail)
async def publish(id: str) -> Response:
    """Publish the draft, checking it again. With no draft, nothing changes."""
    store = current_backend().definitions
    version = (await store.catalog()).drafts.get(Key("flows", id)) or await flow_version(id)
    return await _apply(id, await store.source(version), draft=False)


@blueprint.post("/flows/<id>/rollback")
@allow("designer")
@document_headers(Precondition)
@document_request(Rollback)
@document_response(FlowDetail)
async def rollback(id: str) -> Response:
    """Publish an earlier version's content as a new version."""
    version = await flow_version(id, (await read_body(Rollback)).version)
    return await _apply(id, await current_backend().definitions.source(version), draft=False)


@blueprint.get("/flows/<id>/versions")
@allow("viewer")
@document_response(VersionList)
async def versions(id: str) -> Response:
    """List every version of a flow, even of a removed one."""
    history = await known_flow(id)
    entry = await _entry(await flow_version(id, max(history)))
    listed = [
        VersionEntry(
            version=n,
            created_at=at,
            published=n == entry.published_version,
            draft=n == entry.draft_version,
        )
        for n, at in history.items()
    ]
    return json_response(VersionList(versions=listed))


@blueprint.get("/flows/<id>/mermaid")
@allow("viewer")
@document_querystring(VersionOption)
async def mermaid(id: str) -> Response:
    """A flow as a Mermaid flowchart."""
    version = await flow_version(id, query_number("version", default=0))
    body = await current_backend().definitions.flow(FlowRef(id=id, version=version.number))
    return Response(diagram(body), content_type="text/plain; charset=utf-8")


@blueprint.delete("/flows/<id>")
@allow("designer")
@document_headers(Precondition)
async def remove_flow(id: str) -> Response:
    """Remove a flow that no agent or flow uses. Conversations already in it finish."""
    return await _remove(id, draft_only=False)


@blueprint.delete("/flows/<id>/draft")
@allow("designer")
@document_headers(Precondition)
async def discard_draft(id: str) -> Response:
    """Discard the draft."""
    return await _remove(id, draft_only=True)


async def known_flow(id: str) -> dict[int, datetime]:
    """When each of its versions was stored."""
    if history := await current_backend().definitions.history(Key("flows", id)):
        return history
    raise RefusedError(Code.DEFINITION_NOT_FOUND, f"There is no flow {id!r}.")


async def _remove(id: str, *, draft_only: bool) -> Response:
    await known_flow(id)
    key = Key("flows", id)
    await publishing.remove(
        current_backend().for_projects, key, draft_only=draft_only, expected=expecting(key)
    )
    return Response(status=204)


async def flow_version(id: str, number: int = 0) -> Version:
    store, key = current_backend().definitions, Key("flows", id)
    if number in await known_flow(id):
        return await store.version(key, number)
    catalog = await store.catalog()
    if not number and (current := catalog.published.get(key) or catalog.drafts.get(key)):
        return current
    detail = f"has no version {number}" if number else "was removed"
    raise RefusedError(Code.DEFINITION_NOT_FOUND, f"The flow {id!r} {detail}.")


async def _apply(id: str, source: str, *, draft: bool) -> Response:
    key = Key("flows", id)

    async def files(_: Catalog) -> dict[str, str]:
        return {key.path: source}

    applied = await publishing.apply_edit(
        current_backend().for_projects, files, expected=expecting(key), draft=draft
    )
    number = next(change.version for change in applied.changes if change.file == key.path)
    return await _detail(await flow_version(id, number), applied.warnings)


async def _entry(version: Version) -> FlowEntry:
    store, key = current_backend().definitions, version.key
    catalog = await store.catalog()
    published, draft = catalog.published.get(key), catalog.drafts.get(key)
    return FlowEntry(
        id=key.id,
        name=(await store.flow(FlowRef(id=key.id, version=version.number))).name,
        published_version=published.number if published else None,
        draft_version=draft.number if draft else None,
        etag=await edit_guard.etag(store, catalog, key),
    )


async def _detail(version: Version, warnings: list[Problem] | None = None) -> Response:
    detail = FlowDetail(
        **dict(await _entry(version)),
        version=version.number,
        source=await current_backend().definitions.source(version),
        definition=version.body.model_dump(mode="json", exclude_defaults=True),
        warnings=warnings or [],
    )
    return json_response(detail)
