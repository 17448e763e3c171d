"""The http node in memory: its checks, its edges, corrections, and flow tests of it."""

import pytest

from turnkeeper.base.problems import ProjectError
from turnkeeper.projects.catalog import Catalog, Version
from turnkeeper.projects.loader import load_project, parse_as
from turnkeeper.studio.flow_test_format import FlowTests
from turnkeeper.studio.flow_testing import run_case

CLINIC = "url: https://clinic.example/api\nheaders_env: {Authorization: AUTH}"
FLOW = """
name: Book
slots:
  seats: {type: integer}
  code: {type: text, given: true}
  plan: {type: choice, choices: [gold], display: {gold: Golden}, given: true}
  booking: {type: json, given: true}
  email: {type: email}
start: seats
nodes:
  seats: {type: question, slot: seats, ask: "How many seats?", next: call}
  call: {type: http, connection: clinic, into: booking, next: email, on_error: sorry, CALL}
  email: {type: question, slot: email, ask: "Your email?", next: done}
  done: {type: end, say: Booked.}
  sorry: {type: question, slot: email, ask: "Sorry. Your email?", next: done}
"""
POST = "method: POST, path: /bookings, body: {seats: seats}"
UNDO = ', undo: {method: DELETE, path: "/bookings/{{ booking.id }}"}'


def catalog_with(call, flow=FLOW):
    files = {"connections/clinic.yaml": CLINIC, "flows/book.yaml": flow.replace("CALL", call)}
    return Catalog(published={k: Version(k, 1, p.body) for k, p in load_project(files).items()})


def failure(call, steps, stub="{returns: {id: 7}}", slots="{}", flow=FLOW):
    """Of a flow test. Empty if it passes."""
    case = f"{{name: A, slots: {slots}, stubs: {{call: {stub}}}, steps: [{steps}]}}"
    _, tests = parse_as(FlowTests, "t.yaml", f"flow: book\ncases: [{case}]")
    return run_case(catalog_with(call, flow), set(), tests, tests.cases[0]).cause


def test_a_flow_test_sees_the_method_path_query_and_nested_body():
    call = """method: PATCH, path: "/a/{{ code }}/{{ plan }}", query: {city: "'Porto'"},
        body: {who: {seats: seats + 1, tags: [code, true]}, $type: 1}"""
    steps = """{say: "2", calls: {call: {method: PATCH, path: /a/x%2Fy%20%3F%40/gold,
        query: {city: Porto}, body: {who: {seats: 3, tags: ["x/y ?@", true]}, $type: 1}}}}"""
    slots = '{code: "x/y ?@", plan: gold}'
    assert failure(call, steps, slots=slots) == ""
    assert "argument query" in failure(call, steps.replace("Porto", "Faro"), slots=slots)


@pytest.mark.parametrize("slots", ["{}", "{code: '..'}", "{code: .}", "{code: ../x}"])
def test_a_value_that_is_no_segment_is_a_failure_and_no_request(slots):
    steps = '{say: "2", node: sorry, calls: {}}'
    assert failure('method: DELETE, path: "/a/{{ code }}"', steps, slots=slots) == ""


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (404, "node: gone, slots: {booking: null}"),
        (409, "node: refused"),
        (500, "node: sorry"),
        (504, "node: unsure"),
        ("unknown", "node: unsure"),
        (202, "node: later, slots: {booking: 1}"),
        (201, "node: email, slots: {booking: 1}"),
    ],
)
def test_a_code_comes_before_its_class(status, expected):
    ends = ("gone", "refused", "unsure", "later")
    flow = FLOW + "".join(
        f"  {n}: {{type: question, slot: email, ask: A, next: done}}\n" for n in ends
    )
    call = f"{POST}, on_status: {{4XX: refused, 404: gone, 202: later}}, on_unknown: unsure"
    stub = f"{{status: {status}, returns: 1}}"
    assert failure(call, f'{{say: "2", {expected}}}', stub, flow=flow) == ""


@pytest.mark.parametrize(
    ("call", "stub", "runs_again"),
    [
        ("query: {n: seats}", "{}", True),
        (f"{POST}, reads_only: true", "{}", True),
        (f"{POST}, safe_to_repeat: true", "{}", False),
        ("method: PUT, body: seats", "{}", False),
        ("method: DELETE, query: {n: seats}", "{}", False),
        (f"{POST}{UNDO}, on_status: {{409: email}}", "{status: 409}", True),
    ],
)
def test_a_correction_runs_a_request_again_only_if_it_has_not_acted(call, stub, runs_again):
    after = "slots: {seats: 3}, calls: {call: {}}" if runs_again else "slots: {seats: 2}, calls: {}"
    assert failure(call, f'{{say: "2"}}, {{say: actually 3 seats, {after}}}', stub) == ""


def test_a_correction_undoes_the_request_and_makes_it_again():
    calls = "{call.undo: {method: DELETE, path: /bookings/7}, call: {body: {seats: 3}}}"
    assert failure(POST + UNDO, f'{{say: "2"}}, {{say: actually 3 seats, calls: {calls}}}') == ""


def test_an_undo_never_uses_an_earlier_result_in_place_of_one_that_was_lost():
    steps = '{say: "2", node: sorry}, {say: cancel, calls: {call.undo: {path: null}}}'
    call = f"{POST}{UNDO}, pick: reply.made"
    assert failure(call, steps, "{reply: {}}", slots="{booking: {id: 1}}") == ""


def test_pick_keeps_part_of_a_reply_and_may_read_slots():
    call = "pick: 'reply.rooms.filter(r, r.seats >= seats).map(r, r.id)'"
    stub = "{reply: {rooms: [{id: a, seats: 1}, {id: b, seats: 4}]}}"
    assert failure(call, '{say: "2", slots: {booking: [b]}}', stub) == ""


RULED = FLOW.replace(
    "seats: {type: integer}",
    """seats: {type: integer, validate: {rule: "status == 200 && result", say: No room.,
    http: {connection: clinic, path: "/rooms/{{ value }}", pick: reply.free}}}""",
)


def test_a_slot_is_validated_by_a_request():
    steps = ", ".join(
        f'{{say: "2", stubs: {{seats.validate: {stub}}}, {expected}}}'
        for stub, expected in [
            ("{status: 404}", "reply: No room., calls: {seats.validate: {path: /rooms/2}}"),
            ("{reply: {free: false}}", "reply: No room."),
            ("{status: 503}", "node: seats, slots: {seats: null}"),
            ("{reply: {free: true}}", "node: email"),
        ]
    )
    assert failure(POST, steps, flow=RULED) == ""


@pytest.mark.parametrize(
    ("call", "flow", "cause"),
    [
        (POST, FLOW.replace("clinic", "clinik"), "no connections/clinik.yaml"),
        (POST, RULED.replace("clinic, path", "clinik, path"), "no connections/clinik.yaml"),
        ("undo: {connection: x, method: DELETE}", FLOW, "no connections/x.yaml"),
        ("undo: {path: /a}", FLOW, "method"),
        ("path: https://other.example/a", FLOW, "must begin with one '/'"),
        ("path: /a?b=1", FLOW, "Use 'query'"),
        ('path: "/{{ nope }}"', FLOW, "'nope' is not a slot"),
        ("method: POST, body: {a: {b: [Porto]}}", FLOW, "'Porto' is not a slot"),
        ("body: seats", FLOW, "has no body"),
        ("headers: {Host: code}", FLOW, "only Turnkeeper sets"),
        ("headers: {authorization: code}", FLOW, "sets 'authorization' itself"),
        ("undo: {method: PUT, headers: {Authorization: code}}", FLOW, "itself"),
        ("on_status: {44: done}", FLOW, "is not a status"),
        ("on_status: {404: nowhere}", FLOW, "not a node"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_check_reports(call, flow, cause):
    with pytest.raises(ProjectError) as refused:
        catalog_with(call, flow)
    assert cause in str(refused.value)
