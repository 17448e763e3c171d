"""`check`, `test`, `diagram` and `schema`."""

import json
import shutil

import jsonschema
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from cli.main import main
from tests.support.flows import TOOLS
from tests.support.processes import ROOT, write_files
from turnkeeper.base.problems import ProjectError
from turnkeeper.projects.loader import load_project

EXAMPLES = sorted((ROOT / "examples").iterdir())
HEAD = (
    "name: F\nslots: {n: {type: integer}, c: {type: choice, choices: [x, y]}}\nstart: a\nnodes:\n"
)
ASK = "a: {type: question, slot: n, ask: '?', next: b}"
END = "z: {type: end}"


def flow(*nodes):
    return HEAD + "".join(f"  {node}\n" for node in nodes)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("nodes", "line", "words"),
    [
        (["a: {type: end}", END], 6, "'z' is unreachable"),
        ([ASK, "b: {type: say, say: hi, next: a}", END], 6, "dead end"),
        (["a: {type: tool, tool: book, next: z, on_error: a}", END], 5, "never waits"),
        (["a: {type: say, say: '{{ n }}', next: z}", END], 5, "'n' is unset"),
        ([ASK, "b: {type: condition, when: n == 1 + 'x', then: z, else: z}", END], 6, "type error"),
        ([ASK, "b: {type: set, slot: c, value: n, next: z}", END], 6, "Type error"),
        (["a: {type: set, slot: c, value: x, next: z}", END], 5, "write \"'x'\""),
        (["a: {type: set, slot: c, value: \"'w'\", next: z}", END], 5, "cannot hold"),
        (["a: {type: switch, on: c, cases: {x: z}}", END], 5, "dead end when c is 'y'"),
        (["a: {type: switch, on: c, cases: {w: z}, default: z}", END], 5, "never be 'w'"),
        (["a: {type: flow, flow: f, next: z}", END], 5, "Sub-flow cycle"),
        (["a: {type: flow, flow: g, next: z}", END], 5, "no flows/g.yaml"),
        (["a: {type: tool, tool: boook, next: z}", END], 5, "not available"),
        (["a: {type: tool, tool: book, args: {y: '1'}, next: z}", END], 5, "takes no 'y'"),
        (["a: {type: wait, for: soon, next: z}", END], 5, "not a length of time"),
        (
            ["a: {type: approval, request: r, timeout: 1h, approved: z, rejected: z}", END],
            5,
            "on_timeout",
        ),
        (["a: {type: webhook, next: z}", END], 5, "url or url_env"),
        (["a: {type: say, say: {english: hi}, next: z}", END], 5, "a locale, like en"),
    ],
)
def test_check_finds(nodes, line, words):
    with pytest.raises(ProjectError) as raised:
        load_project({"flows/f.yaml": flow(*nodes)}, tools=TOOLS)
    (problem,) = raised.value.problems
    assert problem.line == line
    assert words in str(problem)


def test_a_slot_that_is_unset_on_some_paths_is_only_a_warning():
    optional = ASK.replace("ask:", "optional: true, ask:")
    (warning,) = load_project(
        {"flows/f.yaml": flow(optional, "b: {type: end, say: '{{ n }}'}")}
    ).warnings
    assert str(warning).startswith("flows/f.yaml:6: warning: 'n' is unset on some paths")
    guarded = flow(optional, "b: {type: end, say: '{% if n %}{{ n }}{% endif %}'}")
    assert not load_project({"flows/f.yaml": guarded}).warnings


def test_a_change_that_breaks_a_flow_on_the_server_is_refused():
    caller = flow("a: {type: flow, flow: g, outcomes: {won: z}, next: z}", END)
    live = load_project(
        {"flows/f.yaml": caller, "flows/g.yaml": flow("a: {type: end, outcome: won}")}
    )
    beside = {key: parsed.body for key, parsed in live.items()}
    with pytest.raises(ProjectError, match=r"flows/g.yaml:1: This breaks flows/f.yaml"):
        load_project({"flows/g.yaml": flow("a: {type: end}")}, beside)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_passes_its_own_tests_with_every_edge_taken(example):
    checked, tested = run("check", example), run("test", example, "--min-coverage", 100)
    assert (checked.exit_code, checked.stderr) == (0, "")
    assert tested.exit_code == 0, tested.output


def test_a_failing_case_is_given_its_line_and_what_was_missed_is_listed(tmp_path):
    shutil.copytree(ROOT / "examples/starter", tmp_path, dirs_exist_ok=True)
    case = (
        "flow: demo\ncases:\n- name: wrong\n  steps:\n  - say: a@b.co\n  - {say: 5, node: plan}\n"
    )
    result = run("test", write_files(tmp_path, {"tests/demo.yaml": case}))
    assert result.exit_code == 1
    assert "tests/demo.yaml:6: Expected the node 'plan'. The flow is over" in result.stdout
    assert (
        "coverage 4/5 nodes, 3/5 edges\n  not visited: plan\n  not taken: size.then, plan.next"
        in result.stdout
    )


def test_a_case_can_expect_a_guess_and_a_failure_shows_it(tmp_path):
    shutil.copytree(ROOT / "examples/starter", tmp_path, dirs_exist_ok=True)
    case = "flow: demo\ncases:\n- name: hedged\n  steps:\n  - say: a@b.co\n  - {say: maybe 5, %s}\n"
    passing, failing = (
        run("test", write_files(tmp_path, {"tests/demo.yaml": case % expected}))
        for expected in ("guess: {seats: 5}", "slots: {seats: 5}")
    )
    assert (passing.exit_code, failing.exit_code) == (0, 1)
    assert 'with the guess {"seats": 5}' in failing.stdout


def test_a_broken_tool_file_is_given_its_line(tmp_path):
    files = {"agents/a.yaml": "name: A", "tools/api.py": "import json\n\njson.nothing\n"}
    assert run("check", write_files(tmp_path, files)).stderr.startswith(
        "tools/api.py:3: Importing it raised"
    )


def test_the_diagram_has_every_edge_and_keeps_wording_as_text(tmp_path):
    text = flow(
        """a: {type: question, slot: n, ask: 'A "<b>"?', next: end, on_exhausted: end}""",
        "end: {type: end}",
    )
    assert run(
        "diagram", "f", write_files(tmp_path, {"flows/f.yaml": text})
    ).stdout.splitlines() == [
        "flowchart TD",
        "  start((start)) --> n0",
        '  n0[/"a<br>A #34;#60;b#62;#34;?"/]',
        '  n1(["end<br>end: completed"])',
        "  n0 --> n1",
        '  n0 -.->|"on_exhausted"| n1',
    ]


@pytest.mark.parametrize("kind", ["flow", "agent", "test"])
@pytest.mark.slow
def test_the_schema_accepts_the_examples_and_refuses_a_mistake(kind):
    schema = json.loads(run("schema", kind).stdout)
    for file in ROOT.glob(f"examples/*/{kind}s/*.yaml"):
        data = json.loads(json.dumps(YAML(typ="safe").load(file), default=str))
        jsonschema.validate(data, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**data, "nmae": "x"}, schema)
