"""Generated flows, driven by generated inputs."""

from datetime import timedelta

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from tests.support.flows import NOW
from turnkeeper.flows import machine
from turnkeeper.flows.checks.single_flow import check_flow
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.inputs import Answered, Decided, Resumed, Returned, Started, TimeUp, Written
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.state import FlowState
from turnkeeper.flows.wording import word_step

MAIN, SUB = FlowRef(id="main", version=1), FlowRef(id="sub", version=1)
SLOTS = {
    "n": {"type": "integer", "min": 0, "max": 3},
    "b": {"type": "boolean"},
    "c": {"type": "choice", "choices": ["x", "y"]},
}
names = st.sampled_from(list(SLOTS))
junk = st.none() | st.integers(-1, 4) | st.booleans() | st.sampled_from(["x", "y", "z"])
valid = {"n": st.integers(0, 3), "b": st.booleans(), "c": st.sampled_from("xy")}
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
        ask="{{ n }}?",
        instruction=st.sampled_from([None, None, "Ask."]),
        optional=st.booleans(),
        confirm=st.booleans(),
        max_retries=st.none() | st.integers(0, 1),
        on_exhausted=st.none() | anywhere,
        remind=st.sampled_from([None, {"after": 5, "webhook": {"url_env": "U"}}]),
        next=onward,
    )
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
        *[of("flow", flow="sub", **failing)] * calls,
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
    wait = st.just(state.parked.number if state.parked else 0)
    anything = st.one_of(
        st.builds(Answered, values=valid_values),
        st.builds(Answered, values=values, aside=st.booleans(), guess=junk),
        st.builds(Answered, command=st.sampled_from(["skip", "back", "back", "cancel"])),
        st.builds(Decided, wait=wait, approved=st.booleans()),
        st.builds(Resumed, wait=wait, values=values),
        st.builds(Written, values=valid_values),
        st.just(TimeUp()),
        st.sampled_from([Started(flow=MAIN, callees=(SUB,)), Started(flow=SUB)]),
    )
    return data.draw(anything)


@settings(
    max_examples=settings.default.max_examples * 2 // 5,
    suppress_health_check=[HealthCheck.too_slow],
)
@given(flows(calls=True), flows(calls=False), st.data())
def test_the_machine_always_ends_or_waits_and_never_stores_an_invalid_slot(main, sub, data):
    pinned, state, audited = {MAIN: main, SUB: sub}, FlowState(), {}
    event, calls_in_a_row = Started(flow=MAIN, callees=(SUB,)), 0
    for tick in range(25):
        if machine.applies(state, event):
            now = NOW + timedelta(seconds=tick)
            step = machine.advance(pinned, state, event, now)
            stored = FlowState.model_validate_json(state.model_dump_json())
            assert machine.advance(pinned, stored, event, now) == step
            assert word_step(pinned, step, "pt")[0] == step
            state = step.state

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
            assert calls_in_a_row <= 7 * 7
        event = next_input(data, state)
