"""Generated flows, driven by generated inputs."""

from datetime import timedelta

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from tests.support.flows import NOW
from turnkeeper.flows import machine
from turnkeeper.flows.checks.single_flow import check_flow
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.inputs import (
    Abandoned,
    Amended,
    Answered,
    Decided,
    HandedBack,
    Resumed,
    Returned,
    Started,
    TimeUp,
    Written,
)
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.state import FlowState
from turnkeeper.flows.wording import word_step

MAIN, SUB = FlowRef(id="main", version=1), FlowRef(id="sub", version=1)
SLOTS = {
    "n": {"type": "integer", "min": 0, "max": 3, "validate": {"rule": "value != 3"}},
    "b": {"type": "boolean", "validate": {"tool": "t", "rule": "result != false"}},
    "c": {"type": "choice", "choices": ["x", "y"]},
}
names = st.sampled_from(list(SLOTS))
SLOTS["e"] = {"type": "integer"}
junk = st.none() | st.integers(-1, 4) | st.booleans() | st.sampled_from(["x", "y", "z"])
valid = {"n": st.integers(0, 3), "b": st.booleans(), "c": st.sampled_from("xy")}
valid["e"] = st.integers(0, 1)
valid_values = st.fixed_dictionaries({}, optional=valid)
values = valid_values | st.dictionaries(names, junk, max_size=2)
expression = st.sampled_from(["n > 1", "n == null", "b", "c == 'x'"])


def node_at(index, size, calls):
    """`onward` keeps every node reachable and able to end; a wait's other edges go anywhere."""
    onward = str(index + 1)
    later, anywhere = (st.integers(low, size).map(str) for low in (index + 1, 0))

    def of(type, **fields):
        drawn = {
            k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in fields.items()
        }
        return st.fixed_dictionaries({"type": st.just(type), **drawn})

    failing = {"next": onward, "on_error": st.none() | later}
    question = of(
        "question",
        slot=names,
        also=st.sampled_from([(), (), ("e",)]),
        ask="{{ n }}?",
        instruction=st.sampled_from([None, None, "Ask."]),
        optional=st.booleans(),
        confirm=st.booleans(),
        max_retries=st.none() | st.integers(0, 1),
        on_exhausted=st.none() | anywhere,
        remind=st.sampled_from([None, {"after": 5, "webhook": {"url_env": "U"}}]),
        next=onward,
    )
    undo = st.sampled_from([{"tool": "u"}, {"tool": "u", "when": ["abandoned"]}])
    each = {"in": st.sampled_from(["[0, 1]", "[1, 1]", "[]"]), "as": "e"}
    calling = [of("flow", flow="sub", **failing), of("for_each", flow="sub", **each, **failing)]
    return st.one_of(
        *[question.map(dict) for _ in range(5)],
        of("say", say="{{ c }}", next=onward),
        of("set", slot="n", value=st.sampled_from(["n + 1", "2", "null"]), **failing),
        of("condition", when=expression, then=onward, **{"else": later}),
        of("switch", on="c", cases={"x": onward}, default=later),
        of("tool", tool="t", args={"x": "n"}, into=st.none() | names, **failing),
        of("webhook", url_env="U", **failing),
        of("model", instruction="Go.", into=st.none() | names, **failing),
        of("approval", request="?", approved=onward, rejected=anywhere),
        of("suspend", timeout=9, next=onward, on_timeout=anywhere),
        of("wait", next=onward, **{"for": 1}),
        *[of("tool", tool="t", args={"x": "n"}, undo=undo, **failing).map(dict) for _ in range(3)],
        of("schedule", flow="sub", after=3, key=st.sampled_from([None, "n"]), **failing),
        *(calling if calls else ()),
    )


@st.composite
def flows(draw, calls):
    size = draw(st.integers(1, 7))
    nodes = {str(i): draw(node_at(i, size, calls)) for i in range(size)} | {
        str(size): {"type": "end"}
    }
    flow = Flow.model_validate({"name": "F", "slots": SLOTS, "start": "0", "nodes": nodes})
    assume(not list(check_flow(flow)))
    return flow


def next_input(data, state):
    if state.effect:
        status = st.sampled_from(["ok", "ok", "ok", "failed", "unknown", "stopped"])
        return data.draw(st.builds(Returned, status=status, value=junk, repeatable=st.booleans()))
    wait = st.sampled_from([wait.number for wait in state.waits] or [0])
    due = st.sampled_from([schedule.number for schedule in state.schedules] or [0])
    anything = st.one_of(
        st.builds(Answered, values=valid_values),
        st.builds(Answered, values=values, aside=st.booleans(), guess=junk),
        st.builds(Answered, command=st.sampled_from(["skip", "back", "back", "cancel", "person"])),
        st.builds(Decided, wait=wait, approved=st.booleans()),
        st.builds(Resumed, wait=wait, values=values),
        st.builds(Written, values=valid_values),
        st.sampled_from([TimeUp(), TimeUp(), HandedBack(), Abandoned()]),
        st.builds(Started, flow=st.just(SUB), schedule=due, visitor=st.none()),
        st.builds(Amended, reply=st.builds(Answered, values=valid_values)),
        st.sampled_from([Started(flow=MAIN, callees=(SUB,)), Started(flow=SUB)]),
    )
    return data.draw(anything)


def _check_undoing(before, event, step, undone):
    """Nothing is undone twice, and nothing is forgotten by a run that did not reach its end."""
    after = step.state
    assert bool(after.undoing) == bool(after.effect and after.effect.kind == "undo")
    if before.undoing:
        assert before.effect.number not in undone
        undone.add(before.effect.number)
    held = {commitment.number for commitment in after.commitments} | undone
    stands = {e.run for e in step.endings if e.outcome in ("completed", "abandoned")}
    for run in before.runs:
        is_a_dropped_correction = run.submitted is not None and not run.reworked
        if run.number not in stands and not is_a_dropped_correction:
            assert {c.number for c in run.commitments if not c.is_a_schedule} <= held
    assert len({run.number for run in after.runs}) == len(after.runs)
    assert all(len(run.loops) <= len(run.callers) for run in after.runs)


@settings(
    max_examples=settings.default.max_examples * 2 // 5,
    suppress_health_check=[HealthCheck.too_slow],
)
@given(flows(calls=True), flows(calls=False), st.data())
def test_the_machine_always_ends_or_waits_and_never_stores_an_invalid_slot(main, sub, data):
    pinned, state, audited = {MAIN: main, SUB: sub}, FlowState(), {}
    event, calls_in_a_row = Started(flow=MAIN, callees=(SUB,)), 0
    undone = set()
    for tick in range(40):
        if machine.applies(state, event):
            now = NOW + timedelta(seconds=tick)
            step = machine.advance(pinned, state, event, now)
            stored = FlowState.model_validate_json(state.model_dump_json())
            assert machine.advance(pinned, stored, event, now) == step
            assert word_step(pinned, step, "pt")[0] == step
            before, state = state, step.state
            _check_undoing(before, event, step, undone)

            assert all(main.slots[name].accepts(value) for name, value in state.slots.items())
            for write in step.writes:
                assert audited.get(write.slot) == write.old
                audited[write.slot] = write.new
            assert {name: v for name, v in audited.items() if v is not None} == state.slots
            if (place := state.waiting_at) and not (state.effect or state.parked):
                # A flow that the visitor stopped rests on the call that it did not make.
                resting = ("question", "tool", "webhook", "model")
                assert pinned[place.flow].nodes[place.node].type in resting
            assert not step.failure or "without waiting" not in step.failure.message
            calls_in_a_row = calls_in_a_row + 1 if state.effect else 0
            assert calls_in_a_row <= 7 * 7 * 4
        event = next_input(data, state)
