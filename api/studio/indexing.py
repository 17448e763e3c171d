"""Putting documents into a site, and taking them out."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, JsonValue
from pydantic_core import to_json
from quart import Blueprint, Response, request
from quart_schema import document_querystring, document_request, document_response

from api.chat.search import reachable_site
from api.http import uploads
from api.http.bodies import (
    MAX_HISTORY_BYTES,
    Body,
    parse_body,
    query_limit,
    query_number,
    read_body,
)
from api.http.context import current_backend
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import WebAddress, Wire
from turnkeeper.documents.files import File
from turnkeeper.search.indexing import submitting
from turnkeeper.search.sites import Job, JobInput

_INPUTS_WITH_PROBLEMS = 200

blueprint = Blueprint("indexing", __name__)


@dataclass
class Paging:
    containing: str = ""
    skip: int = 0
    limit: int = 100


class IndexBody(Body):
    """As JSON, or as a multipart form with `files`, whose names become their ids."""

    documents: list[dict[str, Any]] = Field([])
    """Each with `id`, `title`, `text`, and any other fields."""
    sitemap: WebAddress | None = None
    source: str | None = Field(None, min_length=1, max_length=2000)
    """Documents that came from this source before, and are not in this job, are deleted."""
    more: bool = False
    """Keep the job open for further requests."""
    job: str | None = None
    """An open job to add to."""


class InputProblem(Wire):
    input: str
    cause: str
    fatal: bool
    """Something was left out. Otherwise it is a remark."""


class JobView(Wire):
    """An indexing job. Its documents can be found once it is `done`."""

    id: str
    site: str
    state: Literal["open", "reading", "indexing", "done"]
    inputs: int
    inputs_read: int
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int
    unindexed: int
    """Documents of the site that the index has yet to take in."""
    obstacle: str | None
    """Why indexing is waiting. It goes on by itself once that is mended."""
    problems: list[InputProblem]


class DocumentEntry(Wire):
    id: str
    title: str
    url: str | None
    fields: dict[str, JsonValue]


class DocumentView(DocumentEntry):
    """A document."""

    text: str


class DocumentList(Wire):
    """By id."""

    total: int
    unindexed: int
    documents: list[DocumentEntry]


@blueprint.post("/sites/<id>/documents")
@allow("designer")
@document_request(IndexBody)
@document_response(JobView, 202)
async def index(id: str) -> Response:
    """Index records, files or a sitemap, in the background."""
    backend = current_backend()
    files: list[File] = []
    await reachable_site(id)
    if uploads.is_multipart():
        texts, files = await uploads.read_multipart("source", "more", "job")
        body = parse_body(IndexBody, json.dumps(texts))
    else:
        body = await read_body(IndexBody, MAX_HISTORY_BYTES)
    submitting.check_files(files)
    if not (files or body.model_fields_set):
        raise RefusedError(Code.INVALID_REQUEST, "The body: needs documents, files or a sitemap.")
    job = (
        await _job(body.job)
        if body.job
        else await submitting.open_job(backend.for_search, id, body.source or body.sitemap)
    )
    if (job.site, job.state) != (id, "open"):
        raise RefusedError(Code.NOT_WAITING, "That job has begun, or is for another site.")
    await submitting.add_files(backend.for_search, job, files)
    if body.documents:
        _, earlier = await backend.jobs.progress(job)
        records = JobInput(job=job.id, name=f"documents-{earlier + 1}", kind="records")
        await backend.jobs.add_file(records, to_json(body.documents))
    if body.sitemap:
        await backend.jobs.add_inputs([JobInput(job=job.id, name=body.sitemap, kind="sitemap")])
    if not body.more:
        await submitting.start(backend.for_search, job)
    return json_response(await _view(await _job(job.id)), 202)


@blueprint.get("/index-jobs/<id>")
@allow("viewer")
@document_response(JobView)
async def index_job(id: str) -> Response:
    """How far a job has come. Jobs are kept for a week."""
    return json_response(await _view(await _job(id)))


@blueprint.post("/sites/<id>/rebuild")
@allow("designer")
@document_response(JobView, 202)
async def rebuild(id: str) -> Response:
    """Embed every document again, from MongoDB. The site can be searched meanwhile."""
    backend = current_backend()
    await reachable_site(id)
    await backend.documents.mark_unindexed(id)
    await submitting.start(
        backend.for_search, job := await submitting.open_job(backend.for_search, id, None)
    )
    return json_response(await _view(await _job(job.id)), 202)


@blueprint.get("/sites/<id>/documents")
@allow("viewer")
@document_querystring(Paging)
@document_response(DocumentList)
async def documents(id: str) -> Response:
    """List a site's documents."""
    store, skip = current_backend().documents, query_number("skip", default=0)
    await reachable_site(id)
    found = await store.listed(id, request.args.get("containing", "")[:200], skip, query_limit())
    listed = [DocumentEntry(**dict(document)) for document in found]
    total, unindexed = await store.count(id), await store.count(id, unindexed=True)
    return json_response(DocumentList(total=total, unindexed=unindexed, documents=listed))


# Without its converter spelled out, quart-schema reads the two parameters as one.
@blueprint.get("/sites/<string:id>/documents/<path:document>")
@allow("viewer")
@document_response(DocumentView)
async def document(id: str, document: str) -> Response:
    """Read a document."""
    await reachable_site(id)
    if (found := await current_backend().documents.get(id, document)) is None:
        raise RefusedError(Code.FILE_NOT_FOUND, "The site has no document with that id.")
    return json_response(DocumentView(**dict(found)))


@blueprint.delete("/sites/<string:id>/documents/<path:document>")
@allow("designer")
async def delete_document(id: str, document: str) -> Response:
    """Delete a document. No search finds it from then on."""
    return await _delete(id, document)


@blueprint.delete("/sites/<id>/documents")
@allow("designer")
async def delete_documents(id: str) -> Response:
    """Delete all of a site's documents."""
    return await _delete(id, None)


async def _delete(id: str, document: str | None) -> Response:
    backend = current_backend()
    await reachable_site(id)
    if not await backend.documents.delete(id, document) and document:
        raise RefusedError(Code.FILE_NOT_FOUND, "The site has no document with that id.")
    await backend.for_search.workflows.wake_indexing(id)
    return Response(status=204)


async def _job(id: str) -> Job:
    if (job := await current_backend().jobs.get(id)) is None:
        raise RefusedError(Code.JOB_NOT_FOUND, "There is no indexing job with that id.")
    return job


async def _view(job: Job) -> JobView:
    backend = current_backend()
    read, inputs = await backend.jobs.progress(job)
    problems = await backend.jobs.problems(job, _INPUTS_WITH_PROBLEMS)
    return JobView(
        **job.model_dump(include={"id", "site", "state", "deleted"}),
        **(job.changes if job.state == "done" else await backend.documents.changes(job)),
        inputs=inputs,
        inputs_read=read,
        unindexed=await backend.documents.count(job.site, unindexed=True),
        obstacle=job.obstacle or None,
        problems=[InputProblem(**dict(problem)) for _, problem in problems],
    )
