"""Which events a conversation's transitions amount to, and what each holds. No services."""

import json

import pytest

from tests.support.flows import NOW, Visit
from turnkeeper.conversations.lifecycle.subscribers import events_of, wants
from turnkeeper.conversations.privacy.personal_values import Personal
from turnkeeper.conversations.state import Conversation, ConversationState, Transition
from turnkeeper.flows import machine
from turnkeeper.flows.inputs import Abandoned, Answered, Decided, HandedBack, Returned
from turnkeeper.flows.wording import word_step
from turnkeeper.projects.subscriptions import Subscription
from turnkeeper.subscriptions.bodies import Occasion, Withholder


class Recorded(Visit):
    """Keeps the transitions that a conversation would have committed."""

    def __init__(self, **options):
        self.transitions = []
        self.conversation = Conversation(id="c", created_at=NOW, name="Agent", public=True)
        super().__init__(**options)

    def give(self, event):
        while event:
            step = machine.advance(self._flows, self.state, event, self.now)
            step, _ = word_step(self._flows, step, None)
            details = {name: getattr(step, name) for name in ("visits", "writes", "endings")}
            self.commit("flow", step.state, input=event, **details)
            effect = self.state.effect
            event = effect and self._answer(
                effect, self._flows[effect.place.flow].performer(effect)
            )

    def commit(self, kind, flows, **details):
        self.state, revision = flows, len(self.transitions) + 1
        outcome = "COMPLETED" if kind == "close" else None
        state = ConversationState(revision=revision, active_at=NOW, flows=flows, outcome=outcome)
        self.transitions.append(
            Transition(
                conversation="c", revision=revision, kind=kind, at=NOW, state=state, **details
            )
        )

    def close(self):
        if machine.applies(self.state, Abandoned()):
            self.give(Abandoned())
        self.commit("close", self.state)

    def sent(self, *types, named=(), flows=()):
        before, closed, bodies = self.conversation.starting_state, None, []
        personal = Personal.at(before, {})
        for transition in self.transitions:
            personal.add(transition, self._flows)
        for transition in self.transitions:
            occasion = Occasion(before, transition, self._flows, closed, {})
            for event in events_of(self.conversation, before, transition):
                subscription = Subscription(url_env="U", events=types or [event.type], flows=flows)
                if wants(subscription, event, transition) and not occasion.was_told(event):
                    bodies.append(occasion.body(event, "id", Withholder(personal, named)))
            before = transition.state
            closed = before if transition.kind == "close" else closed
        return bodies

    @property
    def types(self):
        return [body["type"].removeprefix("flow.") for body in self.sent()]


def flow(nodes, slots="{}"):
    """It starts at its first node, and has an end named done."""
    lines = [line.strip() for line in nodes.strip().splitlines()]
    lines += ["done: {type: end}"] if " done" in nodes else []
    listed = "".join(f"\n  {line}" for line in lines)
    return f"name: F\nslots: {slots}\nstart: {lines[0].partition(':')[0]}\nnodes:{listed}"


ORDER = flow(
    """
    seats: {type: question, slot: seats, ask: How many seats, next: email}
    email: {type: question, slot: email, ask: Your email, next: done}
    """,
    "{seats: {type: integer}, email: {type: email}}",
)
REVIEW = flow(
    "ask: {type: approval, request: Well, timeout: 1h, on_timeout: done, approved: done,"
    " rejected: done}"
)


def test_a_completed_flow_gives_its_answers():
    visit = Recorded(order=ORDER)
    visit.reply("12", "ana@example.com")
    visit.close()
    assert visit.types == ["started", "completed", "conversation.closed"]
    assert visit.sent("flow.completed") == [
        {
            "id": "id",
            "type": "flow.completed",
            "at": "2027-03-01T12:00:00.000+00:00",
            "conversationId": "c",
            "flow": {"id": "order", "version": 1, "node": "done"},
            "run": 1,
            "outcome": "completed",
            "amends": False,
            "data": {"email": "ana@example.com", "seats": 12},
        }
    ]


@pytest.mark.parametrize(
    ("outcome", "type"),
    [
        ("booked", "completed"),
        ("empty", "completed"),
        ("cancelled", "cancelled"),
        ("failed", "failed"),
        ("abandoned", "abandoned"),
    ],
)
def test_a_flow_may_start_and_end_in_one_transition(outcome, type):
    visit = Recorded(once=flow(f"only: {{type: end, outcome: {outcome}}}"))
    assert (len(visit.transitions), visit.types) == (1, ["started", type])
    assert visit.sent()[1]["outcome"] == outcome


def test_asking_for_a_flow_that_runs_does_not_start_it_again():
    visit = Recorded(order=ORDER)
    visit.start("order")
    visit.reply("12", "cancel")
    assert visit.types == ["started", "cancelled"]
    assert visit.sent()[1]["data"] == {"seats": 12}


def test_a_flow_that_gives_up_has_failed():
    visit = Recorded(order=ORDER.replace("next: email", "max_retries: 1, next: email"))
    for _ in range(2):
        visit.give(Answered())
    question = "pick: {type: question, slot: pick, ask: Which, next: done}"
    slots = "{free: {type: json, given: true}, pick: {type: choice, choices_from: free}}"
    empty = Recorded(slots={"free": []}, pick=flow(question, slots))
    outcomes = [body["outcome"] for one in (visit, empty) for body in one.sent("flow.failed")]
    assert outcomes == ["exhausted", "empty"]


def test_a_run_that_is_dropped_without_an_ending_has_failed():
    visit = Recorded(order=ORDER)
    visit.reply("12")
    visit.commit("reply", visit.state.but(runs=()))
    (failed,) = visit.sent("flow.failed")
    assert (failed["data"], failed["stoppedAt"]["node"]) == ({"seats": 12}, "email")


def test_a_flow_whose_first_words_cannot_be_filled_in_starts_and_fails():
    question = "n: {type: question, slot: n, ask: '{{ 1 // 0 }}', next: done}"
    visit = Recorded(broken=flow(question, "{n: {type: integer}}"))
    assert visit.types == ["started", "failed"]


def test_a_correction_completes_the_same_run_again():
    visit = Recorded(order=ORDER)
    visit.reply("12", "ana@example.com", "actually make that 80 seats")
    assert visit.types == ["started", "completed", "completed"]
    told = [(b["run"], b["amends"], b["data"]["seats"]) for b in visit.sent("flow.completed")]
    assert told == [(1, False, 12), (1, True, 80)]


@pytest.mark.parametrize("then", [["cancel"], []])
def test_a_correction_that_is_never_finished_changes_nothing(then):
    visit = Recorded(order=ORDER)
    visit.reply("12", "ana@example.com", "I want to change my email")
    assert visit.node == "email"
    visit.reply(*then)
    visit.close()
    assert visit.types == ["started", "completed", "conversation.closed"]


def test_abandonment_says_what_was_answered_and_where_the_visitor_stopped():
    visit = Recorded(outer=flow("call: {type: flow, flow: order, next: done}"), order=ORDER)
    visit.reply("12")
    visit.close()
    assert visit.types == ["started", "abandoned", "conversation.closed"]
    (left,) = visit.sent("flow.abandoned")
    assert (left["flow"]["id"], left["flow"]["node"]) == ("outer", "call")
    assert left["stoppedAt"] == {"flow": "order", "node": "email", "slot": "email"}
    assert left["data"] == {"seats": 12}


def test_a_flow_that_is_undone_as_it_is_abandoned_is_abandoned_once():
    hold = "hold: {type: tool, tool: book, undo: {tool: free, when: [abandoned]}, next: seats}"
    visit = Recorded(order=ORDER.replace("start: seats", "start: hold") + f"\n  {hold}")
    visit.reply("12")
    visit.close()
    assert [name for name, _ in visit.calls] == ["hold", "hold.undo"]
    assert [body["data"] for body in visit.sent("flow.abandoned")] == [{"seats": 12}]


def test_a_reopened_conversation_is_abandoned_again_only_if_the_visitor_got_further():
    visit = Recorded(order=ORDER)
    for reply in (Answered(), Answered(), Answered(values={"seats": 12})):
        visit.give(reply)
        visit.close()
    visit.reply("ana@example.com")
    assert [body["stoppedAt"]["slot"] for body in visit.sent("flow.abandoned")] == [
        "seats",
        "email",
    ]
    assert (visit.types.count("conversation.closed"), visit.types[-1]) == (3, "completed")


@pytest.mark.parametrize("closes", [True, False])
def test_a_run_that_a_schedule_replaces_is_abandoned_once(closes):
    later = "later: {type: schedule, key: \"'k'\", flow: order, after: 1h, next: done}"
    visit = Recorded(plan=flow(later), order=ORDER)
    visit.start("order")
    visit.reply("12")
    if closes:
        visit.close()
    visit.after(3600)
    told = visit.sent("flow.started", "flow.abandoned", flows=["order"])
    assert [body["type"] for body in told] == ["flow.started", "flow.abandoned", "flow.started"]
    assert (told[1]["data"], told[1]["flow"]["node"]) == ({"seats": 12}, "email")


def test_parked_runs_are_not_abandoned_and_each_has_its_own_decision():
    visit = Recorded(first=REVIEW, second=REVIEW, order=ORDER)
    visit.start("second")
    visit.start("order")
    visit.close()
    visit.give(Decided(wait=visit.state.waits[0].number, approved=False, by="Bo"))
    visit.after(3600)
    assert [body["flow"]["id"] for body in visit.sent("flow.abandoned")] == ["order"]
    told = visit.sent("approval.requested", "approval.decided")
    assert [(b["flow"]["id"], b["data"]["status"], b["data"].get("by")) for b in told] == [
        ("first", "pending", None),
        ("second", "pending", None),
        ("first", "rejected", "Bo"),
        ("second", "expired", None),
    ]
    assert [b["data"]["id"] for b in told[:2]] == [b["data"]["id"] for b in told[2:]]


def test_a_person_may_be_asked_for_by_a_flow_or_by_the_visitor():
    by_flow = Recorded(help=flow("ask: {type: handoff, request: Help, next: done}"))
    by_flow.give(HandedBack())
    assert by_flow.types == ["started", "handoff.requested", "handoff.ended", "completed"]
    by_visitor = Recorded(order=ORDER)
    by_visitor.reply("talk to a person", "continue")
    assert by_visitor.types == ["started", "handoff.requested", "handoff.ended"]


def test_a_subscription_to_one_flow_hears_only_of_conversations_that_ran_it():
    visit = Recorded(order=ORDER, other=REVIEW)
    visit.close()
    assert (len(visit.sent(flows=["order"])), visit.sent(flows=["other"])) == (3, [])


def test_a_conversation_with_an_imported_history_is_never_abandoned():
    visit = Recorded(order=ORDER)
    visit.conversation = visit.conversation.but(imported_turns=2)
    visit.close()
    assert visit.types == ["started"]


PERSONAL = {
    "claim": flow(
        """
        name: {type: question, slot: pii_name, ask: Name, next: email}
        email: {type: question, slot: pii_email, ask: Email, next: look}
        look: {type: tool, tool: look_up, into: found, next: each}
        each: {type: for_each, in: "['hat']", as: item, flow: item, into: items, next: ask}
        ask: {type: approval, request: REQUEST, approved: done, rejected: done}
        """,
        "{pii_name: {type: name}, pii_email: {type: email}, found: {type: json},"
        " items: {type: json}}",
    ),
    "item": flow(
        "size: {type: set, slot: size, value: '47', next: done}",
        "{item: {type: text}, size: {type: integer, private: true}}",
    ),
}


def claimed(request):
    found = Returned(value={"note": "Write to lopes@example.com", "tier": "gold"})
    flows = PERSONAL | {"claim": PERSONAL["claim"].replace("REQUEST", json.dumps(request))}
    visit = Recorded(results={"look": found}, **flows)
    visit.give(Answered(values={"pii_name": "Ana Lopes"}))
    visit.give(Answered(values={"pii_email": "lopes@example.com"}))
    visit.give(Decided(wait=visit.state.parked.number, approved=True, comment="For Ana Lopes"))
    return visit


@pytest.mark.parametrize(
    "asks", ["{{ pii_name }} has {{ items }} {{ found }}", "{{ pii_email[:5] }}"]
)
def test_personal_values_are_in_no_event_unless_they_are_named(asks):
    visit = claimed(asks)
    everything = json.dumps(visit.sent()).lower()
    assert [word for word in ("ana", "lopes", "47") if word in everything] == []
    assert visit.sent("flow.completed")[0]["data"] == {
        "found": {"note": "Write to [masked]", "tier": "gold"},
        "items": [{"item": "hat", "outcome": "completed", "size": "[masked]"}],
    }


def test_naming_one_personal_slot_reveals_no_other():
    visit = claimed("{{ pii_name }} at {{ pii_email }}")
    asked, completed = visit.sent(
        "approval.requested", "flow.completed", named=["pii_email", "size"]
    )
    assert asked["data"]["request"] == "[masked] at lopes@example.com"
    assert completed["data"]["pii_email"] == "lopes@example.com"
    assert completed["data"]["items"][0]["size"] == 47
    assert "pii_name" not in completed["data"]
