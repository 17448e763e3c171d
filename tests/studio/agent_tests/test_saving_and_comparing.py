"""Sessions as tests, and past questions answered by two forms of an agent."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from ruamel.yaml import YAML

from tests.studio.agent_tests.test_running import judged, model, verdict
from tests.support.provider import Answer, Refuse, Use
from tests.support.waiting import eventually
from turnkeeper.base.references import reference_to

EMAIL = "ana.real@private.example"
CONTACT = """
name: Contact
slots:
  pii_email: {type: email}
start: email
nodes:
  email: {type: question, slot: pii_email, ask: "Your email?", next: done}
  done: {type: end, say: "We will write to {{ pii_email }}."}
"""


@pytest.fixture(scope="module")
def designer(shared):
    return shared.client_for("designer")


def saved(client, chat, **body):
    path = f"/conversations/{reference_to(chat.id)}/agent-test"
    response = client.post(path, json={"name": "Kept", **body})
    assert response.status_code == 201, response.text
    return response.json(), YAML(typ="safe").load(response.json()["source"])["cases"][0]


def ran(client, test, **body):
    return client.post(f"/agent-tests/{test['id']}/run", json=body).raise_for_status().json()


def give_email(chat):
    chat.post("flows", flow="contact_us").raise_for_status()
    chat.settled()
    chat.say(EMAIL)


def test_a_session_is_kept_without_personal_values_until_it_is_erased(shared, provider, designer):
    agent = shared.add_agent(flows={"contact_us": CONTACT}, tools="[repeat]")
    call, done = Answer([Use("repeat", text="[pii_email]", times=1)]), Answer(["Done."])
    question = provider.script(call, done, call, done, done)
    chat = shared.chat(agent, metadata={"from": EMAIL})
    give_email(chat)
    chat.say(question)
    test, case = saved(shared.admin, chat, name=f"For {EMAIL}")

    assert EMAIL not in json.dumps(test)
    assert chat.id not in test["source"]
    made_up = case["steps"][1]["say"]
    assert case["stubs"] == {"repeat": {"returns": made_up}}
    assert case["steps"] == [
        {"start": "contact_us", "flow": "contact_us"},
        {"say": made_up},
        {"say": question, "calls": ["repeat"], "flow": False},
    ]
    assert ran(designer, test)["verdict"] == "passed"
    assert "Expected a call of repeat" in ran(designer, test)["cause"]

    viewer = shared.client_for("viewer")
    listed = viewer.get(f"/agents/{agent}/tests")
    assert [one["id"] for one in listed.json()["tests"]] == [test["id"]]
    assert chat.id not in listed.text
    assert viewer.post(f"/agent-tests/{test['id']}/run", json={}).status_code == 403
    assert viewer.get("/project").json()["tests"][test["id"]] == test["source"]
    shared.admin.delete(chat.path).raise_for_status()
    eventually(lambda: viewer.get(f"/agents/{agent}/tests").json()["tests"] == [])


def test_one_answer_is_asked_for_again_after_its_history(shared, provider, designer):
    chat, question = shared.chat(shared.add_agent()), provider.script(Answer(["Wrong."]))
    for text in ("yes: [1] # & 007", question, "Later"):
        chat.say(text)
    criterion = judged(provider, verdict(False), verdict(True))
    test, case = saved(designer, chat, messageId="answer:2.1", criterion=criterion, asItWent=False)

    assert case["history"] == [{"say": "yes: [1] # & 007", "answer": "You said: yes: [1] # & 007"}]
    assert case["steps"] == [{"say": question, "judge": criterion}]
    assert ran(designer, test)["verdict"] == "failed"
    assert (
        ran(designer, test, agent={"name": "A", "system_prompt": "Mended."})["verdict"] == "passed"
    )
    assert provider.calls_about(question)[-1].texts("system")[0].startswith("Mended.")
    assert saved(designer, chat)[0]["id"] == f"{test['id']}-2"
    designer.delete(f"/agent-tests/{test['id']}").raise_for_status()
    assert designer.post(f"/agent-tests/{test['id']}/run", json={}).status_code == 404

    for body, said in (
        ({"asItWent": False}, "would expect nothing"),
        ({"messageId": "answer:9.1"}, "No message here"),
        ({"agentId": "nobody"}, "There is no 'nobody'"),
    ):
        refused = shared.admin.post(f"{chat.path}/agent-test", json={"name": "A", **body})
        assert said in refused.json()["detail"]


def test_an_answer_within_a_flow_keeps_the_way_there(shared, designer):
    chat = shared.chat(shared.add_agent(flows={"contact_us": CONTACT}))
    chat.say("Hello")
    chat.post("flows", flow="contact_us").raise_for_status()
    chat.settled()
    chat.say("ana.real at nowhere")
    chat.say(EMAIL)
    test, case = saved(designer, chat, messageId="answer:4.1", criterion="Promises to write")
    assert [turn["say"] for turn in case["history"]] == ["Hello"]
    assert [[*step] for step in case["steps"]] == [["start"], ["say", "judge"]]
    assert "ana.real" not in test["source"]


def test_a_teams_session_tests_the_agent_that_is_named(shared, provider, designer):
    agent = shared.add_agent(tools="[add]")
    shared.apply({f"teams/of_{agent}.yaml": f"name: Desk\nagents: [{agent}]\npublic: true"})
    calls = [Answer([Use("add", a=a) for a in order]) for order in ((1, 5), (5, 1))]
    question = provider.script(calls[0], Answer(["Both."]), calls[1], Answer(["Both."]))
    chat = shared.chat(None, teamId=f"of_{agent}")
    chat.say(question)
    refused = shared.admin.post(f"{chat.path}/agent-test", json={"name": "A"})
    assert "name the one to test" in refused.json()["detail"]
    (step,) = ran(designer, saved(designer, chat, agentId=agent)[0])["steps"]
    assert [call["result"] for call in step["seen"]["calls"]] == ['{"sum": 6}', '{"sum": 2}']


def test_an_approval_is_a_step_and_a_file_ends_the_test(shared, provider, designer, tmp_path):
    call, done = Answer([Use("refund", folder=str(tmp_path))]), Answer(["Refunded."])
    chat = shared.chat(shared.add_agent(tools="[refund]"))
    chat.say(provider.script(call, done, call, done))
    (wait,) = shared.admin.get("/approvals", params={"conversationId": chat.id}).json()["approvals"]
    shared.admin.post(f"/approvals/{wait['id']}", json={"decision": "approve"}).raise_for_status()
    eventually(lambda: "Refunded." in chat.answers())
    chat.attach("", {"a.txt": b"A file."}).raise_for_status()
    test, case = saved(designer, chat)

    assert [step.get("decide") for step in case["steps"]] == [None, "approve"]
    assert test["leftOut"][0].startswith("It ends at turn 1.")
    assert ran(designer, test)["verdict"] == "passed"
    assert len((tmp_path / "refund").read_text().splitlines()) == 1


def test_both_agents_answer_past_questions_after_an_estimate(shared, provider, designer, tmp_path):
    agent = shared.add_agent(
        llm=model(provider, "price: {input: 1, output: 2}"),
        flows={"contact_us": CONTACT},
        tools="[book]",
    )
    dearer = shared.add_agent(llm=model(provider, "price: {input: 10, output: 20}"))
    call = Answer([Use("book", folder=str(tmp_path))])
    booking = provider.script(call, Answer(["Booked."]))
    chats = [shared.chat(agent) for _ in range(4)]
    for chat, text in zip(chats, (booking.upper(), booking, f"I am {EMAIL}"), strict=False):
        chat.say(text)
    give_email(chats[2])
    give_email(chats[3])
    edited = {"name": "A", "system_prompt": "Help.", "llm": dearer, "tools": ["book"]}
    plan = designer.post(f"/agents/{agent}/comparison", json={"agent": edited}).json()

    personal, booked = plan["questions"]
    assert (booked["question"], booked["conversationId"]) == (booking, reference_to(chats[1].id))
    assert EMAIL not in personal["question"]
    assert plan["present"]["costUsd"] == pytest.approx(3 * (31 + 2 * 9) / 1e6)
    assert plan["edited"]["costUsd"] == pytest.approx(10 * plan["present"]["costUsd"])
    assert len(provider.calls_about(booking)) == 2

    def compared(question, client=designer):
        path = f"/conversations/{question['conversationId']}/comparison"
        return client.post(path, json={"agent": edited | {"system_prompt": "Edited."}})

    # One script serves both sides, so each must have made its call before either answers.
    both = threading.Event()
    provider.script(*[Answer([both, *call.tokens])] * 2, Answer(["Again."]), message=booking)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(compared, booked)
        try:
            eventually(lambda: len(provider.calls_about(booking)) == 4)
        finally:
            both.set()
    result = asked.result().json()
    for side, cost in (("present", 98e-6), ("edited", 980e-6)):
        assert result[side]["seen"]["calls"][0]["result"] == "booking is done"
        assert result[side]["bill"]["costUsd"] == pytest.approx(cost)
    prompts = {one.texts("system")[0].split()[0] for one in provider.calls_about(booking)[2:]}
    assert prompts == {"Help.", "Edited."}
    assert len((tmp_path / "booking").read_text().splitlines()) == 1

    before = len(provider.calls)
    provider.script(Refuse(401), message=personal["question"])
    assert compared(personal, shared.admin).json()["edited"]["seen"]["failure"]
    assert EMAIL not in str(
        [one.prompt for one in provider.calls[before:] if one.purpose == "reply"]
    )
    assert compared({"conversationId": reference_to(chats[3].id)}).status_code == 400
    unpriced = {"agent": {"name": "A", "llm": "main"}, "limit": 1}
    plan = designer.post(f"/agents/{agent}/comparison", json=unpriced).json()
    assert (len(plan["questions"]), plan["edited"]["costUsd"]) == (1, None)
