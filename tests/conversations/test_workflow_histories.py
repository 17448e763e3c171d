"""What Temporal is given to keep."""

import pytest
from temporalio.api.enums.v1 import EventType

from tests.support.deployment import COUNTING, PAYLOAD_KEY
from tests.support.provider import Answer
from tests.support.waiting import run_async
from turnkeeper.infra.temporal.codec import data_converter


def scheduled(history):
    return [
        e for e in history.events if e.event_type == EventType.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED
    ]


def finished_history(deployment, chat):
    chat.post("close")
    deployment.wait_for_workflow_to_end(chat)
    (history,) = deployment.histories(chat)
    return history


def size(history):
    return sum(event.ByteSize() for event in history.events)


def test_payloads_are_encrypted_and_summaries_are_readable(shared):
    chat = shared.chat(flow="demo")
    chat.say("marker@example.com")
    history = finished_history(shared, chat)

    raw = b"".join(event.SerializeToString() for event in history.events)
    assert b"marker" not in raw
    assert b"work email" not in raw
    assert b"turn 2: read demo/email" in raw

    arguments = scheduled(history)[-1].activity_task_scheduled_event_attributes.input.payloads
    (closing,) = run_async(data_converter(PAYLOAD_KEY).decode(arguments))
    assert closing["state"]["flows"]["slots"] == {"email": "marker@example.com"}


def test_a_typed_answer_is_taken_inside_the_workflow_task(shared):
    def reads(text):
        chat = shared.chat(flow="demo")
        chat.say(text)
        names = [
            e.activity_task_scheduled_event_attributes.activity_type.name
            for e in scheduled(finished_history(shared, chat))
        ]
        steps = shared.admin.get(f"{chat.path}/history").json()["steps"]
        assert (2, "activity") in [
            (s["turn"], s["kind"]) for s in steps if s["name"] == "read_typed_answer"
        ]
        return names.count("read_answer"), names.count("commit_flow_step")

    assert reads("not telling") == (1, 2)
    # A busy machine may run out of time for one, and then takes the long way.
    assert any(reads("ana@example.com") == (0, 1) for _ in range(5))


def test_a_plain_turn_is_one_activity_and_its_text_stays_out_of_the_history(shared, provider):
    short, long = shared.chat(), shared.chat()
    for _ in range(3):
        short.say("hi")
        long.say("x" * 30_000 + provider.script(Answer(["y" * 30_000])))
    short_history, long_history = (finished_history(shared, chat) for chat in (short, long))

    names = [
        e.activity_task_scheduled_event_attributes.activity_type.name
        for e in scheduled(long_history)
    ]
    assert sorted(names) == [
        "close_conversation",
        "load_conversation",
        *["reply"] * 3,
        "write_title",
    ]
    assert size(long_history) < size(short_history) + 5000


@pytest.mark.slow
def test_a_long_flow_is_split_into_runs_that_are_quick_to_replay(shared):
    chat = shared.chat(shared.add_agent(flows={"counting": COUNTING}), flow="counting")
    assert {chat.say(str(number))["reply"] for number in range(1, 52)} == {"How many?"}
    assert (len(shared.histories(chat)), chat.view()["slots"]) == (2, {"n": 51})
