"""Erasure and retention."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest

from tests.support.client import Chat
from tests.support.deployment import Deployment
from tests.support.processes import run
from tests.support.provider import Answer
from tests.support.waiting import eventually
from turnkeeper.analytics.synthetic import add_session
from turnkeeper.retention.pacing import BATCH

# Enough for more than one batch to expire, and for some to stay.
SESSIONS = BATCH + 25
NOTE = """
name: Note
slots: {note: {type: text}}
start: ask
nodes:
  ask: {type: question, slot: note, ask: "Note?", next: done}
  done: {type: end, say: "Got {{ note }}."}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    with Deployment(services, provider) as site:
        site.start().configure(turns_per_run=2)
        site.agent = site.add_agent(flows={"note": NOTE})
        yield site


def holding(site, text):
    """The collections and the keys that have it anywhere."""
    database = site.database
    stored = {
        name
        for name in database.list_collection_names()
        if text in str(list(database[name].find()))
    }
    keys = site.valkey.keys(f"{site.name}:*:events")
    return stored | {"valkey" for key in keys if text in str(site.valkey.xrange(key))}


def runs(site, chat):
    async def listed(backend):
        return [
            run
            async for run in backend.temporal.client.list_workflows(
                f"WorkflowId = 'conversation-{chat.id}'"
            )
        ]

    return site.with_backend(listed)


def swept(site, chat):
    eventually(lambda: site.database.conversations.find_one({"_id": chat.id, "erased.swept": True}))


@pytest.mark.slow
def test_an_erasure_during_classification_leaves_nothing_anywhere(site, provider):
    gate = Event()
    marker = provider.script(
        Answer([gate, '{"intent": "OTHER", "goalSummary": "marked"}']), purpose="classify"
    )
    chat = site.chat(site.agent, metadata={"note": marker})
    url = chat.attach(marker, {"a.txt": marker.encode()}).json()["files"][0]["url"]
    chat.post("flows", flow="note")
    chat.say(marker)
    chat.post("close")
    chat.say(marker)
    chat.post("close")
    eventually(lambda: len(runs(site, chat)) >= 3)
    with ThreadPoolExecutor() as background:
        cycle = background.submit(site.admin.post, "/enrichment")
        eventually(lambda: provider.calls_about(marker, "classify"))
        assert holding(site, marker) >= {
            "messages",
            "transitions",
            "submissions",
            "blobs.chunks",
            "chat_sessions",
            "valkey",
        }
        erased = run("erase", chat.id, "--url", site.api.url)
        gate.set()
    assert (erased.stdout, cycle.result().json()["processed"]) == ("Erased 1 conversation.\n", 0)

    assert [
        r.status_code for r in (site.admin.get(chat.path), chat.post("messages", text=marker))
    ] == [410, 410]
    assert site.visitor.get(site.api.url + url).status_code == 404
    assert (holding(site, marker), holding(site, chat.id)) == (set(), {"conversations"})
    eventually(lambda: not runs(site, chat))


def test_a_visitors_delete_mid_answer_keeps_submissions_and_a_row_without_text(site, provider):
    chat = Chat(site.visitor, Chat.begin(site.admin, site.agent, flow="note", userId="ana/1").id)
    chat.say("kept-note")
    marker = provider.script(Answer(["private-answer", Event()]))
    with chat.streaming(marker) as live:
        live.until_shown("private-answer")
        assert site.visitor.delete(chat.path).status_code == 202
        assert site.visitor.get(chat.path).json()["code"] == "erased"
        swept(site, chat)
    assert holding(site, marker) == holding(site, "private-answer") == set()
    assert holding(site, "kept-note") == {"submissions"}
    replay = site.analytics(f"sessions/{chat.id}/transcript")
    row = replay["session"]
    assert (row["totalTurns"], row["outcome"], row["firstUserMessage"], replay["messages"]) == (
        2,
        "COMPLETED",
        None,
        [],
    )

    other = Chat.begin(site.admin, site.agent, userId="ana/1")
    assert site.visitor.delete("/users/ana/1").status_code == 401
    assert site.admin.delete("/users/ana/1?wait=true").json() == {"conversations": 2, "done": True}
    assert holding(site, "kept-note") == holding(site, "ana/1") == set()
    assert site.admin.get(other.path).status_code == 410


def test_an_ephemeral_agents_conversation_is_erased_as_it_closes(site):
    chat = site.chat(site.add_agent(ephemeral=True))
    chat.say("fleeting-words")
    assert chat.post("close").status_code in (200, 204)
    swept(site, chat)
    assert holding(site, "fleeting-words") == set()
    assert site.analytics(f"sessions/{chat.id}")["erased"] is True


@pytest.mark.slow
def test_three_workers_killed_at_random_classify_and_expire_each_session_once(own, provider):
    own.start(workers=0)
    chance, rows, conversations = (
        random.Random(6),
        own.database.chat_sessions,
        own.database.conversations,
    )

    async def fill(backend):
        for _ in range(SESSIONS):
            await add_session(
                backend.for_conversations,
                backend.rows,
                await backend.definitions.catalog(),
                chance,
                recorded=False,
            )

    def amid_kills(route, progress):
        with ThreadPoolExecutor() as background:
            cycle = background.submit(own.admin.post, route)
            for reached in sorted(chance.sample(range(5, BATCH // 2), 2)):
                eventually(lambda: cycle.done() or progress() >= reached)  # noqa: B023
                assert progress() >= reached, cycle.result().text
                own.workers.pop(chance.randrange(len(own.workers))).kill()
            own.workers += background.map(
                lambda _: own.start_worker(), range(2 * (route == "/enrichment"))
            )
        return cycle.result().raise_for_status().json()

    own.with_backend(fill)
    with ThreadPoolExecutor() as starting:
        own.workers += starting.map(lambda _: own.start_worker(), range(3))
    amid_kills("/enrichment", lambda: rows.count_documents({"processedAt": {"$ne": None}}))
    stored = list(rows.find())
    assert {row["_id"] for row in stored} == set(conversations.distinct("_id"))
    assert [row["intentLabel"] for row in stored] == ["SUPPORT"] * SESSIONS
    assert sum(row["totalTurns"] for row in stored) == own.database.messages.count_documents(
        {"step": 0}
    )
    assert own.admin.post("/enrichment").json()["processed"] == 0
    assert list(rows.find()) == stored

    reopened = Chat(own.admin, min(stored, key=lambda row: row["startedAt"])["_id"])
    reopened.say("I am back")
    # A cut-off with no session near it, since the clock moves on.
    times = sorted(row["lastActivityAt"] for row in stored)
    cut = max(range(BATCH + 5, SESSIONS - 10), key=lambda n: times[n] - times[n - 1])
    days = (datetime.now(UTC) - times[cut - 1]) / timedelta(days=1)
    expired = {row["_id"] for row in stored if row["lastActivityAt"] < times[cut]} - {reopened.id}
    assert own.admin.post("/retention").json()["sessions"] == 0
    own.apply({"settings.yaml": f"retention: {{days: {days}, submission_days: 10}}"})
    submissions = own.database.submissions.count_documents({})
    trial = own.admin.post("/retention?dryRun=true").json()
    assert (trial["sessions"], rows.count_documents({})) == (len(expired), SESSIONS)

    done = amid_kills(
        "/retention", lambda: conversations.count_documents({"erased": {"$exists": True}})
    )
    assert done["sessions"] == len(expired)
    eventually(lambda: conversations.count_documents({"erased.swept": True}) == len(expired))
    kept = {row["_id"] for row in stored} - expired
    assert set(rows.distinct("_id")) == set(own.database.messages.distinct("conversation")) == kept
    assert 0 < trial["submissions"] == submissions - own.database.submissions.count_documents({})
    assert set(own.database.submissions.distinct("conversation")) & expired
