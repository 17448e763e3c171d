"""A connection's operations: their arguments, their place in a project, and importing them."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.main import main
from turnkeeper.base.problems import ProjectError
from turnkeeper.connections.openapi import import_openapi
from turnkeeper.connections.openapi_documents import OpenApiError
from turnkeeper.connections.requests import RequestError
from turnkeeper.projects.catalog import Key
from turnkeeper.projects.loader import load_project
from turnkeeper.tools.native.registry import NATIVE_SIGNATURES

DOCUMENT = Path(__file__).parents[1] / "support/clinic_api.yaml"
AGENT = "name: A\nsystem_prompt: Help.\ntools: [find]\n"


def with_operation(fields):
    return f"url: https://clinic.example\noperations: [{{{fields}}}]"


def refusal(files, beside=None):
    with pytest.raises(ProjectError) as refused:
        load_project(files, beside, NATIVE_SIGNATURES)
    return str(refused.value)


@pytest.fixture(scope="module")
def clinic():
    return import_openapi(DOCUMENT.read_text(), "clinic").connection


def test_the_command_writes_a_file_that_a_project_reads_back_the_same(tmp_path, clinic):
    arguments = ["import-openapi", str(DOCUMENT), "--output", str(tmp_path / "clinic.yaml")]
    result = CliRunner().invoke(main, arguments)
    assert "Left out: POST /scans has a body that is neither" in result.stderr
    project = load_project({"connections/clinic.yaml": (tmp_path / "clinic.yaml").read_text()})
    assert project[Key("connections", "clinic")].body == clinic
    assert (clinic.url, clinic.headers_env) == (
        "https://eu.clinic.example/api",
        {"X-Api-Key": "CLINIC_API_KEY"},
    )
    times, book, cancel = clinic.operations
    assert times.properties == {"from": {"type": "string", "default": "2027-03-01"}}
    assert book.properties["seats"] == {"type": "integer", "exclusiveMinimum": 0}
    assert (book.required, cancel.name) == (["seats"], "delete_bookings_id")
    assert [one.needs_approval for one in clinic.operations] == [False, True, True]
    assert "File exists" in CliRunner().invoke(main, arguments).stderr


def test_arguments_are_checked_escaped_and_put_in_their_places(clinic):
    times, book, cancel = clinic.operations
    request = book.request({"seats": 2, "notify": True, "note": None}, "k")
    assert (request.query, request.body) == ({"notify": True}, {"seats": 2, "note": None})
    assert times.request({"from": None}, "k").query == {}
    assert cancel.request({"id": "a/b?c"}, "k").path == "/bookings/a%2Fb%3Fc"
    for operation, arguments in [
        *((book, wrong) for wrong in ({}, {"seats": 0}, {"seats": "2"}, {"seats": 1, "id": "x"})),
        *((cancel, {"id": id}) for id in ("", "..", "../x", None)),
    ]:
        with pytest.raises(RequestError):
            operation.request(arguments, "k")


def test_a_name_is_made_of_what_every_provider_takes():
    ids = {"get": "marcações", "put": "予約", "post": "2 step", "delete": "marcacoes"}
    paths = {"/a": {method: {"operationId": id} for method, id in ids.items()}}
    connection, _ = import_openapi(json.dumps({"openapi": "3.1.0", "paths": paths}), "a")
    names = [operation.name for operation in connection.operations]
    assert names == ["marcacoes", "_2_step", "put_a", "marcacoes_2"]


def described(schema, **schemas):
    body = {"content": {"application/json": {"schema": schema}}}
    paths = {"/a": {"post": {"requestBody": body}}}
    return json.dumps({"openapi": "3.1.0", "paths": paths, "s": schemas})


def test_references_that_leave_the_document_or_never_end_leave_their_operation_out():
    doubling = {
        f"n{n}": {"allOf": [{"$ref": f"#/s/n{n + 1}"}, {"$ref": f"#/s/n{n + 1}"}]}
        for n in range(40)
    }
    for text, cause in [
        (described({"$ref": "other.yaml#/a"}), "another document"),
        (described({"$ref": "#/s/a"}), "not there"),
        (described({"$ref": "#/s/a"}, a={"$ref": "#/s/a"}), "circle"),
        (described({"$ref": "#/s/n0"}, **doubling, n40={}), "too many"),
        (described({"type": "file"}), "not a JSON Schema"),
    ]:
        connection, (skipped,) = import_openapi(text, "a")
        assert (connection.operations, cause in skipped) == ((), True), skipped


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("swagger: '2.0'", "Swagger 2"),
        ("a: [", "neither JSON nor YAML on line 1"),
        ("[" * 100_000, "nested too deeply"),
        ("a: " + "[" * 200 + "]" * 200, "nested too deeply"),
        (" " * 5_000_001, "larger than"),
        ("", "is empty"),
        ("openapi: 3.1.0", "no operations"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_no_openapi_document_is_refused_with_its_cause(text, cause):
    with pytest.raises(OpenApiError, match=cause):
        import_openapi(text, "a")


def test_an_operation_is_a_tool_with_a_name_of_its_own_that_cannot_go_while_in_use():
    files = {"connections/a.yaml": with_operation("name: find"), "agents/a.yaml": AGENT}
    beside = {key: parsed.body for key, parsed in load_project(files).items()}
    renamed = {"connections/a.yaml": with_operation("name: seek")}
    assert "breaks agents/a.yaml, which uses the operation 'find'" in refusal(renamed, beside)
    twin = {"connections/b.yaml": with_operation("name: find")}
    assert "an operation of connections/a.yaml" in refusal(twin, beside)
    for fields, cause in [
        ("name: get_weather", "already the name of a tool"),
        ("name: a, path: '/{id}'", "has no parameter 'id'"),
        ("name: a, path: /../b", "'..'"),
        ("name: a, parameters: {properties: {a: {$ref: 'b.json'}}}", "$ref"),
    ]:
        assert cause in refusal({"connections/a.yaml": with_operation(fields)})
