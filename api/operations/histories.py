"""A conversation's workflow: finding it, reading its history, and decrypting that."""

import json
import re
from dataclasses import dataclass
from datetime import datetime

from google.protobuf import json_format
from quart import Blueprint, Response, request
from quart_schema import document_querystring, document_response
from temporalio.api.common.v1 import Payloads
from temporalio.client import WorkflowExecution

from api.http.bodies import query_limit
from api.http.context import current_backend, reachable_conversation
from api.http.openapi import downloads
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import ID_PATTERN, Wire
from turnkeeper.base.workflow_ids import conversation_workflow_id
from turnkeeper.conversations import activity_types
from turnkeeper.operations.history_steps import HistoryStep, StepReader

_FILTERS = {**activity_types.SEARCH_ATTRIBUTES, "status": "ExecutionStatus"}
_STATUSES = ("Running", "Completed", "Failed", "Terminated", "ContinuedAsNew")

blueprint = Blueprint("histories", __name__)


@dataclass
class WorkflowFilter:
    agent: str = ""
    flow: str = ""
    node: str = ""
    status: str = ""
    limit: int = 100


class RunLink(Wire):
    run_id: str
    temporal_url: str | None


class WorkflowRun(RunLink):
    conversation_id: str
    status: str
    started_at: datetime
    closed_at: datetime | None
    agent: str | None
    flow: str | None
    node: str | None


class WorkflowRuns(Wire):
    """Running ones first."""

    runs: list[WorkflowRun]


class History(Wire):
    """Every event of every run that Temporal still has, oldest first."""

    runs: list[RunLink]
    steps: list[HistoryStep]


@blueprint.get("/workflows")
@allow("viewer")
@document_querystring(WorkflowFilter)
@document_response(WorkflowRuns)
async def search_workflows() -> Response:
    """Find conversations' runs by agent, and by the flow and node that they last waited at."""
    given = {name: value for name in _FILTERS if (value := request.args.get(name))}
    for name, value in given.items():
        if name == "status" and value not in _STATUSES:
            raise RefusedError(
                Code.INVALID_REQUEST, f"status: must be one of {', '.join(_STATUSES)}."
            )
        if not re.fullmatch(ID_PATTERN, value):
            raise RefusedError(Code.INVALID_REQUEST, f"{name}: is not an id.")
    terms = {_FILTERS[name]: value for name, value in given.items()}
    found = await current_backend().histories.search(
        {"WorkflowType": activity_types.CONVERSATION_WORKFLOW, **terms}, query_limit()
    )
    return json_response(WorkflowRuns(runs=list(map(_run, found))))


@blueprint.get("/conversations/<id>/history")
@allow("viewer")
@document_response(History)
async def history(id: str) -> Response:
    """A conversation's Temporal events, as steps that each name their turn."""
    await reachable_conversation(id)
    backend = current_backend()
    store, reader = backend.histories, StepReader(backend.temporal.client.data_converter)
    histories = await store.of_conversation(id)
    for one in histories:
        await reader.read(one)
    if latest := await store.describe(id):
        await reader.add_pending(latest)
    runs = [
        RunLink(run_id=h.run_id, temporal_url=store.link(h.workflow_id, h.run_id))
        for h in histories
    ]
    return json_response(History(runs=runs, steps=reader.steps))


@blueprint.get("/conversations/<id>/history.json")
@allow("admin")
@downloads
async def download_history(id: str) -> Response:
    """Every run's history for `turnkeeper replay`. Payloads stay encrypted."""
    await reachable_conversation(id)
    store = current_backend().histories
    runs = [(await store.whole(one)).to_json_dict() for one in await store.of_conversation(id)]
    content = json.dumps({"workflowId": conversation_workflow_id(id), "runs": runs})
    disposition = {"Content-Disposition": f'attachment; filename="history-{id}.json"'}
    return Response(content, content_type="application/json", headers=disposition)


@blueprint.post("/codec/decode")
@allow("admin")
async def decode() -> Response:
    """Decrypt payloads, as Temporal's UI and command line ask a codec server to."""
    codec = current_backend().temporal.client.data_converter.payload_codec
    assert codec
    try:
        given = json_format.Parse(await request.get_data(), Payloads())
        decoded = Payloads(payloads=await codec.decode(given.payloads))
    except (json_format.ParseError, ValueError) as error:
        raise RefusedError(Code.INVALID_REQUEST, f"payloads: {str(error)[:200]}") from error
    return Response(json_format.MessageToJson(decoded), content_type="application/json")


def _run(run: WorkflowExecution) -> WorkflowRun:
    attributes = {pair.key.name: pair.value for pair in run.typed_search_attributes}
    return WorkflowRun(
        conversation_id=run.id.removeprefix(conversation_workflow_id("")),
        run_id=run.run_id,
        temporal_url=current_backend().histories.link(run.id, run.run_id),
        status=run.status.name.title().replace("_", "") if run.status else "",
        started_at=run.start_time,
        closed_at=run.close_time,
        **{name: attributes.get(key) for name, key in activity_types.SEARCH_ATTRIBUTES.items()},
    )
