"""Replies that a flow must not take at face value."""

import pytest

from tests.support.deployment import DEMO_FLOW
from tests.support.flows import Visit
from tests.support.reading import read

BOOKING = """
name: Booking
slots:
  time: {type: time}
  name: {type: NAME}
  phone: {type: phone}
  note: {type: text}
  charge: {type: boolean}
start: time
nodes:
  time: {type: question, slot: time, ask: "What time?", max_retries: 0, next: name}
  name: {type: question, slot: name, ask: "What is your name?", next: phone}
  phone: {type: question, slot: phone, ask: "Your phone?", optional: true, next: note}
  note: {type: question, slot: note, ask: "Any wishes?", optional: true, next: charge}
  charge: {type: question, slot: charge, ask: "Shall I charge your card?", confirm: true, next: z}
  z: {type: end}
"""
CHARGED = DEMO_FLOW.replace(
    "  done: {type: end,",
    "  done: {type: tool, tool: book, args: {x: seats}, next: bye}\n  bye: {type: end,",
)


def demo(*replies, flow=DEMO_FLOW):
    visit = Visit(f=flow)
    visit.reply("ana@example.com", *replies)
    return visit


def booking(*replies, name="name", locale=None, extra=""):
    visit = Visit(locale=locale, f=BOOKING.replace("NAME", name) + extra)
    visit.reply(*replies)
    return visit


def submissions(visit):
    return [ending.submitted for step in visit.steps for ending in step.endings]


@pytest.mark.parametrize("text", ["Team is too small for us", "I need to ask my team first"])
def test_naming_a_choice_is_not_choosing_it(text):
    visit = demo("80", text)
    assert (visit.node, "plan" in visit.slots) == ("plan", False)


@pytest.mark.parametrize(
    ("text", "seats"), [("actually my team is 90 people", 90), ("actually 10 fewer seats", 70)]
)
def test_a_correction_is_no_answer_to_the_current_question(text, seats):
    visit = demo("80", text)
    assert visit.slots == {"email": "ana@example.com", "seats": seats}


def test_a_number_is_taken_only_for_what_it_counts():
    visit = demo()
    assert visit.reply("give me 5 minutes") == "Take your time. How many seats?"
    assert visit.reply("a team of 60") == "Team or Enterprise?"
    assert visit.slots == {"email": "ana@example.com", "seats": 60}


@pytest.mark.parametrize(
    "text",
    [
        "let me confirm with my wife",
        "yes if it's refundable",
        "ok, espera um pouco",
        "yes. Is it free?",
    ],
)
def test_consent_is_never_inferred(text):
    visit = booking("7pm", "Ana", "skip", "skip", text)
    assert (visit.node, "charge" in visit.slots) == ("charge", False)
    visit.reply("yes")
    assert visit.slots["charge"] is True


@pytest.mark.parametrize(
    ("slot", "locale", "text", "whole"),
    [
        ("date", "en-US", "2 weeks before May 13", "2027-04-29"),
        ("date", "en-US", "three weeks from tomorrow", "2027-02-04"),
        ("date", "pt-BR", "23 novembro 82", "1982-11-23"),
        ("integer", "en-US", "3 friends and me", 4),
        ("integer", "en-IN", "7 lakh", 700_000),
        ("integer", "en-US", "a quarter million", 250_000),
        ("number", "en-US", "-€15", -15),
        ("number", "en-US", "2 3/4", 2.75),
        ("money", "en-US", "-€15", {"amount": -15, "currency": "EUR"}),
        ("email", "en-US", "billing,eu@example.net", None),
        ("url", "en-US", *["https://files.example.net/ui@4.1/readme.md"] * 2),
        ("url", "en-US", "“https://example.net/a”", "https://example.net/a"),
    ],
)
def test_an_expression_is_read_whole(slot, locale, text, whole):
    value, guess = read(slot, text, locale=locale)
    assert (guess if value is None else value) == whole


def test_a_weekday_and_a_day_that_disagree_are_not_stored():
    assert read("date", "viernes 31", locale="es").value is None


@pytest.mark.parametrize("type", ["name", "text"])
def test_what_a_visitor_does_is_not_their_name(type):
    visit = booking("6pm", name=type)
    assert visit.reply("hang on a sec") == "Take your time. What is your name?"
    assert visit.reply("change the time to 7pm") == "Changed time to 19:00. What is your name?"
    assert visit.reply("talk to a person").startswith("I have asked a person")
    assert visit.state.parked.kind == "person"
    assert visit.reply("Hello? My order is late").startswith("Nobody has joined yet")
    assert visit.reply("continue") == "What is your name?"
    visit.reply("Darby Malas is my name.")
    assert visit.slots == {"time": "19:00", "name": "Darby Malas"}


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("A real person would know that", "en"),
        ("A rep called me yesterday", "en"),
        ("An agent already took my details", "en"),
        ("El servicio al cliente fue pésimo", "es"),
        ("Un conseiller m'a déjà appelé", "fr"),
        ("Ein Mitarbeiter hat mich gestern angerufen", "de"),
        ("Um atendente me ligou ontem", "pt"),
    ],
)
def test_talk_about_staff_asks_for_nobody(text, locale):
    assert booking(text, locale=locale).state.parked is None
    assert booking("19:00", "Ana", "+14155550132", text, locale=locale).slots["note"] == text


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("a human agent would be great", "en"),
        ("Can I get a real person on this?", "en"),
        ("Can I have a human instead", "en"),
        ("Quiero un agente para mi factura", "es"),
        ("Un conseiller tout de suite", "fr"),
        ("Einen Mitarbeiter bitte", "de"),
        ("Um atendente urgente", "pt"),
    ],
)
def test_naming_staff_in_a_wish_asks_for_a_person(text, locale):
    assert booking(text, locale=locale).state.parked.kind == "person"


def test_a_flow_goes_on_if_no_person_comes():
    visit = booking("I want a human", extra="handoff_timeout: 10m\n")
    visit.said = []
    visit.wait(600)
    assert visit.said == ["Sorry, nobody was able to join.", "What time?"]


@pytest.mark.parametrize(
    "text",
    ["I'll pass on that", "não tenho", "no tengo", "je préfère ne pas répondre", "nein danke"],
)
def test_an_optional_question_can_be_declined(text):
    visit = booking("7pm", "Ana", text, text)
    assert (visit.node, visit.slots) == ("charge", {"time": "19:00", "name": "Ana"})


def test_a_correction_for_another_slot_does_not_decline_an_optional_question():
    visit = booking("7pm", "Ana", "actually the time is 8pm")
    assert (visit.node, visit.slots["time"]) == ("phone", "20:00")


def test_acts_use_up_no_retry_and_a_designer_can_reword_them():
    visit = booking(
        extra="wording: {wait: No rush., greet: Hi!, why: For the table., repeat: So}\n"
    )
    assert [visit.reply(text) for text in ("one moment", "hello", "why?", "say that again")] == [
        f"{phrase} What time?" for phrase in ("No rush.", "Hi!", "For the table.", "So")
    ]
    assert "could not get that" in visit.reply("purple")


@pytest.mark.parametrize(
    ("answer", "plan"),
    [("Yes", "Team"), ("yep 👍", "Team"), ("No", None), ("no, Enterprise", "Enterprise")],
)
def test_a_guess_is_settled_by_a_yes_a_no_or_a_new_answer(answer, plan):
    visit = demo("80")
    assert visit.reply("Team, I guess, grudgingly") == "Did you mean Team?"
    assert "plan" not in visit.slots
    visit.reply(answer)
    assert visit.slots.get("plan") == plan


def test_a_guess_outlasts_a_hesitation_and_a_conditional_yes():
    visit = demo("80", "Team, I guess, grudgingly")
    assert "Team" in visit.reply("hold on")
    visit.reply("yes if it is cheap")
    assert "plan" not in visit.slots


def test_a_correction_just_after_the_end_changes_the_submission():
    visit = demo("12")
    assert visit.reply("oh wait, make that 15 seats").startswith("Changed seats to 15.")
    assert [submitted["seats"] for submitted in submissions(visit)] == [12, 15]


def test_a_late_correction_may_open_a_question_and_giving_up_keeps_the_first_answers():
    visit = demo("12")
    assert visit.reply("actually 80 seats") == "Changed seats to 80. Team or Enterprise?"
    assert visit.reply("cancel") == "Okay, your earlier answers stand."
    assert (visit.slots["seats"], len(submissions(visit))) == (12, 1)


def test_the_visitor_is_told_when_a_late_correction_cannot_be_made():
    visit = demo("12", flow=CHARGED)
    assert "already been acted on" in visit.reply("oh wait, make that 15 seats")
    assert (visit.slots["seats"], len(visit.calls), len(submissions(visit))) == (12, 1, 1)


@pytest.mark.parametrize("text", ["15 seats", "hang on, 15", "Moment, doch 15"])
def test_a_bare_value_just_after_the_end_is_put_to_the_visitor(text):
    visit = demo("12")
    assert (visit.reply(text), len(submissions(visit))) == ("Shall I put 15 for seats?", 1)
    visit.reply("yes")
    assert submissions(visit)[-1]["seats"] == 15


@pytest.mark.parametrize(
    "text", ["thanks!", "say 4", "A4", "what would 15 seats cost?", "I have 15 cats"]
)
def test_other_talk_after_the_end_changes_nothing(text):
    visit = demo("12")
    assert (visit.reply(text), visit.slots["seats"]) == ("", 12)


TABLE = """
name: Table
slots:
  day: {type: date}
  name: {type: name}
  deposit: {type: money}
  note: {type: text}
  sure: {type: boolean}
start: day
nodes:
  day: {type: question, slot: day, ask: "What day?", next: name}
  name: {type: question, slot: name, ask: "Your name?", next: deposit}
  deposit: {type: question, slot: deposit, ask: "How much?", next: note}
  note: {type: question, slot: note, ask: "Any wishes?", next: sure}
  sure: {type: question, slot: sure, ask: "Book it?", confirm: true, next: done}
  done: {type: end}
"""
GIVEN = {"day": "2027-03-05", "name": "Ana Lee", "deposit": {"amount": 50, "currency": "USD"}}


def table(*replies, locale="en-US"):
    visit = Visit(locale=locale, f=TABLE)
    visit.reply("2027-03-05", "Ana Lee", "50 USD", *replies)
    return visit


@pytest.mark.parametrize(
    ("locale", "note"),
    [
        ("en-US", "please wait outside"),
        ("en-US", "the $20 I owe him"),
        ("en-US", "no, that's it for today"),
        ("en-US", "I need to check my balance"),
        ("fr-FR", "attendez en bas"),
        ("fr-FR", "non, chez Martin"),
        ("es-ES", "espera a Juan"),
    ],
)
def test_free_text_corrects_no_earlier_answer(locale, note):
    assert table(note, locale=locale).slots == GIVEN | {"note": note}


@pytest.mark.parametrize("text", ["one sec, getting a screenshot", "let me explain"])
def test_a_hesitation_is_no_free_text(text):
    assert table(text).slots == GIVEN


@pytest.mark.parametrize(
    "text",
    [
        "no that's all for now",
        "that's all for today",
        "sorry, gotta go now",
        "actually I'll pay today",
        "wait, are you open on Sunday?",
        "sorry, can I call tomorrow?",
    ],
)
def test_a_day_in_passing_talk_after_the_end_is_no_correction(text):
    visit = table("A booth", "yes")
    assert (visit.reply(text), visit.slots["day"], visit.node) == ("", GIVEN["day"], None)


@pytest.mark.parametrize("text", ["actually let's do Sunday", "sorry, can we do Sunday instead?"])
def test_a_plain_change_of_day_is_made(text):
    assert table(text).slots["day"] == table("A booth", "yes", text).slots["day"] == "2027-03-07"


def test_refusing_a_guess_after_the_end_leaves_the_answers():
    visit = table("A booth", "yes", "Sunday")
    assert visit.reply("no") == "Okay, your earlier answers stand."
    assert (visit.slots, visit.node) == (GIVEN | {"note": "A booth", "sure": True}, None)


def test_a_yes_to_a_guess_may_come_with_another_answer():
    visit = Visit(locale="en-US", f=TABLE)
    visit.reply("maybe Friday", "yes, my name is Ana Lee")
    assert visit.slots == {"day": "2027-03-05", "name": "Ana Lee"}


def test_a_question_is_put_again_for_a_visitor_who_says_that_its_answer_was_wrong():
    assert table("A booth").reply("wrong day") == "What day?"
    assert table("A booth", "no").reply("sorry, I meant yes") == "Book it?"


def test_a_stay_does_not_end_before_it_begins():
    stay = TABLE.replace("name: {type: name}", "name: {type: date}")
    visit = Visit(locale="en-US", f=stay.replace("Your name?", "When do you check out?"))
    assert visit.reply("April 10", "the 14th") == "Did you mean Wednesday, April 14, 2027?"


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        *[(text, "en-US") for text in ("oh ok", "ah right", "ok so", "hmm, okay", "well, fine")],
        ("ah, ok", "pt-BR"),
        ("ah vale", "es-ES"),
        ("ah ok", "fr-FR"),
        ("ach so, ok", "de-DE"),
    ],
)
def test_a_nod_is_no_yes(text, locale):
    assert read("boolean", text, locale=locale).value is None


@pytest.mark.parametrize(
    ("slot", "text", "locale"),
    [
        ("time", "by 7pm", "en-US"),
        ("time", "I'm free until 9pm", "en-US"),
        ("date", "till next Friday", "en-US"),
        ("date", "by the 20th of March", "en-US"),
        ("date", "até sexta", "pt-BR"),
        ("date", "hasta el viernes", "es-ES"),
        ("date", "bis Freitag", "de-DE"),
    ],
)
def test_a_deadline_is_not_the_time_asked_for(slot, text, locale):
    assert read(slot, text, locale=locale).value is None


def test_a_deadline_answers_a_question_that_asks_for_one():
    assert read("time", "by 7pm", "By when do you need it?").value == "19:00"
    assert read("date", "until Friday", "When will you return the car?").value == "2027-01-15"
    assert read("date", "I'll drop by Friday", "What day?").value == "2027-01-15"


@pytest.mark.parametrize(
    "text", ["I need to see a doctor on Friday", "We have to visit my aunt on Friday"]
)
def test_a_duty_on_a_day_does_not_choose_that_day(text):
    assert read("date", text, "When shall we deliver?").value is None
