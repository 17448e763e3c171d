"""Expressions and wording: decimal sums, times, locales and opening hours."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.flows import Visit, problems_of
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.opening_hours import OpeningHours
from turnkeeper.flows.computing.scope import Scope, Visitor
from turnkeeper.projects.loader import load_project

DESK = OpeningHours(
    timezone="Europe/Lisbon",
    open={"mon-fri": "09:00-12:00, 14:00-18:00", "fri": "22:00-02:00"},
    holidays="PT",
    dates={"2027-03-03": []},
)
VALUES = {
    "city": "東京",
    "size": 3,
    "cart": {"items": [{"price": 0.1}, {"price": "0.20"}], "keys": 2},
    # The clocks go forward that morning.
    "start": "2027-03-28T10:00:00Z",
}
SCOPE = Scope(
    VALUES, visitor=Visitor(locale="en-US"), timezone="Europe/Lisbon", hours={"desk": DESK}
)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("0.7 * 3.0", 2.1),
        ("0.1 + 0.2 == 0.3", True),
        ("1000.10 - 1000", 0.1),
        ("[-7 / 2, -7 % 2, 7 / 2.0, 2 * -3, 1 - 1 - 1, 1 + 2 * 3]", [-3, -1, 3.5, -6, -1, 7]),
        ("size(city) >= 4", False),
        ("city.size() + size", 5),
        ("""{'a-b': 'x*' + "y\\"+",}['a-b']""", 'x*y"+'),
        ("1 in [1 + 0] ? 1e-3 * 2 : .5 // a - b", 0.002),
        ("sum(cart.items.map(i, i.price))", 0.3),
        ("round(2.675, 2)", 2.68),
        ("+".join("1" * 400), 400),
        ("now + duration('1h')", "2027-03-01T13:00:00+00:00"),
        ("at(add_days(start, -1), '09:00')", "2027-03-27T09:00:00+00:00"),
        ("add_days(start, -1)", "2027-03-27T11:00:00+00:00"),
        ("at(start, '01:30')", "2027-03-28T02:30:00+01:00"),
        ("add_months('2027-01-31', 1)", "2027-02-28"),
        ("minutes_between('2027-03-28', '2027-03-29')", 23 * 60),
        ("days_between(now, start)", 27),
        ("in_zone(start, 'Asia/Tokyo')", "2027-03-28T19:00:00+09:00"),
        ("visitor.timezone + upper(visitor.locale)", "Europe/LisbonEN-US"),
    ],
)
def test_an_expression(source, value):
    assert expressions.value_of(source, SCOPE) == value


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("unset.contains('a')", "unset has no value"),
        ("unset + 1", "unset has no value"),
        ("size / 0", "divides by zero"),
        ("city * 3", "do not go together"),
        ("date(city)", "needs an ISO date"),
        ("cart.total", "not there"),
    ],
)
def test_a_failure_names_its_cause_and_no_value(source, cause):
    with pytest.raises(ExpressionError, match=cause) as raised:
        expressions.evaluate(source, SCOPE)
    assert "東京" not in str(raised.value)


@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(1, 50)), max_size=20))
def test_a_bill_adds_up_to_the_cent(lines):
    scope = Scope({"lines": [{"price": cents / 100, "count": count} for cents, count in lines]})
    total = expressions.evaluate("sum(lines.map(l, l.price * l.count))", scope)
    assert Decimal(str(total)) * 100 == sum(cents * count for cents, count in lines)


@pytest.mark.parametrize(
    ("source", "english", "portuguese"),
    [
        ("{{ cart.items | length }} {{ cart.keys }}{{ cart.values }}", "2 2", "2 2"),
        ("{{ 0.7 * 3.0 }}", "2.1", "2.1"),
        ("{{ start | datetime }}", "Sun, Mar 28, 11:00 AM", "domingo, 28/03, 11:00"),
        ("{{ start | date }}{{ unset | date }}", "March 28, 2027", "28 de março de 2027"),
        ("{{ cart.items | sum('price') | money('EUR') }}", "€0.30", "0,30\xa0€"),
        ("{{ size | plural('# item', '# items') }}", "3 items", "3 items"),
        ("{{ ['a', 'b', 'c'] | listed }}", "a, b, and c", "a, b e c"),
        ("{{ 5400 | timespan }}", "1 hour 30 minutes", "1 hora 30 minutos"),
        ("{{ 'desk' | next_open | time }}", "2:00 PM", "14:00"),
    ],
)
def test_wording_follows_the_locale(source, english, portuguese):
    assert templates.render(source, SCOPE) == english
    assert templates.render(source, SCOPE.in_locale("pt-PT")) == portuguese


@pytest.mark.parametrize(
    ("moment", "opens"),
    [
        ("2027-03-01T11:59", "2027-03-01T11:59"),
        ("2027-03-01T12:00", "2027-03-01T14:00"),
        ("2027-03-02T18:00", "2027-03-04T09:00"),
        ("2027-03-05T10:00", "2027-03-05T22:00"),
        ("2027-03-06T01:00", "2027-03-06T01:00"),
        # Good Friday, and then summer time.
        ("2027-03-25T19:00", "2027-03-29T08:00"),
    ],
)
def test_opening_hours(moment, opens):
    moment, opens = (datetime.fromisoformat(t).replace(tzinfo=UTC) for t in (moment, opens))
    assert (DESK.next_open(moment), DESK.is_open(moment)) == (opens, moment == opens)


TOPIC = """
name: Topic
slots:
  topic: {type: choice, choices: [Sales, Help], display: {Sales: {en: Buying, pt: Compras}}}
start: topic
nodes:
  topic: {type: question, slot: topic, ask: {en: "About what?", pt: "Sobre o quê?"}, next: which}
  which: {type: condition, when: "topic == 'Sales'", then: done, else: done}
  done: {type: end, say: "{{ topic }} {{ topic.value }} {{ topic == 'Sales' }} {{ now | date }}"}
"""


def test_a_choice_reads_as_it_is_displayed_and_compares_as_it_is_stored():
    assert Visit(topic=TOPIC).reply("Buying") == "Buying Sales True March 1, 2027"


def test_a_slot_named_now_wins_even_while_it_is_empty():
    flow = TOPIC.replace("slots:", "slots:\n  now: {type: date, given: true}")
    assert Visit(topic=flow).reply("Help") == "Help Help False "


@pytest.mark.parametrize(
    ("wrong", "problem"),
    [
        ("visitor.language == 'pt'", "'visitor' has no 'language'"),
        ("is_open('desk')", "no opening hours named 'desk'"),
        ("visitor.metadata.a.shout()", "no function 'shout'"),
    ],
)
def test_check_finds_what_could_never_work(wrong, problem):
    assert problem in problems_of(topic=TOPIC.replace("\"topic == 'Sales'\"", f'"{wrong}"'))


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("português por favor", "pt-US"),
        ("can we speak Portuguese?", "pt-US"),
        ("não sei bem, acho que quero comprar alguma coisa", "pt-US"),
        ("Rua da Boa Vista", "en-US"),
        ("I have a question about pão de queijo", "en-US"),
        ("no sé, creo que quiero comprar algo ahora mismo", "en-US"),
        ("ok", "en-US"),
    ],
)
def test_the_language_changes_only_on_plain_evidence(text, locale):
    visit = Visit(locale="en-US", topic=TOPIC)
    visit.reply(text)
    assert visit.locale == locale


@pytest.mark.parametrize("wrong", ["topic == 'sales'", "topic in ['Help', 'sales']"])
def test_check_warns_of_a_choice_that_can_never_match(wrong):
    flow = TOPIC.replace("\"topic == 'Sales'\"", f'"{wrong}"')
    [warning] = load_project({"flows/topic.yaml": flow}).warnings
    assert str(warning).endswith("topic can never be 'sales'. Did you mean 'Sales'?")


def test_a_language_that_is_one_of_the_choices_is_an_answer():
    visit = Visit(topic=TOPIC.replace("Help]", "Portuguese]"))
    visit.reply("Portuguese please")
    assert (visit.slots, visit.locale) == ({"topic": "Portuguese"}, None)


def test_asking_for_a_language_repeats_the_question_in_it():
    visit = Visit(topic=TOPIC)
    assert visit.reply("em português").endswith("Sobre o quê?")
    assert visit.state.runs[-1].retries == 0
    assert visit.reply("Compras").startswith("Compras Sales")
