"""What each node does."""

from datetime import UTC, datetime

import pytest

from tests.support.deployment import DEMO_FLOW
from tests.support.flows import Visit
from turnkeeper.flows import machine
from turnkeeper.flows.inputs import Decided, Resumed, Returned, Written

SLOTS = """
name: F
slots:
  n: {type: integer, given: true}
  price: {type: number, given: true}
  note: {type: text, given: true}
  found: {type: json, given: true}
  room: {type: choice, choices_from: "found.map(r, r.name)", given: true}
start: a
nodes:
"""
ENDS = "  ok: {type: end, outcome: ok}\n  bad: {type: end, outcome: bad}\n"


def flow(*nodes, ends=ENDS):
    return SLOTS + "".join(f"  {node}\n" for node in nodes) + ends


@pytest.mark.parametrize(("seats", "node"), [("49", None), ("50", "plan")])
def test_a_condition_chooses_the_branch(seats, node):
    visit = Visit(demo=DEMO_FLOW)
    visit.reply("a@b.co", seats)
    assert visit.node == node


def test_slots_outlive_the_flow_and_a_second_run_asks_again():
    visit = Visit(demo=DEMO_FLOW)
    visit.reply("a@b.co", "3")
    assert (visit.node, visit.slots) == (None, {"email": "a@b.co", "seats": 3})
    assert visit.steps[-1].endings[0].submitted == visit.slots
    assert visit.start("demo") == "What is your work email?"


def test_a_filled_slot_is_not_asked_for_unless_this_flow_would_refuse_it():
    assert Visit(slots={"email": "a@b.co", "seats": 0}, demo=DEMO_FLOW).node == "seats"


def test_a_loop_asks_its_question_again():
    visit = Visit(
        f=flow(
            "a: {type: question, slot: n, ask: 'N?', next: b}",
            "b: {type: condition, when: n > 5, then: ok, else: a, on_error: bad}",
        )
    )
    assert visit.reply("1") == "N?"
    visit.reply("9")
    assert visit.outcomes == ["ok"]


def test_set_and_switch_and_a_message_shows_the_value_of_its_own_moment():
    visit = Visit(
        slots={"n": 2},
        f=flow(
            "a: {type: say, say: 'Was {{ n }}.', next: b}",
            "b: {type: set, slot: n, value: n * 10, next: c}",
            "c: {type: switch, on: n, cases: {20: ok}, default: bad}",
        ),
    )
    assert (visit.said, visit.outcomes) == (["Was 2."], ["ok"])
    assert [(w.slot, w.old, w.new, w.origin) for w in visit.steps[0].writes] == [
        ("n", 2, 20, "node")
    ]


def test_a_failure_takes_its_edge_or_ends_the_flow_with_its_cause():
    assert Visit(
        f=flow("a: {type: condition, when: n > 1, then: ok, else: ok, on_error: bad}")
    ).outcomes == ["bad"]
    failed = Visit(f=flow("a: {type: condition, when: n > 1, then: ok, else: bad}"))
    assert failed.said == ["The flow 'f' stopped at its step 'a': n has no value."]
    assert failed.node is None


@pytest.mark.parametrize(
    ("result", "outcome", "stored"),
    [
        (Returned(value=3), "ok", {"price": 3.0}),
        (Returned(value="three"), "bad", {}),
        (Returned(status="failed"), "bad", {}),
        (Returned(status="unknown"), "unsure", {}),
    ],
)
def test_a_tools_result_is_checked_against_its_slot(result, outcome, stored):
    call = "a: {type: tool, tool: book, into: price, next: ok, on_error: bad, on_unknown: u}"
    visit = Visit({"a": result}, f=flow(call, "u: {type: end, outcome: unsure}"))
    assert (visit.outcomes, visit.slots) == ([outcome], stored)


def test_choices_come_from_a_tools_result_which_visitors_are_not_sent():
    rooms = flow(
        "a: {type: tool, tool: look_up, into: found, next: b, on_error: bad}",
        "b: {type: question, slot: room, ask: 'Which?', next: ok}",
    )
    visit = Visit({"a": Returned(value=[{"name": "Attic"}, {"name": "Garden"}])}, f=rooms)
    assert visit.reply("the cellar") == "Sorry, I need one of these: Attic, Garden. Which?"
    visit.reply("garden please")
    assert visit.state.public_slots == {"room": "Garden"}
    assert "nothing to choose from" in Visit({"a": Returned(value=[])}, f=rooms).said[0]


def test_a_sub_flow_returns_by_outcome_and_its_failure_reaches_the_caller():
    caller = flow(
        "a: {type: flow, flow: sub, outcomes: {bad: bad}, next: ok, on_error: e}",
        "e: {type: end, outcome: caught}",
    )
    callee = flow(
        "a: {type: question, slot: n, ask: 'N?', next: b}",
        "b: {type: condition, when: 10 / n > 1, then: ok, else: bad}",
    )
    for answer, outcome in (("2", "ok"), ("20", "bad"), ("0", "caught")):
        visit = Visit(f=caller, sub=callee)
        assert visit.state.waiting_at.flow.id == "sub"
        visit.reply(answer)
        assert visit.outcomes == [outcome]


def test_a_step_that_the_model_cannot_word_falls_back():
    question = flow(
        "a: {type: question, slot: n, instruction: Ask nicely., next: b}",
        "b: {type: model, instruction: Sum up., next: ok, on_error: bad}",
    )
    assert Visit(f=question).said == ["Words."]
    visit = Visit(dict.fromkeys("ab", Returned(status="failed")), f=question)
    assert visit.said == ["For n, I need a whole number."]
    visit.reply("1")
    assert visit.outcomes == ["bad"]


def test_a_stopped_flow_runs_nothing_more_until_the_visitor_writes():
    steps = flow(
        "a: {type: model, instruction: Talk., next: b}",
        "b: {type: tool, tool: book, next: ok, on_error: bad}",
    )
    visit = Visit({"a": Returned(status="stopped")}, f=steps)
    assert (visit.node, len(visit.calls)) == ("a", 1)
    visit._results = {}
    visit.reply("go on")
    assert visit.outcomes == ["ok"]


def test_an_approval_holds_messages_and_a_late_decision_does_not_apply():
    review = flow(
        "a: {type: approval, request: R, timeout: 1h, approved: ok, rejected: ok, on_timeout: bad}"
    )
    visit = Visit(f=review)
    decision = Decided(wait=visit.state.parked.number, approved=True)
    assert "still in progress" in visit.reply("hello?")
    assert machine.applies(visit.state, decision)
    assert not machine.applies(visit.state, Resumed(wait=decision.wait))
    visit.wait(3600)
    assert visit.outcomes == ["bad"]
    assert not machine.applies(visit.state, decision)


def test_a_wait_until_a_local_time_and_cancelling_it():
    pause = flow("a: {type: wait, until: note, next: ok, on_error: bad}")
    visit = Visit(slots={"note": "2027-07-01T09:00"}, timezone="America/Sao_Paulo", f=pause)
    assert visit.state.deadline == datetime(2027, 7, 1, 12, tzinfo=UTC)
    visit.reply("cancel")
    assert (visit.outcomes, visit.state.deadline) == (["cancelled"], None)
    assert Visit(slots={"note": "soon"}, f=pause).outcomes == ["bad"]


def test_a_write_from_outside_answers_or_corrects_and_is_audited_as_such():
    visit = Visit(demo=DEMO_FLOW)
    visit.give(Written(values={"email": "a@b.co"}))
    assert visit.node == "seats"
    visit.reply("60")
    visit.give(Written(values={"seats": 5}))
    assert visit.outcomes == ["completed"]
    assert [(w.old, w.new, w.origin) for w in visit.steps[-1].writes] == [(60, 5, "endpoint")]


def test_slots_cannot_grow_without_bound():
    doubling = flow("a: {type: set, slot: note, value: note + note, next: ok, on_error: bad}")
    assert Visit(slots={"note": "x" * 1500}, f=doubling).outcomes == ["bad"]
