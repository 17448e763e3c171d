"""Choices of records, cards, forms, rules for answers, and a flow for each item."""

import pytest

from tests.support.flows import Visit, problems_of
from turnkeeper.flows.inputs import Returned

SOCKS = {"id": 2, "name": "Socks", "picture": "https://shop.example/socks 1.png"}
HAT = {"id": 1, "name": "Hat", "picture": "javascript:alert(1)"}
SCARF = {"id": 3, "name": "Scarf"}
RETURNS = """
name: Returns
slots:
  bought: {type: json}
  items: {type: choice, multiple: true, choices_from: bought,
          option: {key: item.id, label: "{{ item.name }}", image: item.picture}}
  reasons: {type: json}
start: load
nodes:
  load: {type: tool, tool: look_up, into: bought, next: items}
  items: {type: question, slot: items, ask: "Which?", next: each}
  each: {type: for_each, in: items, as: item, flow: reason, into: reasons, next: send}
  send: {type: tool, tool: book, args: {x: "reasons.map(r, [r.item.name, r.reason])"}, next: done}
  done: {type: end, say: "Returning {{ items | listed }}."}
"""
REASON = """
name: Reason
slots:
  item: {type: json}
  reason: {type: choice, choices: [Faulty, Small, Late]}
start: why
nodes:
  why: {type: question, slot: reason, ask: "Why the {{ item.name }}?", next: done}
  done: {type: end}
"""
BY_HAND = """
name: Returns
slots:
  items: {type: choice, multiple: true, choices: [Hat, Socks, Scarf]}
  i: {type: integer}
  reason: {type: choice, choices: [Faulty, Small, Late]}
  reasons: {type: json}
start: items
nodes:
  items: {type: question, slot: items, ask: "Which?", next: zero}
  zero: {type: set, slot: i, value: "0", next: none}
  none: {type: set, slot: reasons, value: "[]", next: why}
  why: {type: question, slot: reason, ask: "And why?", next: keep}
  keep: {type: set, slot: reasons, value: "reasons + [[items[i], reason]]", next: step}
  step: {type: set, slot: i, value: i + 1, next: more}
  more: {type: condition, when: i < size(items), then: why, else: send}
  send: {type: tool, tool: book, args: {x: reasons}, next: done}
  done: {type: end}
"""


def returning(*bought, flow=RETURNS):
    return Visit({"load": Returned(value=list(bought))}, returns=flow, reason=REASON)


def sent(visit):
    return dict(visit.calls)["send"]["x"]


def test_records_are_cards_and_the_slot_holds_those_chosen():
    visit = returning(HAT, SOCKS, SCARF)
    shown = [(card.reply, card.image) for card in visit.shown[-1].cards]
    assert shown == [
        ("Hat", None),
        ("Socks", "https://shop.example/socks%201.png"),
        ("Scarf", None),
    ]
    assert visit.reply("the hat and the scarf") == "Why the Hat?"
    assert (visit.slots["items"], "items" in visit.state.public_slots) == ([HAT, SCARF], False)
    assert visit.reply("late", "small") == "Returning Hat and Scarf."
    assert sent(visit) == [["Hat", "Late"], ["Scarf", "Small"]]
    assert {"item", "reason"}.isdisjoint(visit.slots)


def test_two_records_with_one_label_can_each_be_chosen():
    visit = returning(SOCKS, SOCKS | {"id": 9})
    assert visit.shown[-1].quick_replies == ("Socks (1)", "Socks (2)")
    visit.reply("Socks (2)")
    assert visit.slots["items"] == [SOCKS | {"id": 9}]


def test_two_equal_texts_can_both_be_chosen():
    plain = RETURNS.replace(
        ',\n          option: {key: item.id, label: "{{ item.name }}", image: item.picture}', ""
    )
    visit = returning("Socks", "Socks", flow=plain)
    visit.reply("Socks (1), Socks (2)")
    assert visit.slots["items"] == ["Socks", "Socks"]


def test_a_number_means_a_position_and_never_a_key():
    visit = returning(SOCKS, HAT)
    visit.reply("the first one")
    assert visit.slots["items"] == [SOCKS]


@pytest.mark.parametrize("nothing", [[], None])
def test_an_empty_list_takes_its_edge_or_is_told_plainly(nothing):
    with_edge = (
        RETURNS.replace('"Which?",', '"Which?", on_empty: none,')
        + '  none: {type: end, say: "No orders."}'
    )
    told = []
    for flow in (with_edge, RETURNS):
        visit = Visit({"load": Returned(value=nothing)}, returns=flow, reason=REASON)
        told.append((visit.said, visit.steps[-1].failure))
    assert told == [
        (["No orders."], None),
        (["Sorry, there is nothing to choose from at the moment."], None),
    ]


def test_after_a_change_of_items_each_keeps_its_own_reason():
    visit = returning(HAT, SOCKS, SCARF)
    visit.reply("all of them", "faulty", "small")
    assert visit.reply("actually only Socks").endswith("Returning Socks.")
    assert sent(visit) == [["Socks", "Small"]]


def test_a_change_of_items_is_not_taken_for_a_reason_in_free_text():
    free = REASON.replace("choice, choices: [Faulty, Small, Late]", "text")
    visit = Visit({"load": Returned(value=[HAT, SOCKS, SCARF])}, returns=RETURNS, reason=free)
    visit.reply("all of them", "it has a hole", "too small", "actually only Socks")
    assert sent(visit) == [["Socks", "too small"]]


def test_an_item_that_was_not_asked_about_is_asked_about():
    visit = returning(HAT, SOCKS, SCARF)
    visit.reply("all of them", "faulty", "small")
    assert visit.reply("actually only Scarf").endswith("Why the Scarf?")


def test_a_reason_given_early_or_corrected_stays_with_its_item():
    visit = returning(HAT, SOCKS)
    visit.reply("Hat and Socks", "faulty", "actually late")
    assert sent(visit) == [["Hat", "Faulty"], ["Socks", "Late"]]


def test_a_loop_made_by_hand_gives_no_item_the_reason_of_another():
    visit = Visit(returns=BY_HAND)
    visit.reply("all of them", "faulty", "small")
    assert visit.reply("actually only Socks").endswith("And why?")
    visit.reply("late")
    assert sent(visit) == [["Socks", "Late"]]


def test_check_reads_a_for_each():
    wrong = RETURNS.replace("as: item", "as: thing")
    assert "'reason' has no slot 'thing'" in problems_of(returns=wrong, reason=REASON)


CONTACT = """
name: Contact
slots:
  name: {type: name, label: Name}
  email:
    type: email
    label: Email
    validate: {rule: "!value.endsWith('@spam.example')", say: "Not {{ value }}, please."}
  code:
    type: integer
    label: Code
    validate: {tool: look_up, args: {x: value}, rule: result.ok, say: "{{ result.why }}"}
  note: {type: text}
start: who
nodes:
  who: {type: question, slot: name, also: [email, code], ask: "Your details?", next: note}
  note: {type: question, slot: note, ask: "Anything else?", next: done}
  done:
    type: end
    format: markdown
    say: "**Thanks.** {{ note }}"
    cards:
      - title: "{{ name }}"
        links:
          - {label: Track, url: "https://shop.example/track?q={{ note }}"}
          - {label: Odd, url: "{{ note }}"}
"""


def contact(flow=CONTACT):
    def verdict(effect):
        code = effect.arguments["x"]
        return (
            Returned(status="failed")
            if code == 500
            else Returned(value={"ok": code == 7, "why": "Expired."})
        )

    return Visit({"code.validate": verdict}, contact=flow)


def test_a_form_is_one_question_and_one_answer():
    visit = contact()
    fields = [(field.label, field.input.type) for field in visit.shown[-1].input.fields]
    assert fields == [("Name", "name"), ("Email", "email"), ("Code", "integer")]
    assert visit.reply("Name: Ana Lee\nEmail: ana@example.com\nCode: 7") == "Anything else?"
    assert visit.slots == {"name": "Ana Lee", "email": "ana@example.com", "code": 7}
    assert [place.node for step in visit.steps for place in step.visits] == ["who", "note"]


def test_a_form_takes_typed_answers_and_asks_for_what_is_missing():
    visit = contact()
    assert visit.reply("I am Ana Lee, ana@example.com") == "For Code, I need a whole number."
    assert visit.reply("7", "go back", "go back").startswith("For Email")
    assert visit.reply("bea@example.com", "7") == "Anything else?"


def test_an_optional_form_may_be_sent_with_gaps():
    visit = contact(CONTACT.replace("also:", "optional: true, also:"))
    assert visit.reply("Name:\nEmail: ana@example.com\nCode:") == "Anything else?"
    assert visit.slots == {"email": "ana@example.com"}


def test_a_value_that_breaks_a_rule_is_refused_in_its_own_words():
    visit = contact()
    assert visit.reply("Name: Ana Lee\nEmail: a@spam.example\nCode: 8").startswith(
        "Not a@spam.example, please. For Email"
    )
    assert visit.reply("ana@example.com").startswith("Expired. For Code")
    assert visit.reply("500").startswith("Sorry, I could not check that just now.")
    assert "code" not in visit.slots
    assert visit.reply("7") == "Anything else?"


def test_a_correction_that_breaks_a_rule_leaves_the_answer_as_it_was():
    visit = contact()
    visit.reply("Ana Lee", "ana@example.com")
    assert visit.reply("actually a@spam.example").startswith("Not a@spam.example, please. For Code")
    assert visit.slots["email"] == "ana@example.com"


def test_values_stay_text_in_markdown_and_in_addresses():
    visit = contact(CONTACT.replace("{type: text}", "{type: text, verbatim: true}"))
    visit.reply("Ana Lee", "ana@example.com", "7", "javascript:[a](https://x.y) *b*")
    said = visit.shown[-1]
    assert (said.markdown, said.text) == (
        True,
        r"**Thanks.** javascript:\[a\]\(https\://x.y\) \*b\*",
    )
    [link] = said.cards[0].links
    assert (
        link.url
        == "https://shop.example/track?q=javascript%3A%5Ba%5D%28https%3A%2F%2Fx.y%29%20%2Ab%2A"
    )


def test_a_reason_that_names_another_item_is_not_offered_for_this_one():
    visit = returning(HAT, SOCKS)
    visit.reply("Hat and Socks", "late", "the hat was faulty")
    assert (visit.state.runs[-1].guessed, "reason" in visit.slots) == (None, False)
    visit.reply("the socks were faulty", "yes")
    assert sent(visit) == [["Hat", "Late"], ["Socks", "Faulty"]]


TIMES = """
name: Times
slots:
  free: {type: json}
  when: {type: choice, choices_from: free,
         option: {key: item.id, label: "{{ item.start | datetime }}"}}
start: load
nodes:
  load: {type: tool, tool: look_up, into: free, next: when}
  when: {type: question, slot: when, ask: "Which time?", next: done}
  done: {type: end}
"""


def free_times(locale):
    free = [
        {
            "id": f"{day} {hour}",
            "end": f"2027-03-0{day}T{hour}:30:00Z",
            "start": f"2027-03-0{day}T{hour}:00:00Z",
        }
        for day in (2, 4, 5)
        for hour in (10, 15)
    ]
    return Visit({"load": Returned(value=free)}, locale, times=TIMES)


@pytest.mark.parametrize(
    ("locale", "reply", "chosen"),
    [
        ("en-GB", "thursday at 3pm", "4 15"),
        ("en-US", "tomorrow at 10 please", "2 10"),
        ("en-US", "the 5th at 3", "5 15"),
        ("pt-PT", "quinta às 15h", "4 15"),
        ("en-GB", "the second one", "2 15"),
        ("en-GB", "Thursday at 11", None),
        ("en-GB", "3pm", None),
        ("en-GB", "3pm on Thursday", "4 15"),
        ("en-GB", "I cannot do Thursday at 3pm", None),
        ("en-GB", "not thursday at 3pm", None),
    ],
)
def test_a_time_is_chosen_in_the_visitors_own_words(locale, reply, chosen):
    visit = free_times(locale)
    visit.reply(reply)
    assert visit.slots.get("when", {}).get("id") == chosen
    assert not any(run.guess for run in visit.state.runs)


def test_a_time_is_corrected_in_the_visitors_own_words():
    visit = free_times("en-GB")
    visit.reply("the first one", "actually friday at 10")
    assert visit.slots["when"]["id"] == "5 10"
