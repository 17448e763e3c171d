import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support.deployment import DEMO_FLOW
from turnkeeper.core.definitions import Key
from turnkeeper.core.flows.checks import check_flow
from turnkeeper.core.flows.definition import Flow, FlowRef, Question
from turnkeeper.core.flows.machine import Answered, FlowState, Started, advance
from turnkeeper.core.project.loader import load_project

REF = FlowRef(id="f", version=1)
DEMO = load_project({"flows/f.yaml": DEMO_FLOW})[Key("flows", "f")].body


def flow_of(**nodes):
    slots = {"n": {"type": "integer", "min": 0}, "m": {"type": "integer"}}
    return Flow.model_validate({"name": "F", "slots": slots, "start": "a", "nodes": nodes})


def question(slot, next):
    return {"type": "question", "slot": slot, "ask": "?", "next": next}


def condition(when, then, otherwise):
    return {"type": "condition", "when": when, "then": then, "else": otherwise}


def play(flow, *answers, state=None):
    step = advance({REF: flow}, state or FlowState(), Started(flow=REF))
    for answer in answers:
        step = advance({REF: flow}, step.state, Answered(value=answer))
    return step


def visited(step):
    return [place.node for place in step.visits]


@pytest.mark.parametrize(("seats", "path"), [(49, ["size", "done"]), (50, ["size", "plan"])])
def test_a_condition_chooses_the_branch(seats, path):
    assert visited(play(DEMO, "a@b.co", seats)) == path


@pytest.mark.parametrize("answer", [None, 0, "5", 2**60])
def test_an_unusable_answer_asks_again_and_changes_nothing(answer):
    step = play(DEMO, "a@b.co", answer)
    assert step.state == play(DEMO, "a@b.co").state
    assert [(speak.place.node, speak.again) for speak in step.speech] == [("seats", True)]


def test_slots_outlive_the_flow_and_a_second_run_asks_again():
    ended = play(DEMO, "a@b.co", 3).state
    assert (ended.stack, ended.slots) == ((), {"email": "a@b.co", "seats": 3})
    assert play(DEMO, state=ended).state.waiting_at.node == "email"


def test_a_filled_slot_is_not_asked_for_unless_this_flow_would_refuse_it():
    step = play(DEMO, state=FlowState(slots={"email": "a@b.co", "seats": 0}))
    assert visited(step) == ["email", "seats"]


def test_zero_counts_as_an_answer():
    flow = flow_of(a=question("n", "b"), b={"type": "end"})
    assert play(flow, 0).state.slots == {"n": 0}
    assert play(flow, state=FlowState(slots={"n": 0})).state.stack == ()


def test_a_loop_asks_its_question_again():
    flow = flow_of(a=question("n", "b"), b=condition("n > 5", "c", "a"), c={"type": "end"})
    assert visited(play(flow, 1)) == ["b", "a"]
    assert play(flow, 1, 9).state.stack == ()


def test_starting_a_running_flow_repeats_its_question_on_its_own_version():
    waiting = play(DEMO, "a@b.co").state
    step = advance({REF: DEMO}, waiting, Started(flow=FlowRef(id="f", version=2)))
    assert step.state == waiting
    assert [speak.place.node for speak in step.speech] == ["seats"]


def test_a_condition_on_a_slot_with_no_value_fails_the_flow_unless_it_checks_for_null():
    failed = play(flow_of(a=condition("n > 1", "b", "b"), b={"type": "end"}))
    assert failed.failure.message == "The flow 'f' stopped at its step 'a': n has no value."
    assert failed.state.stack == ()
    assert not play(flow_of(a=condition("n != null && n > 1", "b", "b"), b={"type": "end"})).failure


node_ids = st.sampled_from("abcde")
nodes = st.one_of(
    st.builds(question, st.sampled_from("nm"), node_ids),
    st.builds(question, st.sampled_from("nm"), node_ids),
    st.builds(condition, st.sampled_from(["n > 1", "m == null", "true"]), node_ids, node_ids),
    st.builds(dict, type=st.just("say"), say=st.just("."), next=node_ids),
    st.just({"type": "end"}),
)


@given(
    st.fixed_dictionaries(dict.fromkeys("abcde", nodes)),
    st.lists(st.none() | st.integers(-3, 3) | st.text(max_size=2), max_size=8),
)
def test_a_checked_flow_always_waits_or_ends_and_stores_only_valid_values(graph, answers):
    flow = flow_of(**graph)
    assume(not list(check_flow(flow)))
    state = FlowState()
    for answer in answers:
        event = Answered(value=answer) if state.stack else Started(flow=REF)
        state = advance({REF: flow}, state, event).state
        assert not state.stack or isinstance(flow.nodes[state.waiting_at.node], Question)
        assert all(flow.slots[name].accepts(value) for name, value in state.slots.items())
