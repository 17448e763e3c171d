"""What a turn asks of each service. A round trip that is added here is added to every turn."""

import asyncio
from collections import Counter
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest
from motor.frameworks import asyncio as motor
from quart import has_request_context
from redis.asyncio.connection import AbstractConnection
from temporalio import activity
from temporalio.api.enums.v1 import EventType
from temporalio.service import _BridgeServiceClient

from activities import flows
from api.http.app import create_app
from tests.support.deployment import PROVIDER_KEY, Deployment, basic_project
from tests.support.in_process import working
from tests.support.processes import ADMIN_KEY
from tests.support.provider import Answer
from tests.support.waiting import PATIENCE, eventually
from turnkeeper.analytics import recording
from turnkeeper.conversations import workflow_client
from turnkeeper.conversations.broken_runs import is_at_work
from turnkeeper.conversations.flow_records import RouterDecision
from turnkeeper.conversations.intake import inbox
from turnkeeper.conversations.stream import relay
from turnkeeper.infra.temporal.client import Temporal

COUNTING = """
name: Counting
slots: {a: {type: integer}, b: {type: integer}, c: {type: integer}, d: {type: integer}}
start: a
nodes:
  a: {type: question, slot: a, ask: "How many?", next: b}
  b: {type: question, slot: b, ask: "How many?", next: c}
  c: {type: question, slot: c, ask: "How many?", next: d}
  d: {type: question, slot: d, ask: "How many?", next: done}
  done: {type: end, say: "Thanks."}
"""
ACCEPTING = {
    "API: MongoDB meta": 1,
    "API: MongoDB conversations": 1,
    # The state, and then the transition that ended the turn.
    "API: MongoDB transitions": 2,
    # The insert, and then the answers.
    "API: MongoDB messages": 2,
    # The visitor's two allowances, the head of the stream, and the message for other readers.
    "API: Valkey": 4,
    "API: Temporal execute_multi_operation": 1,
}


@pytest.fixture(scope="module")
def site(services, provider):
    """It has no worker of its own."""
    files = basic_project(provider) | {
        "agents/sales.yaml": "name: S\nsystem_prompt: Sell.\npublic: true\nflows: [demo, count]\n",
        "flows/count.yaml": COUNTING,
        "settings.yaml": "{router: {embedding_model: none}, conversations: {auto_title: false}}",
    }
    with Deployment(services, provider) as deployment:
        yield deployment.start(files, workers=0)


@pytest.fixture
def trips(monkeypatch):
    """Without the reads and writes of streamed text, whose number depends on timing."""
    made = Counter()

    def count(owner, name, describe):
        original = getattr(owner, name)

        def counting(*arguments, **options):
            who = (
                "API" if has_request_context() else "Worker" if activity.in_activity() else "Other"
            )
            if what := describe(*arguments, **options):
                made[f"{who}: {what}"] += 1
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, counting)

    def collection(_loop, _operation, target, *_, **__):
        return f"MongoDB {vars(target).get('_collection', target).name}"

    def valkey(_connection, packed, *_, **__):
        sent = b"".join(packed)
        return None if any(part in sent for part in (b"XREAD", b"\nspeak\r")) else "Valkey"

    count(motor, "run_on_executor", collection)
    count(AbstractConnection, "send_packed_command", valkey)
    count(_BridgeServiceClient, "_rpc_call", lambda *_, rpc, **__: f"Temporal {rpc}")
    monkeypatch.setenv("PROVIDER_KEY", PROVIDER_KEY)
    # A busy machine must not change the count.
    monkeypatch.setattr(flows, "_SECONDS_FRESH", 60)
    monkeypatch.setattr(workflow_client, "_SECONDS_FOR_A_WORKER_TO_ANSWER", 60)
    return made


def fewest(site, trips, text, **fields):
    """Of three turns after the first, since a slow one polls, and a first one connects."""

    async def talk(backend):
        client, turns = create_app(backend, ADMIN_KEY).test_client(), []
        async with working(backend):
            opened = await client.post("/api/v1/conversations", json={"agentId": "sales", **fields})
            id = (await opened.get_json())["id"]
            for number in range(4):
                trips.clear()
                said = await client.post(
                    f"/api/v1/conversations/{id}/messages", json={"text": text}
                )
                assert said.status_code == 200
                while await is_at_work(backend.histories, id):  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                await backend.meter.finish(PATIENCE)
                if number:
                    turns.append({k: n for k, n in trips.items() if not k.startswith("Other")})
        return {name: min(turn.get(name, 0) for turn in turns) for name in turns[-1]}

    return {name: number for name, number in site.with_backend(talk).items() if number}


def test_a_plain_turn_behind_the_router(site, trips):
    assert fewest(site, trips, "What is the weather like?") == ACCEPTING | {
        "Worker: MongoDB meta": 1,
        "Worker: MongoDB conversations": 1,
        "Worker: MongoDB summaries": 1,
        # The message, the history, and the answer.
        "Worker: MongoDB messages": 3,
        "Worker: MongoDB router_decisions": 1,
        "Worker: MongoDB model_calls": 2,
        "Worker: MongoDB transitions": 1,
        # The end of the answer, and two for the visitor's allowance.
        "Worker: Valkey": 3,
    }


def test_a_typed_flow_step(site, trips):
    assert fewest(site, trips, "12", flow="count") == ACCEPTING | {
        "Worker: MongoDB meta": 1,
        "Worker: MongoDB conversations": 1,
        "Worker: MongoDB messages": 2,
        "Worker: MongoDB transitions": 1,
        "Worker: Valkey": 1,
    }


def test_work_that_follows_turns_reads_many_conversations_as_cheaply_as_one(site, shared, trips):
    def after(conversations):
        chats = [shared.chat() for _ in range(conversations)]
        for chat in chats:
            chat.say("Hello")
        # A copy, which no worker records or sweeps.
        for name, key in (
            ("conversations", "_id"),
            ("messages", "conversation"),
            ("transitions", "conversation"),
        ):
            site.database[name].delete_many({})
            site.database[name].insert_many(
                shared.database[name].find({key: {"$in": [c.id for c in chats]}})
            )
        site.database.transitions.update_many({}, {"$set": {"unrecorded": True}})
        site.database.messages.update_many({"step": 0}, {"$set": {"sweep_at": datetime.now(UTC)}})

        async def follow(backend):
            await recording.catch_up(backend.for_conversations, backend.rows, most_batches=0)
            trips.clear()
            await inbox.sweep(backend.for_conversations)
            await recording.catch_up(backend.for_conversations, backend.rows)
            return Counter(trips)

        made = site.with_backend(follow)
        assert (
            site.database.chat_sessions.count_documents({"_id": {"$in": [c.id for c in chats]}})
            == conversations
        )
        assert not site.database.messages.count_documents({"sweep_at": {"$exists": True}})
        assert not site.database.transitions.count_documents({"unrecorded": True})
        return made

    one, six = after(1), after(6)
    del six["Other: MongoDB metrics"]
    assert six - one == {"Other: MongoDB chat_sessions": 5}


def kinds_of_events(deployment, chat):
    (history,) = deployment.histories(chat)
    return Counter(EventType.Name(event.event_type) for event in history.events)


def test_with_no_worker_to_take_it_a_message_is_left_with_temporal(site):
    chat = site.chat()
    chat.send("Anyone there?")
    assert kinds_of_events(site, chat)["EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED"] == 1


def test_a_typed_step_is_answered_without_waiting_for_temporal_to_confirm(site, trips, monkeypatch):
    offer = Temporal.offer

    async def never_confirmed(*arguments, **options):
        await offer(*arguments, **options)
        await asyncio.Future()

    async def talk(backend):
        client = create_app(backend, ADMIN_KEY).test_client()
        async with working(backend):
            id = (await asyncio.to_thread(site.chat, flow="count")).id
            monkeypatch.setattr(Temporal, "offer", never_confirmed)
            said = client.post(f"/api/v1/conversations/{id}/messages", json={"text": "12"})
            return await (await asyncio.wait_for(said, 50)).get_json()

    monkeypatch.setattr(relay, "_GRACE_SECONDS", 10)
    assert site.with_backend(talk)["reply"] == "How many?"


def test_a_queue_of_typed_answers_is_not_taken_in_one_workflow_task(site):
    chat = site.chat(flow="count")
    for number in "123":
        chat.send(number)

    async def answer_all(backend):
        async with working(backend):
            await asyncio.to_thread(eventually, lambda: len(chat.answers()) == 4)
            while await is_at_work(backend.histories, chat.id):  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    site.with_backend(answer_all)
    (history,) = site.histories(chat)
    markers = [event.marker_recorded_event_attributes.marker_name for event in history.events]
    assert markers.count("core_local_activity") <= 2


def test_the_sweep_does_not_signal_an_answer_that_is_only_long(shared, provider):
    chat, go = shared.chat(), Event()
    chat.send(question := provider.script(Answer([go, "At last."])))
    eventually(lambda: provider.calls_about(question))
    before, entry = kinds_of_events(shared, chat), {"conversation": chat.id, "step": 0}
    shared.database.messages.update_one(entry, {"$set": {"sweep_at": datetime.now(UTC)}})
    shared.with_backend(lambda backend: inbox.sweep(backend.for_conversations))
    looked_at = shared.database.messages.find_one(entry)["sweep_at"]
    after = kinds_of_events(shared, chat)
    go.set()
    assert looked_at > datetime.now(UTC) - timedelta(seconds=1)
    assert after == before


def test_a_routing_decision_that_was_stored_first_stands(shared):
    chat = shared.chat()
    earlier = RouterDecision(flow="demo", conversation=chat.id, turn=1, at=datetime.now(UTC))
    shared.with_backend(lambda backend: backend.for_understanding.routing.add(earlier))
    assert chat.say("What is the weather like?")["reply"] == "What is your work email?"
    assert chat.answers() == ["What is your work email?"]
