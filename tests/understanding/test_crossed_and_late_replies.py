"""Messages that cross with a question, come after the end, or ask for something else."""

import pytest

from tests.support.deployment import DEMO_FLOW, Deployment
from tests.support.provider import Refuse
from tests.support.waiting import eventually

UPSELL = """
name: Upsell
slots: {book: {type: boolean}, insure: {type: boolean}, seats: {type: integer}}
start: book
nodes:
  book: {type: question, slot: book, ask: "Shall I book it?", next: insure}
  insure: {type: question, slot: insure, ask: "Add insurance for $99?", next: seats}
  seats: {type: question, slot: seats, ask: "How many seats?", next: done}
  done: {type: end}
"""
TRANSFER = """
name: Send money KIND
trigger:
  description: The visitor wants to send money KIND
  examples: [send money to a friend, I want to transfer 20 dollars to someone]
slots: {recipient: {type: name}, amount: {type: money}, note: {type: text}}
start: recipient
nodes:
  recipient: {type: question, slot: recipient, ask: "To whom?", next: amount}
  amount: {type: question, slot: amount, ask: "How much?", next: note}
  note: {type: question, slot: note, ask: "{{ amount }} to {{ recipient }}. A note?", next: done}
  done: {type: end}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    with Deployment(services, provider) as site:
        transfers = {kind: TRANSFER.replace("KIND", kind) for kind in ("today", "tomorrow")}
        site.agent = site.start().add_agent(flows={"upsell": UPSELL, "demo": DEMO_FLOW})
        site.bank = site.add_agent(flows=transfers)
        yield site


def last(chat):
    return chat.settled()["messages"][-1]


def submitted(site, chat):
    found = site.admin.get("/flows/demo/submissions").json()["submissions"]
    return [one["slots"] for one in found if one["conversationId"] == chat.id]


def test_a_second_yes_to_one_question_does_not_answer_the_next(site):
    chat = site.chat(site.agent, flow="upsell")
    question = last(chat)["id"]
    chat.say("Yes", replyTo=question)
    again = chat.say("Yes", replyTo=question)
    assert again["slots"] == {"book": True}
    assert again["reply"].endswith("Add insurance for $99?")
    assert chat.say("Yes", replyTo=last(chat)["id"])["slots"] == {"book": True, "insure": True}


@pytest.mark.slow
def test_a_yes_that_was_queued_before_the_question_was_written_does_not_answer_it(own):
    agent = own.start().add_agent(flows={"upsell": UPSELL})
    chat = own.chat(agent, flow="upsell")
    own.workers.pop().kill()
    chat.send("Yes")
    chat.send("Yes")
    own.workers.append(own.start_worker())
    assert (chat.settled()["slots"], chat.view()["flow"]["node"]) == ({"book": True}, "insure")


def test_other_answers_can_be_typed_ahead(site):
    chat = site.chat(site.agent, flow="demo")
    question = last(chat)["id"]
    chat.send("ana@example.com", replyTo=question)
    chat.send("60", replyTo=question)
    chat.send("60", replyTo=question)
    assert chat.settled()["slots"] == {"email": "ana@example.com", "seats": 60}


def test_reply_to_must_name_an_answer_in_this_conversation(site):
    chat, other = site.chat(site.agent, flow="upsell"), site.chat(site.agent, flow="upsell")
    other.say("Yes", id="mine")
    for id in ("nothing", last(other)["id"]):
        refused = chat.post("messages", text="Yes", replyTo=id)
        assert (refused.status_code, "replyTo" in refused.text) == (404, True)
    assert other.post("messages", text="Yes", replyTo="mine").status_code == 404
    assert chat.view()["lastTurn"] == 1


def test_a_correction_just_after_the_end_changes_the_one_submission(site, provider):
    chat = site.chat(site.agent, flow="demo")
    chat.say("ana@example.com")
    chat.say("12")
    text = "oh wait, make that 15 seats"
    assert chat.say(text)["reply"].startswith("Changed seats to 15.")
    assert submitted(site, chat) == [{"email": "ana@example.com", "seats": 15}]
    assert not provider.calls_about(text)
    assert chat.say("thanks")["reply"] == "You said: thanks"


def test_a_guess_is_shown_and_is_stored_only_once_confirmed(site):
    chat = site.chat(site.agent, flow="demo")
    chat.say("ana@example.com")
    assert "seats" not in chat.say("probably 12")["slots"]
    asked = last(chat)
    assert (asked["guess"], asked["quickReplies"]) == (
        {"slot": "seats", "value": 12},
        ["Yes", "No"],
    )
    assert chat.say("Yes", replyTo=asked["id"])["slots"]["seats"] == 12


def test_a_visitor_who_asks_for_a_person_reaches_the_inbox_and_comes_back(site):
    chat = site.chat(site.agent, flow="demo")
    chat.say("can I talk to a person?")
    assert chat.view()["waiting"]["kind"] == "person"
    assert chat.id in site.admin.get("/handoffs").text
    for route, body in (("takeover", {}), ("replies", {"text": "Hello"}), ("handback", {})):
        site.admin.post(f"{chat.path}/{route}", json=body).raise_for_status()
    eventually(lambda: last(chat)["content"] == "What is your work email?")
    assert chat.say("ana@example.com", replyTo=last(chat)["id"])["reply"] == "How many seats?"
    assert chat.id not in site.admin.get("/handoffs").text


def test_a_close_call_is_offered_and_the_first_messages_values_are_kept(site, provider):
    text = provider.script(Refuse(500), purpose="route", message="Please send $50 to Maria Lopez")
    chat = site.chat(site.bank)
    assert chat.say(text)["reply"] == "Which of these do you mean?"
    assert sorted(last(chat)["quickReplies"]) == [
        *("Send money today", "Send money tomorrow", "Something else")
    ]
    assert chat.say("Send money tomorrow")["reply"] == "50 USD to Maria Lopez. A note?"
    assert chat.view()["flow"]["id"] == "tomorrow"

    other = site.chat(site.bank)
    other.say(text)
    assert other.say("Something else")["flow"] is None
