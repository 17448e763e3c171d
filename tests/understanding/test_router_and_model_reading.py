"""The router, and when the model is asked to read a reply."""

import json

import pytest

from tests.support.client import shown
from tests.support.deployment import DEMO_FLOW, Deployment
from tests.support.provider import Answer, Refuse

TABLE = """
name: Book a table
trigger:
  description: The visitor wants to book a table at the restaurant
  examples: [I'd like to reserve a table, do you have a table for two tonight, dinner reservation]
  mode: always
slots: {party: {type: integer, min: 1}, day: {type: date}, name: {type: text}}
start: party
nodes:
  party: {type: question, slot: party, ask: "For how many?", next: day}
  day: {type: question, slot: day, ask: "Which day?", next: name}
  name: {type: question, slot: name, ask: "In what name?", next: done}
  done: {type: end, say: "{{ party }} on {{ day }}."}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    with Deployment(services, provider) as site:
        site.agent = site.start().add_agent(flows={"table": TABLE, "demo": DEMO_FLOW})
        yield site


def reads(provider, message, intent="answer", **values):
    verdict = json.dumps({"intent": intent, "values": values})
    return provider.script(Answer([f"```json\n{verdict}\n```"]), purpose="read", message=message)


def route(site, text, agent=None, **options):
    return site.admin.post(
        f"/agents/{agent or site.agent}/route", json={"text": text, **options}
    ).json()


def decisions(site, chat):
    found = site.admin.get("/router-decisions", params={"conversationId": chat.id}).json()
    return [(d["turn"], d["flow"], d["method"]) for d in reversed(found["decisions"])]


def test_a_message_starts_a_flow_with_no_model_call_and_the_decision_is_stored(site, provider):
    chat, before = site.chat(site.agent), len(provider.calls)
    assert chat.say("Could I see a demo of it?")["reply"] == "What is your work email?"
    chat.say("ana@example.com")
    chat.say("We need 5 seats.")
    assert len(provider.calls) == before

    assert chat.say("can I get a demo")["reply"] == "You said: can I get a demo"
    for _ in range(2):
        assert chat.say("I want to reserve a table")["reply"] == "For how many?"
        chat.say("cancel")
    chat.post("flows", flow="demo")
    assert decisions(site, chat) == [
        *((1, "demo", "procedural"), (4, None, "procedural")),
        *((5, "table", "procedural"), (7, "table", "procedural"), (9, "demo", "manual")),
    ]


def test_a_correction_sent_straight_after_the_trigger_is_applied(site):
    chat = site.chat(site.agent)
    chat.send("table for 2")
    chat.send("make it 3")
    view = chat.settled()
    assert (view["slots"], view["flow"]["node"]) == ({"party": 3}, "day")


def test_switching_flow_a_side_question_and_returning(site, provider):
    chat = site.chat(site.agent, flow="demo")
    assert chat.say("first, can I book a table for dinner?")["reply"] == "For how many?"
    question = provider.script(Answer(["On the", " roof."]), message="Where can I park my car?")
    assert shown(chat.stream(question)) == ["On the roof.", "For how many?"]
    chat.say("4 tomorrow")
    assert chat.say("Ana")["reply"].endswith("Back to “Book a demo”.\n\nWhat is your work email?")


def test_a_close_call_goes_to_the_model_once(site, provider):
    twins = {
        name: TABLE.replace("dinner", meal)
        for name, meal in (("lunch", "lunch"), ("supper", "supper"))
    }
    agent = site.add_agent(flows=twins)
    text = provider.script(
        Answer(['{"flow": "supper"}']), purpose="route", message="Please reserve a table"
    )
    without = route(site, text, agent, useLlm=False)
    assert (without["method"], len(without["candidates"])) == ("procedural", 2)
    assert [
        (r["flow"], r["method"])
        for r in (route(site, text, agent), route(site, text.upper(), agent))
    ] == [
        ("supper", "llm"),
        ("supper", "cached-llm"),
    ]
    assert len(provider.calls_about(text, "route")) == 1

    broken = provider.script(Refuse(500), purpose="route", message="Kindly reserve a table")
    assert route(site, broken, agent)["method"] == "procedural"
    (conflict,) = site.admin.get("/chat-flow/trigger-conflicts", params={"agentId": agent}).json()[
        "conflicts"
    ]
    assert (conflict["flows"], conflict["severity"]) == (["lunch", "supper"], "HIGH")


def test_small_talk_starts_nothing(site):
    for text in ("hello", "What is the capital of France?", "thanks, bye"):
        assert route(site, text, useLlm=False)["flow"] is None


def test_without_embeddings_triggers_still_match_by_words(site):
    with site.start_api(TURNKEEPER_ROUTER__EMBEDDING_MODEL="no/such-model") as api:
        found = api.admin.post(
            f"/agents/{site.agent}/route", json={"text": "reserve a table", "useLlm": False}
        )
        assert found.json()["flow"] == "table"
        assert "cannot be loaded" in api.output


def test_the_model_reads_what_the_reader_cannot_and_is_held_to_the_reply(site, provider):
    chat = site.chat(site.agent, flow="table")
    invented = reads(provider, "whoever turns up", party=0, day="2031-01-01", name="Zed")
    assert chat.say(invented)["slots"] == {}
    assert chat.say(reads(provider, "It never arrived", party=5))["reply"].startswith("Sorry")
    assert chat.say(reads(provider, "5 or 6", party=6))["slots"] == {}

    assert chat.say(reads(provider, "Romeo and Juliet", party=2))["reply"] == "Did you mean 2?"
    assert chat.say("no")["slots"] == {}
    assert chat.say(reads(provider, "the apostles", party=12))["slots"] == {}
    assert chat.say("Yes")["slots"] == {"party": 12}

    wordy = reads(provider, "tomorrow, booked under Okafor", day="tomorrow", name="Okafor")
    assert chat.say(wordy)["slots"]["name"] == "Okafor"
    assert site.admin.get(f"{chat.path}/audit").json()["writes"][-1]["origin"] == "extract"
    assert "json_schema" in provider.calls_about("the apostles", "read")[0].body["response_format"]
    leaving = reads(provider, "I have lost interest in this", "cancel")
    assert site.chat(site.agent, flow="table").say(leaving)["flow"] is None


def test_a_failing_model_leaves_the_readers_guess(site, provider):
    chat = site.chat(site.agent, flow="table")
    wordy = provider.script(
        Refuse(500), purpose="read", message="4, celebrating grandma's big birthday"
    )
    assert chat.say(wordy)["reply"] == "Did you mean 4?"
    assert len(provider.calls_about(wordy, "read")) == 1


def test_one_call_reads_the_act_and_every_slot_and_may_overrule_a_guess(site, provider):
    chat = site.chat(site.agent, flow="table")
    stalling = reads(provider, "4 kettles are boiling over", "wait")
    assert chat.say(stalling)["reply"] == "Take your time.\n\nFor how many?"
    wordy = reads(provider, "4, celebrating grandma, tomorrow", party=4, day="tomorrow")
    assert chat.say(wordy)["slots"].keys() == {"party", "day"}
    assert [len(provider.calls_about(text, "read")) for text in (stalling, wordy)] == [1, 1]


def test_strictness_decides_whether_the_model_is_asked(site, provider):
    flows = {mode: f"strictness: {mode}\n{TABLE}" for mode in ("heuristic", "judge")}
    agent = site.add_agent(flows=flows)
    unsure = reads(provider, "Bonnie and Clyde", party=2)
    assert site.chat(agent, flow="heuristic").say(unsure)["slots"] == {}
    assert not provider.calls_about(unsure, "read")

    judged = site.chat(agent, flow="judge")
    assert judged.say(reads(provider, "9871", "unclear"))["slots"] == {}
    assert judged.say(reads(provider, "9872", party=9872))["slots"] == {"party": 9872}


def test_dates_are_read_in_the_visitors_time_zone(site):
    trial = {"slot": {"type": "date"}, "question": "When?", "answer": "tomorrow"}
    trial |= {"now": "2026-03-01T02:30:00Z", "timezone": "America/Los_Angeles"}
    assert [
        site.admin.post("/slots/try", json=trial | {"answer": answer}).json()
        for answer in ("tomorrow", "maybe tomorrow", "soon")
    ] == [
        {"value": "2026-03-01", "guess": None},
        {"value": None, "guess": "2026-03-01"},
        {"value": None, "guess": None},
    ]
    assert site.admin.post("/slots/try", json=trial | {"slot": {"type": "x"}}).status_code == 400
    assert site.visitor.post("/slots/try", json=trial).status_code == 401

    zones = ("Pacific/Kiritimati", "Pacific/Pago_Pago")
    east, west = (site.chat(site.agent, flow="table", timezone=zone) for zone in zones)
    assert east.say("2 today")["slots"]["day"] > west.say("2 today")["slots"]["day"]
