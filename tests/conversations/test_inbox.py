"""Order, repeats, limits and stopping."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Event

import pytest

from tests.support.client import Chat, shown, types
from tests.support.deployment import Deployment
from tests.support.provider import Answer, Refuse
from tests.support.waiting import eventually
from turnkeeper.conversations.messages import Message


@pytest.fixture(scope="module")
def short_runs(services, provider):
    """Continues as new every three turns."""
    with Deployment(services, provider, TURNKEEPER_CONVERSATIONS__TURNS_PER_RUN=3) as deployment:
        yield deployment.start()


def test_the_same_id_is_one_turn_even_after_continue_as_new(short_runs, provider):
    chat, question = short_runs.chat(), provider.script(Answer(["Once."]), Answer(["Twice."]))
    with ThreadPoolExecutor(4) as pool:
        first, *repeats = pool.map(lambda _: chat.say(question, id="m1"), range(4))
    for number in range(4):
        chat.say(f"filler {number}")
    assert len(short_runs.histories(chat)) == 2

    assert [*repeats, chat.say(question, id="m1")] == [first] * 4
    assert len(provider.calls_about(question)) == 1
    conflict = chat.post("messages", text="other words", id="m1")
    assert (conflict.status_code, conflict.json()["code"]) == (409, "message_conflict")
    assert chat.view()["lastTurn"] == 5


@pytest.mark.slow
def test_thirty_messages_at_once_are_each_answered_once_in_the_order_accepted(short_runs, provider):
    chat = short_runs.chat()
    doors = [chat, Chat(short_runs.start_api().visitor, chat.id)]
    texts = [f"{chat.id} number {number}." for number in range(30)]
    with chat.following() as live, ThreadPoolExecutor(30) as pool:
        receipts = list(pool.map(lambda n: doors[n % 2].send(texts[n]), range(30)))
        live.until("complete", 30)

    accepted = dict(sorted(zip((receipt["turn"] for receipt in receipts), texts, strict=True)))
    assert list(accepted) == list(range(1, 31))
    assert chat.answers() == shown(live.events) == [f"You said: {t}" for t in accepted.values()]
    for turn, text in accepted.items():
        (call,) = provider.calls_about(text)
        assert [said for role, said in call.prompt if role == "user"] == [*accepted.values()][:turn]
    assert len(short_runs.histories(chat)) >= 10


def test_a_stop_for_a_queued_turn_survives_continue_as_new(short_runs, provider):
    chat, go = short_runs.chat(), Event()
    for text in (provider.script(Answer([go, "First."])), "two", "three"):
        chat.send(text)
    chat.send(unwanted := provider.script(Answer(["Never."])), id="unwanted")
    assert chat.post("stop", messageId="unwanted").json() == {"turn": 4}
    go.set()
    assert chat.answers() == ["First.", "You said: two", "You said: three", ""]
    assert chat.view()["messages"][-1]["status"] == "stopped"
    assert not provider.calls_about(unwanted)


def test_a_late_stop_does_not_touch_the_next_turn(shared, provider):
    chat, go = shared.chat(), Event()
    chat.say("first", id="first")
    with chat.streaming(provider.script(Answer(["Still", go, " going"]))) as live:
        live.until_shown("Still")
        assert chat.post("stop", messageId="first").json() == {"turn": None}
        # The same, had the API sent its signal just as the first turn was ending.
        shared.with_backend(lambda backend: backend.workflows.stop(chat.id, 1))
        go.set()
        live.until("close")
    assert chat.view()["messages"][-1]["status"] == "complete"
    assert shown(live.events) == ["Still going"]


def test_no_further_step_follows_a_stop(shared, provider):
    chat, question = shared.chat(), provider.script(Answer([*"12345", Event()]))
    with chat.streaming(question) as live:
        live.until_shown("12345")
        chat.post("stop")
        live.until("close")
    chat.post("close")
    shared.wait_for_workflow_to_end(chat)
    assert len(provider.calls_about(question)) == 1
    assert not provider.calls_about(question, "title")


def test_stop_ends_the_wait_before_a_retry(shared, provider):
    chat, question = shared.chat(), provider.script(Refuse(429, headers={"Retry-After": "60"}))
    with chat.streaming(question) as live:
        live.until("reset")
        chat.post("stop")
        eventually(lambda: "close" in types(live.events), seconds=30)
    assert chat.view()["messages"][-1]["status"] == "stopped"
    assert len(provider.calls_about(question)) == 1


def test_stop_with_nothing_running_stops_nothing(shared):
    chat = shared.chat()
    assert chat.post("stop").json() == chat.post("stop", turn=1).json() == {"turn": None}
    assert chat.say("hi")["reply"] == "You said: hi"


def test_a_message_whose_signal_was_lost_is_found_by_the_sweep(shared):
    chat, now = shared.chat(), datetime.now(UTC)
    entry = Message(conversation=chat.id, id="m", turn=1, role="user", content="lost?", at=now)
    with chat.following() as live:
        shared.with_backend(lambda backend: backend.messages.enqueue(entry, now))
        assert live.until("user-message").data["content"] == "lost?"
    assert chat.answers() == ["You said: lost?"]


def test_a_nul_is_kept_and_a_lone_surrogate_is_refused(shared):
    chat = shared.chat()
    assert chat.say("a\0b")["reply"] == "You said: a\0b"
    refused = chat.http.post(f"{chat.path}/messages", content=rb'{"text": "a\ud800b"}')
    assert refused.status_code == 400
    assert "surrogate" in refused.json()["detail"]
    assert chat.say("next")["reply"] == "You said: next"
    assert [m["content"] for m in chat.view()["messages"]][::2] == ["a\0b", "next"]


def test_a_message_over_the_size_limit_is_refused(shared):
    chat = shared.chat()
    refused = chat.post("messages", text="x" * 32_001)
    assert (refused.status_code, refused.json()["code"]) == (413, "message_too_long")
    assert "32,000" in refused.json()["detail"]
    assert chat.post("messages", text="x" * 2_000_000).status_code == 413
    assert chat.say("🙂" * 32_000)["turn"] == 1


@pytest.mark.slow
def test_the_queue_is_bounded_but_a_repeat_still_gets_its_turn(shared, provider):
    chat, go = shared.chat(), Event()
    chat.send(provider.script(Answer([go, "At last."])))
    for number in range(49):
        chat.send("more", id=f"m{number}")
    refused = chat.post("messages", text="one too many")
    assert (refused.status_code, refused.json()["code"]) == (429, "queue_full")
    assert chat.send("more", id="m48")["turn"] == 50
    go.set()
    assert len(chat.answers()) == 50
    assert chat.say("room again")["turn"] == 51
