"""Past conversations, run through a changed flow."""

import json

import pytest

from tests.support.deployment import DEMO_FLOW
from tests.support.processes import run, write_files
from tests.support.provider import Answer
from tests.support.receiver import Receiver

VISITS = [
    ["a@example.com", "5"],
    ["b@example.com", "20"],
    ["c@example.com", "hmm", "30"],
    ["d@example.com", "80", "Team"],
    ["e@example.com", "60"],
    ["f@example.com", "70", "actually 7 seats"],
]
ORDER = """
name: Order
slots: {n: {type: integer}, total: {type: json}}
start: n
nodes:
  n: {type: question, slot: n, ask: "How many?", instruction: Ask how many., next: add}
  add: {type: tool, tool: add, args: {a: n}, into: total, next: size}
  size: {type: condition, when: "total.sum > 10", then: review, else: tell}
  review:
    {type: approval, request: Big, timeout: 1h, approved: tell, rejected: no, on_timeout: no}
  tell: {type: webhook, url: URL, next: done}
  no: {type: end, outcome: refused}
  done: {type: end}
"""
ASK_NAME = '  who: {type: question, slot: who, ask: "Name?", next: seats}\n'


@pytest.fixture(scope="module")
def chats(shared):
    agent = shared.add_agent(
        flows={"past": DEMO_FLOW.replace("trigger:", "strictness: heuristic\ntrigger:")}
    )
    chats = [shared.chat(agent, flow="past") for _ in VISITS]
    for chat, replies in zip(chats, VISITS, strict=True):
        for reply in replies:
            chat.say(reply)
    return chats


def backtest(shared, source, *changes, flow="past"):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    response = shared.admin.post(f"/flows/{flow}/backtest", json={"source": source})
    assert response.status_code == 200, response.text
    return response.json()


def counts(report):
    return report["same"], report["diverged"], report["undetermined"]


@pytest.mark.parametrize(
    ("changes", "expected", "reason"),
    [
        ((), (6, 0, 0), None),
        (("How many seats?", "Seats?"), (6, 0, 0), None),
        (
            ("seats >= 50", "seats >= 10"),
            (4, 2, 0),
            "would go to plan, where the record went to done",
        ),
        (("min: 1", "min: 10"), (4, 2, 0), "The draft would ask again"),
        (
            ("  done: {type: end,", "  done: {type: end, outcome: won,"),
            (1, 5, 0),
            "would end as won",
        ),
        (
            (
                "next: seats}\n",
                f"next: who}}\n{ASK_NAME}",
                "slots:\n",
                "slots:\n  who: {type: text}\n",
            ),
            (0, 0, 6),
            "who is new, and the record has no answer",
        ),
    ],
)
def test_each_kind_of_change_is_told_apart(shared, chats, changes, expected, reason):
    report = backtest(shared, DEMO_FLOW, *changes)
    assert counts(report) == expected
    assert reason in report["differences"][0]["reason"] if reason else not report["differences"]


def test_it_says_who_parts_where_and_who_would_have_finished(shared, chats):
    report = backtest(shared, DEMO_FLOW, "seats >= 50", "seats >= 75")
    (found,) = report["differences"]
    assert (found["node"], found["instead"]) == ("seats", "done")
    assert {(e["conversationId"], e["turn"]) for e in found["examples"]} == {
        (chats[4].id, 3),
        (chats[5].id, 3),
    }
    assert {"recorded": None, "draft": "completed", "count": 1} in report["outcomes"]


def test_recorded_results_stand_in_for_tools_webhooks_and_models(shared, provider):
    with Receiver() as receiver:
        source = ORDER.replace("URL", receiver.url)
        agent = shared.add_agent(flows={"order": source})
        provider.script(Answer(['{"values": {"n": 3}}']), purpose="read", message="a trio")
        for reply, decision in (("2", None), ("a trio", None), ("50", "approve"), ("60", "reject")):
            chat = shared.chat(agent, flow="order")
            chat.say(reply)
            for wait in shared.admin.get("/approvals", params={"conversationId": chat.id}).json()[
                "approvals"
            ]:
                shared.admin.post(f"/approvals/{wait['id']}", json={"decision": decision})
            with chat.following():
                chat.post("close")
        asked, sent = len(provider.calls), len(receiver.deliveries)

        assert counts(backtest(shared, source, flow="order")) == (4, 0, 0)
        other_call = backtest(shared, source, "{a: n}", "{a: n, b: '5'}", flow="order")
        assert other_call["undetermined"] >= 3
        assert other_call["differences"][0]["node"] == "add"
        no_review = backtest(shared, source, "> 10", "> 55", flow="order")
        assert no_review["diverged"] == 1
        assert (len(provider.calls), len(receiver.deliveries)) == (asked, sent)


def test_the_command_reports_and_names_a_broken_file(shared, chats, tmp_path):
    def command(source, *options):
        file = write_files(tmp_path, {"past.yaml": source.encode("utf-16")}) / "past.yaml"
        return run("backtest", file, "--url", shared.api.url, *options)

    assert counts(json.loads(command(DEMO_FLOW, "--json", "--strict").stdout)) == (6, 0, 0)
    changed = command(DEMO_FLOW.replace("50", "10"), "--strict")
    assert changed.returncode == 1
    assert "2 diverged at seats. The draft would go to plan" in changed.stdout
    assert f"{tmp_path}/past.yaml:" in command(DEMO_FLOW.replace("next: size", "next: sise")).stderr


def test_it_lists_the_replies_that_the_draft_would_ask_to_confirm(shared):
    flow = DEMO_FLOW.replace("trigger:", "strictness: heuristic\ntrigger:")
    chat = shared.chat(shared.add_agent(flows={"hedged": flow}), flow="hedged")
    for reply in ("a@example.com", "probably 5", "yes"):
        chat.say(reply)
    report = backtest(shared, flow, flow="hedged")
    (guess,) = report["guesses"]
    assert (counts(report), guess["slot"], guess["examples"][0]["turn"]) == ((1, 0, 0), "seats", 3)
