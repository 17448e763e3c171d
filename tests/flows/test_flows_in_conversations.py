"""Flows through the whole stack. The machine's rules are tested in `test_machine.py`."""

import pytest

from tests.support.client import Chat, shown
from tests.support.deployment import DEMO_FLOW

PROFILE = """
name: Profile
slots:
  nickname: {type: text, writable: true}
  tier: {type: integer, private: true}
  age: {type: integer}
start: nickname
nodes:
  nickname: {type: question, slot: nickname, ask: "Nickname?", next: tier}
  tier: {type: question, slot: tier, ask: "Tier?", next: hello}
  hello: {type: say, say: "Hello {{ nickname }}.", next: age}
  age: {type: question, slot: age, ask: "Age?", next: done}
  done: {type: end, say: "Ratio {{ 100 // age }}."}
"""


@pytest.fixture(scope="module")
def agent(shared):
    return shared.add_agent(flows={"profile": PROFILE, "demo": DEMO_FLOW})


def test_the_example_flow_runs_with_no_model_call(shared, provider):
    chat = shared.chat(flow="demo")
    assert [m["content"] for m in chat.created["messages"]] == ["What is your work email?"]
    assert chat.created["flow"] == {"id": "demo", "version": 1, "node": "email"}

    address = f"{chat.id}@example.com"
    assert chat.say(f"It's {address}.")["reply"] == "How many seats?"
    assert (
        chat.say("0")["reply"] == "Sorry, I need a whole number, no less than 1.\n\nHow many seats?"
    )
    assert chat.say("60 seats")["messages"][0]["quickReplies"] == ["Team", "Enterprise"]
    events = chat.stream("enterprise, please")

    assert shown(events) == [f"Thanks, we will write to {address}."]
    told = {event.type: event.data for event in events}
    assert told["slots"] == {"slots": {"email": address, "seats": 60, "plan": "Enterprise"}}
    assert told["flow-step"] == {"flow": None}
    assert not [call for call in provider.calls if address in str(call.prompt)]

    # Afterwards the model answers, and knows what was said.
    chat.say(f"Thanks from {chat.id}")
    assert ("user", "60 seats") in provider.calls_about(chat.id)[0].prompt


@pytest.mark.slow
def test_a_conversation_finishes_on_its_version_when_its_node_is_renamed(own):
    own.start().configure(turns_per_run=1)
    before = own.chat(flow="demo")
    before.say("ana@example.com")

    renamed = DEMO_FLOW.replace("next: seats", "next: team").replace(
        "  seats: {type: q", "  team: {type: q"
    )
    renamed = renamed.replace("How many seats?", "How big is your team?").replace("Thanks", "Great")
    assert own.apply({"flows/demo.yaml": renamed})["flows/demo.yaml"] == ("published", 2)
    # Nothing of the old version is left in any process's memory.
    own.workers[0].kill()
    own.start_worker()

    assert before.say("dunno")["flow"] == {"id": "demo", "version": 1, "node": "seats"}
    assert before.say("5")["reply"] == "Thanks, we will write to ana@example.com."
    after = own.chat(flow="demo")
    assert after.say("bo@example.com")["flow"] == {"id": "demo", "version": 2, "node": "team"}

    own.apply({"agents/other.yaml": "name: Other"}, prune=True)
    assert after.say("5")["reply"] == "Great, we will write to bo@example.com."
    assert after.post("messages", text="hi").json()["code"] == "agent_missing"


def test_a_flow_started_inside_another_returns_to_it(shared, agent):
    chat = shared.chat(agent, flow="profile")
    started = chat.post("flows", flow="demo", id="start").json()
    assert started["reply"] == "What is your work email?"
    assert chat.post("flows", flow="demo", id="start").json() == started
    chat.say("ana@example.com")
    assert (
        chat.say("2")["reply"]
        == "Thanks, we will write to ana@example.com.\n\nBack to “Profile”.\n\nNickname?"
    )


def test_an_answer_stays_text(shared, agent):
    chat = shared.chat(agent, flow="profile")
    chat.say("{{ 7*7 }} <b>")
    hello, _ = chat.say("1")["messages"]
    assert (hello["content"], hello["format"]) == ("Hello {{ 7*7 }} <b>.", "text")


def test_starting_slots_skip_questions_and_private_ones_are_hidden(shared, agent):
    slots = {"nickname": "Ana", "tier": 987654}
    as_admin = Chat.begin(shared.admin, agent, flow="profile", slots=slots)
    assert as_admin.created["flow"]["node"] == "age"
    assert as_admin.view()["slots"] == slots

    visitor = Chat(shared.visitor, as_admin.id)
    with visitor.following() as live:
        result = visitor.say("50")
        live.until("complete")
    assert result["slots"] == {"nickname": "Ana", "age": 50}
    assert "tier" not in str([result, live.events, visitor.view()])


@pytest.mark.parametrize(
    ("who", "slots", "status"),
    [
        ("visitor", {"nickname": "Ana"}, 201),
        ("visitor", {"age": 3}, 403),
        ("visitor", {"unknown": 3}, 403),
        ("admin", {"unknown": 3}, 400),
        ("admin", {"age": "old"}, 400),
        ("admin", {"age": 10**30}, 400),
    ],
)
def test_who_may_set_which_starting_slots(shared, agent, who, slots, status):
    response = getattr(shared, who).post("/conversations", json={"agentId": agent, "slots": slots})
    assert response.status_code == status


def test_a_template_that_fails_ends_the_flow_and_not_the_conversation(shared, agent):
    chat = Chat.begin(shared.admin, agent, flow="profile", slots={"nickname": "A", "tier": 1})
    failed = chat.post("messages", text="0").json()
    assert failed["code"] == "flow_failed"
    assert "'done'" in failed["detail"]
    assert chat.view()["flow"] is None
    assert chat.say("hello")["reply"] == "You said: hello"


def test_only_the_agents_own_flows_can_be_started(shared, agent):
    response = shared.visitor.post("/conversations", json={"agentId": "sales", "flow": "profile"})
    assert response.status_code == 404
    assert "Its flows are: demo." in response.json()["detail"]
