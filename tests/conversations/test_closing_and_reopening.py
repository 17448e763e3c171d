"""Closing, reopening, and deadlines that outlast a run."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest

from tests.support.deployment import Deployment
from tests.support.provider import Answer, Refuse
from tests.support.waiting import eventually
from turnkeeper.conversations.messages import Message


@pytest.fixture(scope="module")
def site(services, provider):
    """Each test sets the timings that it needs."""
    with Deployment(services, provider) as deployment:
        yield deployment.start()


def outcome(chat):
    return eventually(lambda: chat.view()["outcome"])


def test_an_idle_conversation_closes_with_an_outcome_and_reopens_where_it_stood(site, provider):
    site.configure(idle_seconds=1)
    done, failed, left = site.chat(), site.chat(), site.chat(flow="demo")
    done.say("hi")
    failed.stream(provider.script(Refuse(401)))
    left.say("ana@example.com")
    assert [outcome(c) for c in (done, failed, left)] == ["COMPLETED", "ERROR", "ABANDONED"]
    site.wait_for_workflow_to_end(left)

    site.configure(idle_seconds=600)
    assert left.say("7")["reply"] == "Thanks, we will write to ana@example.com."
    assert (left.view()["status"], left.view()["outcome"]) == ("open", None)
    done.say(question := provider.script(Answer(["Yes."])))
    assert ("assistant", "You said: hi") in provider.calls_about(question)[0].prompt


def test_a_conversation_is_not_idle_while_it_answers(site, provider):
    site.configure(idle_seconds=0.2)
    chat = site.chat()
    with chat.following() as live:
        chat.send(provider.script(Answer(list("abcd"), pause=0.3)))
        live.until("closed")
    assert [e.type for e in live.events if e.type in ("complete", "closed")] == [
        "complete",
        "closed",
    ]


@pytest.mark.slow
def test_messages_that_race_with_closing_are_all_answered(site):
    site.configure(idle_seconds=0.05, turns_per_run=2)

    def converse(seed):
        chance, chat = random.Random(seed), site.chat()
        for number in range(10):
            assert chat.say(str(number))["reply"] == f"You said: {number}"
            time.sleep(chance.uniform(0, 0.3))
        outcome(chat)
        return chat

    with ThreadPoolExecutor(3) as pool:
        chats = list(pool.map(converse, range(3)))
    closings = 0
    for chat in chats:
        record = list(site.database.transitions.find({"conversation": chat.id}).sort("revision"))
        assert [t["revision"] for t in record] == list(range(1, len(record) + 1))
        assert [t["turn"] for t in record if t["kind"] == "reply"] == list(range(1, 11))
        closings += len(record) - 10
    assert closings > len(chats)


def test_a_message_signalled_just_behind_a_closing_is_answered(site):
    site.configure(idle_seconds=600, auto_title=False)
    chat = site.chat()
    chat.say("one")
    now = datetime.now(UTC)
    late = Message(conversation=chat.id, id="m", turn=2, role="user", content="two", at=now)

    async def close_and_wake(backend):
        await backend.messages.enqueue(late, sweep_at=now + timedelta(days=1))
        await backend.workflows.close(chat.id, 1)
        await backend.workflows.wake(chat.id, 2)

    site.with_backend(close_and_wake)
    assert chat.answers() == ["You said: one", "You said: two"]
    assert chat.view()["status"] == "open"


def test_the_workflow_outlives_its_closing_until_a_compaction_has_its_answer(site, provider):
    site.configure(idle_seconds=600)
    chat, go = site.chat(), Event()
    chat.say(topic := provider.script(Answer([go, "In short."]), purpose="summary"))
    with ThreadPoolExecutor(1) as pool:
        compacting = pool.submit(chat.post, "compact")
        eventually(lambda: provider.calls_about(topic, "summary"))
        assert chat.post("close").json()["status"] == "closed"
        # This lands in the run that is already closed, and is only waiting for its handler.
        assert chat.say("one more")["reply"] == "You said: one more"
        go.set()
        assert compacting.result().json()["summary"] == {
            "content": "In short.",
            "throughTurn": 1,
            "automatic": False,
        }
    assert len(site.histories(chat)) == 1


def test_close_waits_for_accepted_messages_and_can_be_repeated(site, provider):
    site.configure(idle_seconds=600)
    chat = site.chat()
    chat.send(provider.script(Answer(list("abc"), pause=0.2)))
    chat.send("last")
    with chat.following() as live:
        closed = chat.post("close").json()
        assert live.until("closed").data == {"outcome": "COMPLETED"}
    assert (closed["status"], closed["answeredTurn"]) == ("closed", 2)
    assert chat.post("close").status_code == 200
    assert (
        site.database.transitions.count_documents({"conversation": chat.id, "kind": "close"}) == 1
    )


def test_a_conversation_with_no_messages_can_be_closed(site):
    assert site.chat().post("close").json()["outcome"] == "COMPLETED"


def test_the_idle_deadline_is_the_same_in_the_next_run(site):
    site.configure(idle_seconds=600, turns_per_run=1, auto_title=False)
    chat = site.chat()
    chat.say("hi")

    def timer_of_second_run():
        later_events = [event for run in site.histories(chat)[1:] for event in run.events]
        return next((e for e in later_events if e.HasField("timer_started_event_attributes")), None)

    timer = eventually(timer_of_second_run)
    wait = timer.timer_started_event_attributes.start_to_fire_timeout.ToTimedelta()
    assert 0 < wait.total_seconds() < 600
