"""Visitors who answer out of order, change their minds and wander off."""

import pytest

from tests.support.deployment import DEMO_FLOW
from tests.support.flows import Visit
from turnkeeper.flows.inputs import Returned

TRIP = """
name: Trip
slots:
  destination: {type: text}
  origin: {type: text}
  adults: {type: integer}
  children: {type: integer}
  insured: {type: boolean}
start: destination
nodes:
  destination: {type: question, slot: destination, ask: "Where to?", next: origin}
  origin: {type: question, slot: origin, ask: "From where?", next: adults}
  adults: {type: question, slot: adults, ask: "How many adults?", next: children}
  children: {type: question, slot: children, ask: "How many children?", next: insured}
  insured: {type: question, slot: insured, ask: "Insurance?", next: done}
  done: {type: end}
"""
TABLE = """
name: Table
slots: {party: {type: integer}, then: {type: THEN}}
start: party
nodes:
  party: {type: question, slot: party, ask: "For how many?", next: then}
  then: {type: question, slot: then, ask: "And?", next: done}
  done: {type: end}
"""
PLANS = """
name: Plans
slots:
  name: {type: text}
  plan: {type: choice, choices: [Solo, Team]}
  seats: {type: integer}
  email: {type: email}
  phone: {type: phone}
  sure: {type: boolean}
  rating: {type: integer}
start: name
nodes:
  name: {type: question, slot: name, ask: "Name?", next: plan}
  plan: {type: question, slot: plan, ask: "Plan?", next: team}
  team: {type: condition, when: "plan == 'Team'", then: seats, else: email}
  seats: {type: question, slot: seats, ask: "Seats?", next: email}
  email: {type: question, slot: email, ask: "Email?", max_retries: 1, next: hello}
  hello: {type: say, say: "Looking you up.", next: crm}
  crm: {type: tool, tool: book, args: {x: email}, next: phone}
  phone: {type: question, slot: phone, ask: "Phone?", optional: true, next: sure}
  sure: {type: question, slot: sure, ask: "{{ plan }}, then?", next: rating}
  rating: {type: question, slot: rating, ask: "Rate us?", next: done}
  done: {type: end}
"""


def at_confirmation():
    visit = Visit(f=PLANS)
    visit.reply("Ana", "Team plan, 8 seats", "ana@example.com", "skip")
    assert visit.node == "sure"
    return visit


def test_an_email_in_a_sentence_leaves_the_name_alone():
    visit = Visit(f=PLANS)
    visit.reply("My name is Bo", "Solo", "It's Ana.Lee+demo@example.com.")
    assert visit.slots == {"name": "Bo", "plan": "Solo", "email": "Ana.Lee+demo@example.com"}


def test_three_slots_in_one_message():
    visit = Visit(f=TRIP)
    assert visit.reply("to Porto, 2 adults and 3 children") == "From where?"
    assert visit.slots == {"destination": "Porto", "adults": 2, "children": 3}
    assert [w.origin for w in visit.steps[-1].writes] == ["node", "extract", "extract"]
    assert visit.reply("Lisbon") == "Insurance?"


def test_no_and_zero_are_answers():
    visit = Visit(f=TRIP)
    assert visit.reply("Porto", "Lisbon", "2", "0") == "Insurance?"
    visit.reply("no thanks")
    assert (visit.slots["children"], visit.slots["insured"], visit.node) == (0, False, None)


def test_free_text_is_not_picked_apart():
    text = "Somewhere warm, since 2 adults in our group hate the cold, maybe Porto"
    visit = Visit(f=TRIP)
    visit.reply(text)
    assert visit.slots == {"destination": text}


def test_a_text_answer_is_corrected_by_name_and_never_by_guess():
    visit = Visit(f=TRIP)
    assert visit.reply("2 adults") == "Noted. Where to?"
    assert visit.reply("Porto", "actually Faro").startswith("Sorry")
    assert (
        visit.reply("actually, the destination is Faro")
        == "Changed destination to Faro. From where?"
    )
    assert visit.slots == {"adults": 2, "destination": "Faro"}


def test_a_number_for_another_slot_does_not_answer_this_one():
    visit = Visit(f=TRIP)
    assert visit.reply("Porto", "Lisbon", "3 children") == "Noted. How many adults?"
    assert visit.reply("two") == "Insurance?"


@pytest.mark.parametrize("next_type", ["time", "date", "text", "email", "integer", "boolean"])
def test_make_it_three_corrects_the_party_whatever_is_asked_next(next_type):
    visit = Visit(f=TABLE.replace("THEN", next_type))
    assert visit.reply("table for 2", "make it 3") == "Changed party to 3. And?"
    assert visit.slots == {"party": 3}


def test_a_correction_drops_the_other_branch_and_repeats_nothing():
    visit = at_confirmation()
    assert visit.reply("actually Solo") == "Changed plan to Solo. Solo, then?"
    assert visit.slots == {"name": "Ana", "plan": "Solo", "email": "ana@example.com"}
    assert len(visit.calls) == 1
    assert {(w.slot, w.old, w.new) for w in visit.steps[-1].writes} == {
        ("plan", "Team", "Solo"),
        ("seats", 8, None),
    }


def test_a_confirmation_that_was_given_is_asked_again_only_if_it_has_changed():
    visit = at_confirmation()
    assert visit.reply("yes", "actually 9 seats") == "Changed seats to 9. Rate us?"
    assert visit.reply("sorry, I meant Solo") == "Changed plan to Solo. Solo, then?"
    assert "sure" not in visit.slots


def test_a_correction_that_opens_a_new_question_keeps_what_no_branch_can_drop():
    visit = Visit(f=PLANS)
    visit.reply("Ana", "Solo", "ana@example.com", "skip")
    assert visit.reply("no, Team") == "Changed plan to Team. Seats?"
    assert visit.slots["email"] == "ana@example.com"
    assert visit.reply("4") == "Team, then?"
    assert len(visit.calls) == 1


def test_what_an_unrepeatable_tool_has_used_cannot_be_corrected():
    visit = at_confirmation()
    assert "already been acted on" in visit.reply("actually my email is bo@example.com")
    assert (visit.slots["email"], len(visit.calls)) == ("ana@example.com", 1)


def test_a_repeatable_tool_runs_again_with_the_correction():
    visit = Visit(f=PLANS.replace("tool: book", "tool: look_up"))
    visit.reply("Ana", "Solo", "ana@example.com", "actually my email is bo@example.com")
    assert [arguments["x"] for _, arguments in visit.calls] == ["ana@example.com", "bo@example.com"]


def test_a_correction_reaches_into_the_calling_flow():
    caller = "name: C\nslots: {seats: {type: integer}}\nstart: a\nnodes:\n" + (
        "  a: {type: question, slot: seats, ask: 'Seats?', next: b}\n"
        "  b: {type: flow, flow: table, next: c}\n  c: {type: end, say: '{{ seats }} seats.'}"
    )
    visit = Visit(f=caller, table=TABLE.replace("THEN", "date"))
    assert visit.reply("5", "2", "actually 6 seats") == "Changed seats to 6. And?"
    assert visit.reply("tomorrow") == "6 seats."


def test_go_back_asks_the_previous_question_and_then_the_one_before():
    visit = Visit(f=TRIP)
    assert visit.reply("go back") == "This is the first question. Where to?"
    assert visit.reply("Porto", "Lisbon", "back") == "From where?"
    assert visit.reply("can we go back please") == "Where to?"
    assert visit.reply("Faro", "Braga") == "How many adults?"
    assert visit.slots == {"destination": "Faro", "origin": "Braga"}


def test_only_an_optional_step_can_be_skipped():
    assert Visit(f=PLANS).reply("skip") == "I need this one to go on. Name?"
    assert "phone" not in at_confirmation().slots


def test_cancel_ends_the_flow_but_a_sentence_with_that_word_does_not():
    visit = Visit(f=TRIP)
    assert visit.reply("cancel my old trip to Faro") == "From where?"
    assert visit.reply("never mind") == "Okay, I have stopped."
    assert (visit.outcomes, visit.steps[-1].endings[0].submitted) == (["cancelled"], None)


def test_the_retry_limit_takes_its_edge_or_gives_up():
    visit = Visit(f=PLANS)
    assert "could not get that" in visit.reply("Ana", "Solo", "eh", "eh")
    assert visit.outcomes == ["exhausted"]
    with_edge = Visit(f=PLANS.replace("max_retries: 1", "max_retries: 1, on_exhausted: phone"))
    assert with_edge.reply("Ana", "Solo", "eh", "eh") == "Phone?"


def test_a_side_question_is_answered_and_costs_no_retry():
    visit = Visit(f=PLANS)
    visit.reply("Ana")
    assert visit.reply("Is Team cheaper?") == visit.reply("what is Team?") == "Words. Plan?"
    assert visit.reply("Team. How much is a seat?") == "Words. Seats?"
    visit._results = {"seats": Returned(status="failed")}
    assert (
        visit.reply("What does a seat include?") == "Sorry, I cannot answer that right now. Seats?"
    )


def test_a_question_is_taken_as_text_only_by_a_verbatim_slot():
    assert Visit(f=TRIP).reply("Where can I go?") == "Words. Where to?"
    verbatim = Visit(f=TRIP.replace("{type: text}", "{type: text, verbatim: true}"))
    assert verbatim.reply("Where can I go?") == "From where?"


def test_switching_flow_and_returning():
    visit = Visit(trip=TRIP, demo=DEMO_FLOW)
    visit.reply("Porto")
    assert visit.start("demo") == "What is your work email?"
    assert visit.reply("cancel") == "Okay, I have stopped. Back to “Trip”. From where?"


def test_wording_and_commands_can_be_overridden_for_each_locale():
    custom = DEMO_FLOW + (
        "wording:\n  retry: {en: 'Try {{ expects }}.', pt-BR: Opa!}\ncommands: {cancel: [chega]}\n"
    )
    visit = Visit(locale="pt-PT", f=custom)
    assert visit.reply("cancelar") == "Opa! What is your work email?"
    assert visit.reply("Chega!") == "Certo, parei por aqui."
    assert Visit(locale="it", f=custom).reply("x").startswith("Try one email address")
