"""What a designer does with a flow's text before publishing it: check, draft, test, backtest."""

import asyncio

from pydantic import Field
from quart import Blueprint, Response
from quart_schema import document_request, document_response

from api.http import problems
from api.http.bodies import Body, read_body
from api.http.context import current_backend, current_sight, reachable_conversation
from api.http.responses import json_response
from api.http.roles import allow
from api.studio.flows import known_flow
from turnkeeper.base.problems import Problem, ProjectError
from turnkeeper.base.records import Name, Wire
from turnkeeper.base.tool_names import NATIVE_GROUPS
from turnkeeper.projects import editing, publishing
from turnkeeper.projects.catalog import Key, Version
from turnkeeper.projects.loader import parse_as
from turnkeeper.projects.yaml_source import MAX_FILE_BYTES
from turnkeeper.studio.activity_types import DRAFT_FLOW, DraftRequest
from turnkeeper.studio.backtesting.report import Backtest, backtest
from turnkeeper.studio.flow_test_format import FlowTests
from turnkeeper.studio.flow_test_writing import as_flow_test
from turnkeeper.studio.flow_testing import run_case

_BODY_BYTES = 4 * MAX_FILE_BYTES

blueprint = Blueprint("designing", __name__)


class FlowText(Body):
    source: str
    """The flow as YAML."""


class BacktestRequest(FlowText):
    version: int | None = Field(None, ge=1, le=10**9)
    """Only conversations that ran on this one."""
    limit: int = Field(5000, ge=1, le=100_000)


class Wish(Body):
    description: str = Field(min_length=1, max_length=8000)
    source: str = ""
    """The flow to change. With none, a new one is written."""


class NewTest(Body):
    name: Name


class Checked(Wire):
    """Unless all are warnings, it cannot be saved."""

    problems: list[Problem]


class Suggestion(Wire):
    """A flow that passes every check. Nothing has been saved."""

    source: str


class SavedTest(Wire):
    """A file for a project's `tests/` folder. `turnkeeper export` writes it there."""

    id: str
    source: str


class TestOutcome(SavedTest):
    name: str
    failure: str | None


class TestOutcomes(Wire):
    """The flow's saved tests, run against that text."""

    tests: list[TestOutcome]


class ToolNames(Wire):
    """What the workers have, and the groups that an agent may name."""

    tools: list[str]
    groups: list[str]


@blueprint.post("/flows/<id>/check")
@allow("viewer")
@document_request(FlowText)
@document_response(Checked)
async def check(id: str) -> Response:
    """Find a flow's problems, trigger conflicts included, and save nothing."""
    body = await read_body(FlowText, _BODY_BYTES)
    try:
        _, warnings = await publishing.checked_flow(current_backend().for_projects, id, body.source)
    except ProjectError as error:
        return json_response(Checked(problems=error.problems))
    return json_response(Checked(problems=warnings))


@blueprint.post("/flows/<id>/suggest")
@allow("designer")
@document_request(Wish)
@document_response(Suggestion)
async def suggest(id: str) -> Response:
    """Have the default model write or change a flow."""
    body = await read_body(Wish, _BODY_BYTES)
    request = DraftRequest(flow=id, **dict(body))
    drafted = await current_backend().operator_tasks.run(DRAFT_FLOW, request)
    if drafted.failure:
        return problems.failed_turn(drafted.failure)
    return json_response(Suggestion(source=drafted.source))


@blueprint.post("/flows/<id>/backtest")
@allow("designer")
@document_request(BacktestRequest)
@document_response(Backtest)
async def run_backtest(id: str) -> Response:
    """Run the flow's past conversations through this text, calling no tool, webhook or model."""
    backend, body = current_backend(), await read_body(BacktestRequest, _BODY_BYTES)
    await known_flow(id)
    draft, _ = await publishing.checked_flow(backend.for_projects, id, body.source)
    return json_response(
        await backtest(
            backend.for_conversations,
            backend.rows,
            id,
            draft,
            version=body.version,
            limit=body.limit,
            may_probe=not current_sight(),
        )
    )


@blueprint.post("/conversations/<id>/flow-test")
@allow("designer")
@document_request(NewTest)
@document_response(SavedTest, 201)
async def save_test(id: str) -> Response:
    """Save a conversation as a test of the flow that it began."""
    backend, body = current_backend(), await read_body(NewTest)
    conversation = await reachable_conversation(id)
    flow, source = await as_flow_test(backend.for_conversations, conversation, body.name)
    test = editing.free_id(f"{flow} {body.name}", await backend.flow_tests.sources())
    # A test chat is the designer's own work, which its expiry must not take with it.
    await backend.flow_tests.add(test, flow, source, id * (not conversation.is_made_up))
    return json_response(SavedTest(id=test, source=source), 201)


@blueprint.post("/flows/<id>/tests/run")
@allow("viewer")
@document_request(FlowText)
@document_response(TestOutcomes)
async def run_tests(id: str) -> Response:
    """Run the flow's saved tests against this text."""
    backend, body = current_backend(), await read_body(FlowText, _BODY_BYTES)
    draft, _ = await publishing.checked_flow(backend.for_projects, id, body.source)
    catalog = (await backend.definitions.catalog()).with_version(
        Version(Key("flows", id), 0, draft)
    )
    safe = {
        name
        for name, tool in (await publishing.known_tools(backend.worker_tools)).items()
        if tool.safe_to_repeat
    }
    outcomes = []
    for test, source in (
        await backend.flow_tests.sources(id, for_admin=not current_sight())
    ).items():
        _, tests = parse_as(FlowTests, test, source)
        result = await asyncio.to_thread(run_case, catalog, safe, tests, tests.cases[0])
        failure = (
            None if result.failed_step is None else f"Step {result.failed_step + 1}: {result.cause}"
        )
        outcomes.append(
            TestOutcome(id=test, source=source, name=tests.cases[0].name, failure=failure)
        )
    return json_response(TestOutcomes(tests=outcomes))


@blueprint.delete("/flow-tests/<id>")
@allow("designer")
async def remove_test(id: str) -> Response:
    """Remove a saved test."""
    await current_backend().flow_tests.remove(id)
    return Response(status=204)


@blueprint.get("/tools")
@allow("viewer")
@document_response(ToolNames)
async def tools() -> Response:
    """List the tools that a definition may name."""
    known = await publishing.known_tools(current_backend().worker_tools)
    return json_response(ToolNames(tools=sorted(known), groups=list(NATIVE_GROUPS)))
