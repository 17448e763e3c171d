"""The project's files, for `turnkeeper apply` and `export`."""

from dataclasses import dataclass

from quart import Blueprint, Response
from quart_schema import (
    document_querystring,
    document_request,
    document_response,
)

from api.http.bodies import MAX_HISTORY_BYTES, ProjectFiles, query_flag, read_body
from api.http.context import current_backend, current_sight
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.records import Wire
from turnkeeper.projects import publishing
from turnkeeper.projects.changes import Applied

blueprint = Blueprint("project", __name__)


@dataclass
class DraftOption:
    draft: bool = False


class Exported(Wire):
    """The text of each file, by its path."""

    files: dict[str, str]
    tests: dict[str, str]
    """Flow tests that were saved on the server, by id."""


@blueprint.post("/project")
@allow("admin")
@document_request(ProjectFiles)
@document_response(Applied)
async def apply_project() -> Response:
    """Publish what changed in these files. If any has a problem, nothing changes."""
    body = await read_body(ProjectFiles, MAX_HISTORY_BYTES)
    applied = await publishing.apply_project(
        current_backend().for_projects,
        body.files,
        draft=body.draft,
        prune=body.prune,
        force=body.force,
    )
    return json_response(applied)


@blueprint.get("/project")
@allow("viewer")
@document_querystring(DraftOption)
@document_response(Exported)
async def export_project() -> Response:
    """The published definitions as files; with `draft=true`, drafts in their place."""
    draft = query_flag("draft", default=False)
    files = await publishing.export_project(current_backend().definitions, draft=draft)
    tests = await current_backend().flow_tests.sources(for_admin=not current_sight())
    return json_response(Exported(files=files, tests=tests))
