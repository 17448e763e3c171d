"""Steps that take themselves back, and flows that start later."""

from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.flows import Visit, catalog_of, problems_of
from turnkeeper.flows import machine
from turnkeeper.flows.inputs import Abandoned, Answered, Moved, Returned, Unscheduled
from turnkeeper.flows.refs import FlowRef

DAY = 86_400
BOOK = """
name: Book
slots:
  day: {type: date}
  seats: {type: integer}
  email: {type: email}
  booking: {type: json}
  paid: {type: json}
start: day
nodes:
  day: {type: question, slot: day, ask: "Which day?", next: book}
  book: {type: tool, tool: book, args: {x: day}, into: booking, next: later,
         undo: {tool: free, args: {x: booking.id}, say: "{{ day }} is free again."}}
  later: {type: schedule, key: booking.id, flow: remind, with: {day: day},
          at: {of: day, days_before: 1, time: "09:00"}, next: seats}
  seats: {type: question, slot: seats, ask: "How many seats?", max_retries: 0, next: big}
  big: {type: condition, when: "seats > 4", then: pay, else: email}
  pay: {type: tool, tool: book, args: {x: booking.id}, into: paid, next: email,
        undo: {tool: free, args: {x: paid.id}, when: [abandoned]}}
  email: {type: question, slot: email, ask: "Your email?", next: done}
  done: {type: end, say: "Booked."}
"""
REMIND = """
name: Remind
slots:
  day: {type: date}
  coming: {type: boolean}
start: ask
nodes:
  ask: {type: question, slot: coming, ask: "Coming on {{ day }}?", next: done}
  done: {type: end, say: "Good."}
"""


def booking(*replies, flow=BOOK, **results):
    ids = count(1)

    def made(effect):
        return Returned(value={"id": next(ids)})

    results = {"book": made, "pay": made} | {k.replace("_", "."): v for k, v in results.items()}
    visit = Visit(results, timezone="Europe/Lisbon", book=flow, remind=REMIND)
    visit.reply(*replies)
    visit.earlier, visit.calls = visit.calls, []
    return visit


def reminders(visit):
    return {one.key: one.at for one in visit.state.schedules}


def test_a_correction_undoes_what_used_the_old_value_newest_first_and_does_it_again():
    visit = booking("2027-04-10", "6")
    said = visit.reply("actually 2027-04-12")
    assert visit.calls == [
        ("pay.undo", {"x": 2}),
        ("book.undo", {"x": 1}),
        ("book", {"x": "2027-04-12"}),
        ("pay", {"x": 3}),
    ]
    assert "I have undone “pay”. 2027-04-10 is free again. Your email?" in said
    assert reminders(visit) == {"3": datetime(2027, 4, 11, 8, tzinfo=UTC)}


def test_a_correction_leaves_alone_what_it_does_not_change():
    visit = booking("2027-04-10", "6")
    visit.reply("actually 7 seats")
    visit.reply("go back", "go back", "2027-04-10", "7")
    assert (visit.calls, visit.node, list(reminders(visit))) == ([], "email", ["1"])


def test_a_step_on_a_branch_that_is_no_longer_taken_is_undone():
    visit = booking("2027-04-10", "6")
    visit.reply("actually 2 seats")
    assert (visit.calls, visit.node) == ([("pay.undo", {"x": 2})], "email")


def test_a_correction_after_the_end_books_again_and_amends_the_submission():
    visit = booking("2027-04-10", "2", "ana@example.com")
    assert visit.reply("actually 2027-04-12").endswith("2027-04-10 is free again. Booked.")
    assert visit.steps[-1].endings[0].submitted["booking"] == {"id": 2}


@pytest.mark.parametrize(("reply", "outcome"), [("cancel", "cancelled"), ("purple", "exhausted")])
def test_cancelling_or_giving_up_undoes_the_flow(reply, outcome):
    visit = booking("2027-04-10")
    assert visit.reply(reply).endswith("2027-04-10 is free again.")
    assert (visit.calls, visit.outcomes) == ([("book.undo", {"x": 1})], [outcome])
    assert reminders(visit) == {}


def test_a_failure_is_told_once_all_is_undone():
    visit = booking("2027-04-10", pay=Returned(status="failed", cause="no funds"))
    assert visit.reply("6").startswith("2027-04-10 is free again. The flow 'book' stopped")
    assert [name for name, _ in visit.calls] == ["pay", "book.undo"]


def test_an_undo_that_fails_is_admitted_and_the_rest_still_run():
    visit = booking("2027-04-10", "6", pay_undo=Returned(status="failed"))
    said = visit.reply("cancel")
    assert "I could not undo “pay”. Our staff have been told. 2027-04-10 is free again." in said


def test_an_undo_that_cannot_be_worked_out_is_not_sent_with_a_gap_in_it():
    visit = booking("2027-04-10", "6", pay=Returned(value={"receipt": 2}))
    visit.reply("cancel")
    [effect, _] = [s.state.effect for s in visit.steps if s.state.undoing]
    assert (effect.arguments, "cannot be worked out" in effect.problem) == ({}, True)


def test_a_step_whose_outcome_is_unknown_still_refuses_a_correction():
    flow = BOOK.replace("into: paid,", "into: paid, on_unknown: email,")
    visit = booking("2027-04-10", "6", flow=flow, pay=Returned(status="unknown"))
    assert "already been acted on" in visit.reply("actually 2027-04-12")
    assert visit.calls == []


def test_leaving_undoes_only_what_asks_for_it():
    visit = booking("2027-04-10", "6")
    visit.leave()
    assert (visit.calls, visit.outcomes) == ([("pay.undo", {"x": 2})], ["abandoned"])


def test_a_parked_flow_is_not_abandoned_by_leaving():
    waiting = "next: hold,\n        undo: {tool: free, args: {x: paid.id}"
    flow = BOOK.replace("next: email,\n        undo: {tool: free, args: {x: paid.id}", waiting)
    visit = booking("2027-04-10", "6", flow=flow + "  hold: {type: wait, for: 1h, next: email}")
    assert not machine.applies(visit.state, Abandoned())


def test_a_completed_flow_is_not_undone_when_a_later_correction_is_dropped():
    visit = booking("2027-04-10", "2", "ana@example.com")
    assert "earlier answers stand" in visit.reply("I want to change the day", "cancel")
    assert (visit.calls, list(reminders(visit))) == ([], ["1"])


def test_a_schedule_starts_its_flow_once_and_blocks_nothing_meanwhile():
    visit = booking("2027-04-10", "2", "ana@example.com")
    assert (visit.state.runs, visit.after(30 * DAY)) == ((), "")
    assert visit.after(30 * DAY) == "Coming on 2027-04-10?"
    assert visit.steps[-1].state.now == datetime(2027, 4, 9, 8, tzinfo=UTC)
    assert (visit.reply("yes"), visit.after(400 * DAY)) == ("Good.", "")


def test_a_scheduled_flow_gives_back_the_slots_of_the_flow_that_it_interrupts():
    visit = booking("2027-03-05", "2", "ana@example.com")
    visit.start("book")
    visit.reply("2027-05-20")
    assert visit.after(5 * DAY) == "Coming on 2027-03-05?"
    assert visit.reply("yes") == "Good. Back to “Book”. How many seats?"
    assert visit.slots["day"] == "2027-05-20"


def test_the_same_key_replaces_a_schedule_and_cancelling_brings_the_old_one_back():
    visit = booking("2027-04-10", "2", "ana@example.com", flow=BOOK.replace("key: booking.id,", ""))
    visit.start("book")
    visit.reply("2027-05-20")
    assert [at.month for at in reminders(visit).values()] == [5]
    visit.reply("cancel")
    assert [at.month for at in reminders(visit).values()] == [4]


@pytest.mark.parametrize(("scope", "kept"), [("conversation", None), ("contact", {"id": 1})])
def test_a_slot_of_the_contact_is_kept_when_its_flow_runs_again(scope, kept):
    flow = BOOK.replace("booking: {type: json}", f"booking: {{type: json, scope: {scope}}}")
    visit = booking("2027-04-10", "2", "ana@example.com", flow=flow)
    visit.start("book")
    assert visit.slots.get("booking") == kept


def test_a_step_is_undone_by_its_own_version_after_a_move_to_another():
    visit = booking("2027-04-10")
    old, new = visit.state.waiting_at.flow, FlowRef(id="book", version=2)
    changed = catalog_of(book=BOOK.replace("is free again", "is gone"), remind=REMIND)
    visit._flows[new] = changed.flows["book"]
    visit.give(Moved(flow=new))
    assert (visit.state.waiting_at.flow, old != new) == (new, True)
    assert "2027-04-10 is free again." in visit.reply("actually 2027-04-12")
    assert (visit.calls[0], list(reminders(visit))) == (("book.undo", {"x": 1}), ["2"])


def test_a_time_gone_by_takes_on_past():
    visit = booking("2027-03-02", flow=BOOK.replace('"09:00"},', '"09:00"}, on_past: email,'))
    assert (visit.node, reminders(visit)) == ("email", {})


def test_a_schedule_is_called_off_by_a_node_or_an_operator():
    forgetful = BOOK.replace(
        "next: done}", "next: drop}\n  drop: {type: unschedule, key: booking.id, next: done}"
    )
    assert reminders(booking("2027-04-10", "2", "ana@example.com", flow=forgetful)) == {}
    visit = booking("2027-04-10")
    visit.give(Unscheduled(schedule=visit.state.schedules[0].number))
    assert (reminders(visit), visit.node) == ({}, "seats")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("tool: free, args: {x: booking.id}", "tool: fre", "The tool 'fre' is not available"),
        ("{x: paid.id}", "{x: payed.id}", "'payed' is not a slot"),
        ("flow: remind", "flow: remnd", "There is no flows/remnd.yaml"),
        ("with: {day: day}", "with: {day: day, dai: day}", "'remind' has no slot 'dai'"),
    ],
)
def test_check_reads_undos_and_schedules(old, new, problem):
    assert problem in problems_of(book=BOOK.replace(old, new), remind=REMIND)


replies = st.one_of(
    st.builds(
        Answered,
        values=st.fixed_dictionaries(
            {},
            optional={
                "day": st.sampled_from(["2027-04-10", "2027-04-12"]),
                "seats": st.sampled_from([2, 6]),
                "email": st.just("ana@example.com"),
            },
        ).filter(bool),
    ),
    st.builds(Answered, command=st.sampled_from(["back", "back", "back", "cancel"])),
)


@settings(max_examples=100)
@given(st.lists(replies, max_size=12))
def test_what_stands_at_the_end_is_exactly_what_was_submitted(inputs):
    visit = booking()
    for reply in inputs:
        if visit.state.runs:
            visit.give(reply)
    if visit.state.runs:
        visit.give(Answered(command="cancel"))
    made = range(1, 1 + sum("." not in name for name, _ in visit.calls))
    undone = [arguments["x"] for name, arguments in visit.calls if "." in name]
    submitted = next(e.submitted for step in visit.steps for e in step.endings) or {}
    kept = [submitted[name]["id"] for name in ("booking", "paid") if name in submitted]
    assert sorted([*undone, *kept]) == list(made)
    assert list(reminders(visit)) == [str(id) for id in kept[:1]]
