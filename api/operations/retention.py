"""Erasure, and running enrichment or retention now."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from quart import Blueprint, Response
from quart_schema import document_querystring, document_response

from api.http.bodies import query_flag
from api.http.context import (
    current_backend,
    current_holder,
    is_staff,
    reachable_conversation,
    require_role,
)
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.analytics.activity_types import ENRICHMENT_WORKFLOW, Enriched
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations.storage.conversations import not_found
from turnkeeper.operations.activity_types import Cycle
from turnkeeper.retention.activity_types import RETENTION_WORKFLOW, Expired

_SECONDS_TO_WAIT = 120

blueprint = Blueprint("upkeep", __name__)


@dataclass
class ErasureOptions:
    wait: bool = False
    asVisitor: bool = False  # noqa: N815 - a query parameter


class Erasing(Wire):
    """From now on they answer 410."""

    conversations: int
    done: bool
    """Every store has been swept. Otherwise that goes on in the background."""


class EnrichmentResult(Wire):
    """What one cycle did."""

    processed: int
    classified: int
    unclassified: int
    left: int
    elapsed_ms: int
    obstacle: str
    summary: str


class RetentionResult(Wire):
    """What one cycle removed, or would have."""

    sessions: int
    submissions: int
    before: datetime | None
    dry_run: bool
    summary: str


@blueprint.delete("/conversations/<id>")
@allow("designer", visitors=True)
@document_querystring(ErasureOptions)
@document_response(Erasing, 202)
async def erase_conversation(id: str) -> Response:
    """Erase a conversation. A visitor's delete keeps its submissions and a row without text.

    With `wait=true`, an admin's request waits up to two minutes for it to be done. With
    `asVisitor=true`, it keeps what a visitor's would.
    """
    backend = current_backend()
    as_visitor = not is_staff() or query_flag("asVisitor", default=False)
    if current_holder() and not query_flag("asVisitor", default=False):
        require_role("admin", "erase a conversation")
    if as_visitor:
        await reachable_conversation(id)
    elif not (await backend.erasures.tombstone(id) or await backend.conversations.find(id)):
        raise not_found()
    return await _erase([id], as_visitor=as_visitor)


@blueprint.delete("/users/<path:id>")
@allow("admin")
@document_response(Erasing, 202)
async def erase_user(id: str) -> Response:
    """Erase everything of every conversation with that `userId`. For admins."""
    return await _erase(await current_backend().erasures.of_user(id))


@blueprint.post("/enrichment")
@allow("admin")
@document_response(EnrichmentResult)
async def enrich() -> Response:
    """Classify every closed session that has no verdict, and wait for that. For admins."""
    await _require_worker()
    done = await current_backend().schedules.run_cycle(ENRICHMENT_WORKFLOW, Cycle(), Enriched)
    return json_response(
        EnrichmentResult(**dict(done), processed=done.processed, summary=done.describe())
    )


@blueprint.post("/retention")
@allow("admin")
@document_response(RetentionResult)
async def apply_retention() -> Response:
    """Erase what has expired now; with `dryRun=true`, only count it. For admins."""
    await _require_worker()
    cycle = Cycle(dry_run=query_flag("dryRun", default=False))
    done = await current_backend().schedules.run_cycle(RETENTION_WORKFLOW, cycle, Expired)
    return json_response(RetentionResult(**dict(done), summary=done.describe()))


async def _require_worker() -> None:
    if not await current_backend().temporal.has_worker():
        raise RefusedError(Code.NO_WORKER, "This needs a running worker.")


async def _erase(ids: list[str], *, as_visitor: bool = False) -> Response:
    backend, wait = current_backend(), is_staff() and query_flag("wait", default=False)
    for id in ids:
        await backend.eraser.begin(id, "content" if as_visitor else "everything")
    left, give_up_at = list(ids), asyncio.get_running_loop().time() + _SECONDS_TO_WAIT * wait
    while left and asyncio.get_running_loop().time() < give_up_at:
        if (tombstone := await backend.erasures.tombstone(left[-1])) and tombstone.swept:
            left.pop()
        else:
            await asyncio.sleep(0.2)
    return json_response(Erasing(conversations=len(ids), done=not left), 202)
