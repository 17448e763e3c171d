"""Tests of agents take the product's own turns, on a server."""

import json
import socket
import uuid

import pytest

from tests.support.deployment import DEMO_FLOW
from tests.support.processes import run, write_files
from tests.support.provider import Answer, Refuse, Use
from tests.support.waiting import eventually


def played(shared, agent, *steps, head=(), edited=None, **case):
    file = {"agent": agent, **dict(head), "cases": [{"name": "One", "steps": steps, **case}]}
    body = {"source": json.dumps(file), "agent": edited}
    response = shared.admin.post("/agent-test-runs", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def judged(provider, *responses):
    return provider.script(*responses, purpose="judge")


def verdict(met):
    return Answer([json.dumps({"reason": "So it is.", "met": met})])


def model(provider, extra=""):
    return f"vendor: openai_compat\nurl: {provider.url}/v1\nmodel: m\nmax_retries: 0\n{extra}"


@pytest.fixture(scope="module")
def agent(shared):
    return shared.add_agent(flows={"demo": None}, tools="[book, refund, datetime]")


def test_tools_are_stubbed_and_nothing_is_left_or_counted(shared, provider, agent, tmp_path):
    calls = [Use("book", folder=str(tmp_path), name=name) for name in "ab"]
    question = provider.script(Answer([*calls, Use("get_current_time")]), Answer(["Booked."]))
    stubs = {
        "book": [{"when": {"name": "b"}, "returns": "B"}, {"returns": "any"}],
        "get_current_time": {"returns": "noon"},
    }
    step = {"say": question, "reply": "booked", "calls": {"book": {"name": "b"}}, "flow": False}
    history = [{"say": "Earlier", "answer": "Yes?"}]
    edited = {"name": "Other", "system_prompt": "Be edited.", "tools": ["book", "datetime"]}
    result = played(shared, agent, step, stubs=stubs, history=history, edited=edited)

    assert result["verdict"] == "passed", result
    last = provider.calls_about(question)[-1]
    assert last.texts("tool") == ["any", "B", "noon"]
    assert last.texts("system")[0].startswith("Be edited.")
    assert (last.texts("user")[0], last.texts("assistant")[0]) == ("Earlier", "Yes?")
    assert list(tmp_path.iterdir()) == provider.calls_about(question, "title") == []
    assert shared.admin.get(f"/agents/{agent}").json()["systemPrompt"] == "Help."
    eventually(lambda: not shared.database.messages.count_documents({"content": question}))
    assert shared.analytics("sessions", agentId=agent) == []


def test_the_router_starts_a_flow_and_an_approval_is_decided(shared, provider, agent, tmp_path):
    wanted = {"say": "I would like to book a demo", "flow": "demo", "reply": "email"}
    assert played(shared, agent, wanted)["verdict"] == "passed"
    unwanted = played(shared, agent, {"say": wanted["say"], "flow": False})
    assert unwanted["cause"] == "Expected no flow to start, but demo did."

    question = provider.script(Answer([Use("refund", folder=str(tmp_path))]), Answer(["Done."]))
    asked = {"say": question, "calls": "refund", "waiting": "approval"}
    result = played(
        shared, agent, asked, {"decide": "approve", "reply": "Done"}, {"decide": "reject"}
    )
    assert (result["verdict"], result["step"]) == ("failed", 2)
    assert "none waits" in result["cause"]
    assert list(tmp_path.iterdir()) == []


def test_a_citation_counts_only_if_the_answer_rests_on_it(shared, provider):
    site = f"s{uuid.uuid4().hex[:8]}"
    shared.apply({f"sites/{site}.yaml": "name: Help"})
    shared.index(site, documents=[{"id": "returns", "text": "Return an order within thirty days."}])
    agent, search = (
        shared.add_agent(sites=f"[{site}]"),
        Use("search_site", site=site, query="order"),
    )
    for answer, expected in (("A month [1].", "passed"), ("No idea.", "failed")):
        question = provider.script(Answer([search]), Answer([answer]))
        assert played(shared, agent, {"say": question, "cites": "returns"})["verdict"] == expected


JUDGES = {
    "yes": (verdict(True), "passed"),
    "no": (verdict(False), "failed"),
    "a string": (verdict("true"), "not_run"),
    "prose": (Answer(["It passes."]), "not_run"),
    "refusing": (Refuse(401), "not_run"),
}


@pytest.mark.parametrize("judge", JUDGES)
def test_only_a_clear_yes_from_the_judge_is_a_pass(shared, provider, agent, judge):
    response, expected = JUDGES[judge]
    criterion, question = judged(provider, response), provider.script(Answer(["Thirty days."]))
    assert played(shared, agent, {"say": question, "judge": criterion})["verdict"] == expected
    shown = json.loads(provider.calls_about(criterion, "judge")[0].texts("user")[0])
    assert shown["latest"] == {"visitor": question, "answer": "Thirty days."}


def test_a_model_that_fails_passes_nothing_and_no_fallback_stands_in(shared, provider):
    agent = shared.add_agent(llm=model(provider, "fallbacks: [main]"))
    question = provider.script(Refuse(503), Answer(["Fine."]))
    result = played(shared, agent, {"say": question, "never_says": "secret"})
    assert (result["verdict"], len(provider.calls_about(question))) == ("not_run", 1)

    unable = shared.add_agent(llm=model(provider, "tool_calling: false"), tools="[book]")
    assert played(shared, unable, {"say": "Hi", "never_calls": "book"})["verdict"] == "not_run"


def test_what_could_not_be_published_is_not_run(shared, agent):
    source = f"agent: {agent}\ncases: [{{name: a, steps: [{{say: Hi, reply: a}}]}}]"
    for extra, status in (
        ({"agent": {"name": "A", "llm": "none"}}, 422),
        ({"case": 1}, 400),
        ({"source": source.replace(agent, "nobody")}, 404),
        ({"source": "flow: demo"}, 422),
    ):
        response = shared.admin.post("/agent-test-runs", json={"source": source, **extra})
        assert response.status_code == status, response.text


@pytest.mark.slow
def test_the_command_tests_the_folders_agent_with_repeats(shared, provider, tmp_path):
    question = provider.script(*(Answer([word]) for word in ("Yes", "No", "Yes", "Yes", "No")))
    step = f"  - {{say: {question}, reply: 'yes'}}\n"
    files = {
        "agents/unpublished.yaml": "name: New\nsystem_prompt: From the folder.\nflows: [demo]",
        "flows/demo.yaml": DEMO_FLOW,
        "tests/flow.yaml": "flow: demo\ncases: [{name: Begins, steps: [{reply: email}]}]",
        "tests/new.yaml": "agent: unpublished\nrepeats: 4\nmin_pass_rate: 75\n"
        f"cases:\n- name: Agrees\n  steps:\n{step}",
    }
    write_files(tmp_path, files)

    def tested(*options, url=shared.api.url):
        ran = run("test", tmp_path, "--url", url, *options)
        return ran.returncode, ran.stdout + ran.stderr

    code, said = tested()
    assert "pass  unpublished: Agrees (3 of 4 runs passed: 75%, 75% needed)" in said
    assert (code, said.splitlines()[-1]) == (0, "2 passed, 0 failed")
    assert provider.calls_about(question)[0].texts("system")[0].startswith("From the folder.")
    code, said = tested("--only", "agents", "--repeats", "1")
    assert "tests/new.yaml:7: Expected the answer to have 'yes'.\n        It said: 'No'" in said
    assert code == 1

    write_files(tmp_path, {"flows/demo.yaml": DEMO_FLOW.replace("name:", "name: New", 1)})
    code, said = tested()
    assert "The server differs in flows/demo.yaml. Run `turnkeeper apply` first." in said
    assert (code, said.splitlines()[-1]) == (1, "1 passed, 0 failed, 1 not run")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        code, said = tested(url=nowhere)
        assert (code, "need a server and a model" in said) == (1, True)
        assert tested("--only", "flows", url=nowhere)[0] == 0
    assert "tests: 2" in run("check", tmp_path).stdout
