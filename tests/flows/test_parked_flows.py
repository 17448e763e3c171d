"""A flow that waits leaves the chat free."""

from tests.support.flows import Visit
from turnkeeper.flows.inputs import Decided, HandedBack, Returned

REFUND = """
name: Refund
slots:
  amount: {type: integer}
start: amount
nodes:
  amount: {type: question, slot: amount, ask: "How much?", next: approve}
  approve: {type: approval, request: "{{ amount }}?", holding: "{{ amount }} is pending.",
            timeout: 2d, approved: pay, rejected: done, on_timeout: late}
  pay: {type: tool, tool: book, args: {x: amount}, next: done}
  late: {type: end, say: "Too late."}
  done: {type: end, say: "Refunded {{ amount }}."}
"""
GIFT = """
name: Gift
slots:
  amount: {type: integer}
  email: {type: email}
start: amount
nodes:
  amount: {type: question, slot: amount, ask: "Worth how much?", next: email}
  email: {type: question, slot: email, ask: "For whom?", next: done}
  done: {type: end, say: "Sent {{ amount }}."}
"""


def parked(answer="We open at nine."):
    result = Returned(value=answer) if answer else Returned(status="failed")
    visit = Visit({"approve": result}, refund=REFUND, gift=GIFT)
    visit.reply("50")
    return visit, Decided(wait=visit.state.parked.number, approved=True)


def test_the_agent_answers_a_question_and_the_wait_goes_on():
    visit, approval = parked()
    assert visit.reply("when do you open?") == "We open at nine."
    assert visit.reply("ok thanks") == "50 is pending."
    assert visit.after(approval) == "Refunded 50."


def test_with_no_answer_from_a_model_the_holding_line_is_said():
    assert parked(None)[0].reply("when do you open?") == "50 is pending."


def test_another_flow_runs_and_cannot_change_what_is_being_approved():
    visit, approval = parked()
    assert visit.start("gift") == "For whom?"
    visit.reply("actually the amount is 5000")
    assert visit.slots["amount"] == 5000
    assert visit.start("refund") == "50 is pending. For whom?"
    assert visit.after(approval) == "Refunded 50. Back to “Gift”. For whom?"
    assert visit.calls == [("pay", {"x": 50})]
    assert visit.reply("ana@example.com") == "Sent 5000."


def test_a_timeout_comes_on_time_beneath_another_flow():
    visit, _ = parked()
    visit.start("gift")
    assert visit.after(2 * 86_400) == "Too late. Back to “Gift”. For whom?"


def test_a_flow_that_parks_gives_way_to_the_one_that_it_interrupted():
    visit = Visit(gift=GIFT, refund=REFUND)
    visit.start("refund")
    assert visit.reply("50").startswith("Back to “Gift”.")
    assert [wait.kind for wait in visit.state.waits] == ["approval"]


def test_a_person_can_be_asked_for_meanwhile():
    visit, approval = parked()
    assert "asked a person" in visit.reply("I want to talk to a person")
    assert [wait.kind for wait in visit.state.waits] == ["approval", "person"]
    visit.give(HandedBack())
    assert [wait.kind for wait in visit.state.waits] == ["approval"]
    assert visit.after(approval) == "Refunded 50."
