"""A flow's state stays small however long it runs, and text costs no more than its length."""

from tests.support.flows import Visit
from turnkeeper.documents import parsing
from turnkeeper.flows.computing import templates
from turnkeeper.flows.inputs import Returned
from turnkeeper.search.citations import CitationCheck

SEARCH = """
name: Search
slots:
  email: {type: email}
  budget: {type: integer}
  more: {type: boolean}
  found: {type: json}
start: email
nodes:
  email: {type: question, slot: email, ask: "Email?", next: budget}
  budget: {type: question, slot: budget, ask: "Budget?", next: look}
  look: {type: tool, tool: look_up, args: {x: budget}, into: found, next: more}
  more: {type: question, slot: more, ask: "More?", next: again}
  again: {type: condition, when: more, then: look, else: done}
  done: {type: end}
"""


def searching(passes):
    visit = Visit({"look": Returned(value={"text": "x" * 14_000})}, f=SEARCH)
    visit.reply("a@example.com", "500", *["yes"] * passes)
    return visit


def size_of(visit):
    return len(visit.state.model_dump_json())


def test_a_loops_state_stops_growing():
    assert size_of(searching(100)) < size_of(searching(10)) + 100


def test_corrections_do_not_pile_up():
    visit = searching(0)
    visit.reply(*(f"actually my budget is {600 + n}" for n in range(60)))
    assert (visit.slots["budget"], size_of(visit) < 250_000) == (659, True)


def test_an_answer_too_far_back_changes_only_if_nothing_has_depended_on_it():
    visit = searching(10)
    visit.reply("actually my email is b@example.com", "actually my budget is 900")
    assert (visit.slots["email"], visit.slots["budget"]) == ("b@example.com", 500)
    assert ("noted" in visit.said[0].lower(), visit.node) == (False, "more")


def test_a_step_that_writes_megabytes_fails_its_flow():
    sets = "".join(
        f"  s{n}: {{type: set, slot: found, value: \"{{'n': {n}, 'text': found.text}}\",\n"
        f"    next: s{n + 1}}}\n"
        for n in range(300)
    )
    flow = (
        SEARCH.replace("found, next: more", "found, next: s0")
        + sets
        + "  s300: {type: say, say: Hi, next: more}"
    )
    visit = Visit({"look": Returned(value={"text": "x" * 14_000})}, f=flow)
    visit.reply("a@example.com", "500")
    assert "more than 4 MB" in visit.steps[-1].failure.message


def test_text_on_which_a_careless_pattern_would_never_finish():
    assert parsing.read("notes", b"<!---->" * 500 + b"plain", 10_000).text.endswith("plain")
    assert templates.words_in(["{{" * 200_000 + " a"]) == {"a"}
    assert CitationCheck([]).feed("[1] " * 250_000 + "`[2]` end").strip() == "`[2]` end"
