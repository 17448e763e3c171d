"""What reaches a reader, and when."""

import asyncio
import os
import socket
import subprocess
import weakref
from threading import Event
from unittest.mock import AsyncMock

import httpx
import pytest

from cli.launcher import conda
from tests.support.client import Chat, shown, types
from tests.support.provider import Answer
from tests.support.waiting import eventually, run_async
from turnkeeper.conversations.stream import relay

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
  scgi_temp_path t;
  server {{ listen unix:{socket}; location / {{ proxy_pass {upstream}; }} }}
}}
"""


def numbered(first, last):
    return [f"{number} " for number in range(first, last + 1)]


def test_a_turn_streams_the_documented_events_in_order(shared, provider):
    chat = shared.chat()
    events = chat.stream(provider.script(Answer(["Hello", " there"], pause=0.05)), id="m1")

    assert list(dict.fromkeys(types(events))) == [
        *("conversation", "team-start", "agent-invoked", "process-status", "llm-analysing"),
        *("agent-message", "team-done", "summary", "complete", "close"),
    ]
    assert events[0].data == {"id": chat.id, "messageId": "m1", "turn": 1}
    assert events[-3].data == {"content": "Hello there"}
    assert events[-2].data == {"_id": chat.id, "_output": {"message": "Hello there"}, "turn": 1}
    finals = [event.data["isFinal"] for event in events if event.type == "agent-message"]
    assert finals == [False] * (len(finals) - 1) + [True]
    assert shown(events) == chat.answers() == ["Hello there"]


def test_the_conversation_stream_spans_turns(shared):
    chat = shared.chat()
    with chat.following() as live:
        chat.say("one", id="first")
        chat.say("one", id="first")
        chat.say("two")
        live.until("complete", 2)
    assert [e.data["content"] for e in live.events if e.type == "user-message"] == ["one", "two"]
    assert shown(live.events) == ["You said: one", "You said: two"]
    assert types(live.events).count("snapshot") == 1
    assert "close" not in types(live.events)


def test_tokens_pass_through_nginx_unbuffered(shared, provider, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    address = folder / "socket"
    (folder / "nginx.conf").write_text(NGINX.format(socket=address, upstream=shared.api.url))
    binary = run_async(conda.install("nginx", ["nginx 1.*"])) / "nginx"
    command = [binary, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    command += ["-g", "user root root;"] if os.geteuid() == 0 else []
    first_arrived = Event()
    question = provider.script(Answer(["a", "b", first_arrived, "c", "d", "e"], pause=0.3))
    transport = httpx.HTTPTransport(uds=str(address))

    with (
        subprocess.Popen(command) as nginx,
        httpx.Client(transport=transport, base_url="http://localhost/api/v1", timeout=60) as http,
    ):
        try:
            eventually(address.exists)
            with Chat.begin(http).streaming(question) as live:
                assert live.until("agent-message").data["delta"].startswith("a")
                assert provider.calls_about(question)[0].tokens_sent < 3
                first_arrived.set()
                live.until("close")
        finally:
            nginx.terminate()
    assert shown(live.events) == ["abcde"]


def test_a_reader_resumes_on_another_api_process_with_each_token_once(shared, provider):
    left, rejoined = Event(), Event()
    tokens = [*numbered(1, 73), left, *numbered(74, 150), rejoined, *numbered(151, 200)]
    question = provider.script(Answer(tokens, pause=0.002))
    chat = shared.chat()
    with chat.streaming(question) as before:
        before.until_shown("".join(numbered(1, 73)))
    left.set()
    eventually(lambda: provider.calls_about(question)[0].tokens_sent == 150)

    with (
        shared.start_api() as other,
        Chat(other.visitor, chat.id).following(after=before.events[-1].id) as after,
    ):
        rejoined.set()
        after.until("complete")

    assert not {"snapshot", "reset"} & set(types(after.events))
    assert shown(after.events) == ["".join(numbered(74, 200))]


def test_a_late_reader_gets_the_answer_so_far_and_then_the_rest(shared, provider):
    joined = Event()
    chat = shared.chat()
    with chat.streaming(provider.script(Answer(["Early", joined, " late"]))) as first:
        first.until_shown("Early")
        with chat.following() as late:
            draft = late.until("snapshot").data["messages"][-1]
            assert (draft["content"], draft["status"]) == ("Early", "streaming")
            joined.set()
            late.until("complete")
    assert shown(late.events) == ["Early late"]


def test_repeating_a_send_mid_answer_follows_the_same_turn(shared, provider):
    joined = Event()
    question = provider.script(Answer(["Early", joined, " late"]))
    chat = shared.chat()
    with chat.streaming(question, id="m") as first:
        first.until_shown("Early")
    with chat.streaming(question, id="m") as again:
        again.until_shown("Early")
        joined.set()
        again.until("close")
    assert shown(again.events) == shown(chat.stream(question, id="m")) == ["Early late"]
    assert len(provider.calls_about(question)) == 1


def test_the_whole_answer_is_stored_when_the_client_hangs_up(shared, provider):
    gone = Event()
    chat = shared.chat()
    with chat.streaming(provider.script(Answer(["1 ", gone, *numbered(2, 40)], 0.01))) as live:
        live.until_shown("1 ")
    gone.set()
    assert chat.answers() == ["".join(numbered(1, 40))]


@pytest.mark.parametrize("position", ["nonsense", "1-1-0", f"{'9' * 18}-5-0", "0-0-0", "9" * 500])
def test_an_unknown_position_gets_a_snapshot(shared, position):
    chat = shared.chat()
    chat.say("hi")
    with chat.following(after=position) as live:
        live.until("snapshot")
    assert shown(live.events) == ["You said: hi"]


@pytest.mark.slow
def test_an_answer_of_ninety_seconds_is_not_cut_and_a_quiet_stream_is_kept_alive(shared, provider):
    quiet = shared.chat()
    with socket.create_connection(("127.0.0.1", httpx.URL(shared.api.url).port)) as raw:
        raw.sendall(f"GET /api/v1{quiet.path}/events HTTP/1.1\r\nHost: here\r\n\r\n".encode())
        question = provider.script(Answer(numbered(1, 90), pause=1))
        with shared.chat().streaming(question) as live:
            eventually(lambda: "close" in types(live.events))
        assert raw.recv(65536).count(b": keep-alive\n\n") >= 6
    assert shown(live.events) == ["".join(numbered(1, 90))]
    assert "reset" not in types(live.events)


def test_a_reader_ends_whenever_it_is_cancelled(shared):
    chat = shared.chat()

    async def cancel_at_every_moment(backend):
        conversation = await backend.conversations.get(chat.id)
        start = await relay.checkpoint(backend.for_conversations, conversation)

        async def follow():
            async for _ in relay.follow_turn(backend.for_conversations, conversation, 1, start):
                pass

        readers = []
        for loop_turns in range(40):
            readers.append(asyncio.create_task(follow()))
            for _ in range(loop_turns):
                await asyncio.sleep(0)
            readers[-1].cancel()
        return (await asyncio.wait(readers, timeout=30))[1]

    assert not shared.with_backend(cancel_at_every_moment)


def test_an_idle_reader_polls_seldom_and_still_learns_what_the_stream_never_told(
    shared, monkeypatch
):
    monkeypatch.setattr(relay, "LONGEST_READ_SECONDS", 0.02)
    chat = shared.chat()

    async def idle_and_then_deaf(backend):
        conversation = await backend.conversations.get(chat.id)
        start = await relay.checkpoint(backend.for_conversations, conversation)
        polls = AsyncMock(wraps=backend.conversations.state)
        monkeypatch.setattr(backend.conversations, "state", polls)
        reader = relay.follow_state(
            backend.for_conversations, conversation, start, relay.LONGEST_READ_SECONDS
        )
        assert [await anext(reader) for _ in range(40)] == [None] * 40
        assert 5 <= polls.await_count <= 10
        await asyncio.to_thread(chat.say, "Hello")
        monkeypatch.setattr(backend.streams, "read", AsyncMock(return_value=[]))
        return [await anext(reader) for _ in range(10)]

    assert [now.state.cursor for now in shared.with_backend(idle_and_then_deaf) if now] == [1]


def test_a_waiting_reader_keeps_neither_its_snapshot_nor_the_states_that_it_polls(
    shared, monkeypatch
):
    monkeypatch.setattr(relay, "LONGEST_READ_SECONDS", 0.02)
    chat, made = shared.chat(), []

    def watch(owner, name):
        make = getattr(owner, name)

        async def watched(*arguments, **options):
            made.append(weakref.ref(result := await make(*arguments, **options)))
            return result

        monkeypatch.setattr(owner, name, watched)

    async def kept_while_idle(backend):
        stores, conversation = backend.for_conversations, await backend.conversations.get(chat.id)
        start = await relay.checkpoint(stores, conversation)
        watch(relay.transcript, "view")
        watch(relay, "checkpoint")
        reader = relay.follow_conversation(stores, conversation, start, None, admin=False)
        while len(made) < 3:
            await anext(reader)
        return [type(one()) for one in made if one()]

    assert shared.with_backend(kept_while_idle) == []
