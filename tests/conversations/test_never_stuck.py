"""Nothing that a visitor, a flow, a tool or a store does leaves a conversation stuck."""

import asyncio
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from threading import Event

import psutil
import pytest

from tests.support.deployment import Deployment
from tests.support.processes import Up, alive, run, write_files
from tests.support.provider import Answer, Use
from tests.support.receiver import Receiver
from tests.support.waiting import PATIENCE, eventually
from turnkeeper.languages import language

APOLOGY = language.phrase("failed", "en")
TOOLS = """
import asyncio, ctypes, os, pathlib, random, subprocess, sys, time
from turnkeeper import ToolContext, tool

def note(context, *pids):
    with pathlib.Path(os.environ["CALL_LOGS"], context.conversation_id).open("a") as file:
        print(context.idempotency_key, os.getpid(), *pids, file=file)

async def misbehave(how, context):
    note(context, *[subprocess.Popen(["sleep", "600"]).pid for _ in range(how == "spawn")])
    if how == "vanish":
        os._exit(1)
    if how == "segfault":
        ctypes.string_at(0)
    if how == "cancelled-error":
        raise asyncio.CancelledError
    if how == "system-exit":
        sys.exit(3)
    if how in ("block", "spawn"):
        time.sleep(600)
    return how

@tool(safe_to_repeat=True, timeout=600)
async def look(how: str, context: ToolContext):
    return await misbehave(how, context)

@tool(timeout=600)
async def pay(how: str, context: ToolContext):
    return await misbehave(how, context)

@tool(safe_to_repeat=True, timeout=1)
async def hasty(how: str, context: ToolContext):
    return await misbehave(how, context)

@tool(safe_to_repeat=True)
def bulk(how: str):
    return {"how": how, "noise": random.randbytes(7000).hex()}
"""
CALLING = """
name: Calling
slots: {how: {type: text, verbatim: true}}
start: ask
nodes:
  ask: {type: question, slot: how, ask: "How?", next: call}
  call: {type: tool, tool: TOOL, args: {how: how}, next: done, on_error: failed, on_unknown: unsure}
  done: {type: end, say: Done.}
  failed: {type: end, say: Failed.}
  unsure: {type: end, say: Unknown.}
"""
LOOP = """
name: Loop
slots: {how: {type: text, verbatim: true}, found: {type: json}}
start: ask
nodes:
  ask: {type: question, slot: how, ask: "Next?", next: call}
  call: {type: tool, tool: bulk, args: {how: how}, into: found, next: more}
  more: {type: condition, when: "how == 'enough'", then: done, else: ask}
  done: {type: end, say: "Ended with {{ found.how }}."}
"""


@pytest.fixture(scope="module")
def site(services, provider, tmp_path_factory):
    project = write_files(tmp_path_factory.mktemp("project"), {"tools/rough.py": TOOLS})
    with Deployment(services, provider, CALL_LOGS=project) as site:
        site.start_with_tools(project)
        yield site


def begin(site, flow, id="f"):
    return site.chat(site.add_agent(flows={id: flow}), flow=id)


def calling(site, tool):
    return begin(site, CALLING.replace("TOOL", tool), tool)


def runs(site, chat):
    log = site.project / chat.id
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def have_ended(pids):
    return not any(psutil.pid_exists(int(pid)) and alive(psutil.Process(int(pid))) for pid in pids)


@pytest.mark.slow
def test_a_loop_with_large_results_goes_on_and_its_histories_hold_references(site, tmp_path):
    chat = begin(site, LOOP)
    for number in range(75):
        assert chat.say(f"pass {number}")["reply"] == "Next?"
    assert chat.say("enough")["reply"] == "Ended with enough."
    histories = site.histories(chat)
    # A longer run would take another worker too long to replay.
    assert max(len(history.events) for history in histories) < 500
    events = [event for history in histories for event in history.events]
    assert max(event.ByteSize() for event in events) < 10_000
    (tmp_path / "history.json").write_bytes(site.admin.get(f"{chat.path}/history.json").content)
    key = {"TURNKEEPER_PAYLOAD_KEY": site.settings["payload_key"]}
    assert run("replay", tmp_path / "history.json", **key).returncode == 0
    assert run("replay", "--conversation", chat.id, **site.variables).returncode == 0
    assert site.admin.get(f"{chat.path}/history").status_code == 200


def test_one_step_may_say_more_than_temporal_could_carry(site):
    says = {
        f"s{n}": {"type": "say", "say": "{{ found.how }}", "next": f"s{n + 1}"} for n in range(200)
    }
    nodes = {
        "call": {
            "type": "tool",
            "tool": "bulk",
            "args": {"how": "'a'"},
            "into": "found",
            "next": "s0",
        },
        **says,
        "s200": {"type": "end", "say": "Done."},
    }
    flow = {"name": "Talk", "slots": {"found": {"type": "json"}}, "start": "call", "nodes": nodes}
    assert begin(site, json.dumps(flow), "talk").answers() == ["a"] * 200 + ["Done."]


@pytest.mark.parametrize(
    ("tool", "how", "said", "attempts"),
    [
        ("look", "vanish", "Failed.", 3),
        ("look", "segfault", "Failed.", 3),
        ("look", "cancelled-error", "Failed.", 1),
        ("look", "system-exit", "Failed.", 1),
        ("pay", "vanish", "Unknown.", 1),
    ],
)
def test_a_tool_that_crashes_harms_only_its_call(site, tool, how, said, attempts):
    chat = calling(site, tool)
    assert (chat.say(how)["reply"], len(runs(site, chat))) == (said, attempts)
    assert calling(site, tool).say("well")["reply"] == "Done."
    assert site.workers[0].popen.poll() is None


def test_a_model_is_told_that_its_tool_crashed(site, provider):
    question = provider.script(Answer([Use("look", how="vanish")]), Answer(["Sorry."]))
    assert site.chat(site.add_agent(tools=["look"])).say(question)["reply"] == "Sorry."
    assert "crashed" in provider.calls_about(question)[-1].texts("tool")[0]


def test_a_timeout_ends_a_tool_and_whatever_it_started(site):
    chat = calling(site, "hasty")
    assert chat.say("spawn")["reply"] == "Failed."
    ((_, *pids),) = runs(site, chat)
    eventually(lambda: have_ended(pids))


def test_a_blocked_tool_holds_up_nobody_else_and_stop_ends_it(site):
    (blocked := calling(site, "look")).send("block")
    ((_, pid),) = eventually(lambda: runs(site, blocked))
    assert calling(site, "look").say("well")["reply"] == "Done."
    blocked.post("stop")
    assert blocked.settled()["flow"]["node"] == "call"
    eventually(lambda: have_ended([pid]))
    blocked.send("go on")
    eventually(lambda: len(runs(site, blocked)) == 2)
    blocked.post("stop")
    assert len({key for key, _ in runs(site, blocked)}) == 1


def test_stop_does_not_wait_for_an_effect_and_reports_it_as_unknown(site):
    (chat := calling(site, "pay")).send("block")
    eventually(lambda: runs(site, chat))
    chat.post("stop")
    assert chat.answers()[-1] == "Unknown."
    assert [item["kind"] for item in site.repairs_of(chat)] == ["tool"]


def test_a_stopped_webhook_is_taken_up_again_under_its_key(site):
    with Receiver(silent := Event(), 200) as receiver:
        hook = f"type: webhook, url: '{receiver.url}', timeout: 60s, next: done, on_error: failed"
        flow = LOOP.split("  call:")[0] + f"  call: {{{hook}}}\n  done: {{type: end, say: Sent.}}\n"
        chat = begin(site, flow + "  failed: {type: end}", "hook")
        chat.send("now")
        eventually(lambda: receiver.deliveries)
        chat.post("stop")
        assert chat.settled()["flow"]["node"] == "call"
        assert chat.say("go on")["reply"] == "Sent."
        silent.set()
    first, second = (delivery.headers["Idempotency-Key"] for delivery in receiver.deliveries)
    assert first == second


def test_stop_does_not_wait_for_a_model_that_is_reading_the_reply(site, provider):
    chat = site.chat(flow="demo")
    chat.send(reply := provider.script(Answer([Event()]), purpose="read"))
    eventually(lambda: provider.calls_about(reply, "read"))
    chat.post("stop")
    assert chat.settled()["messages"][-1]["status"] == "stopped"
    assert chat.say("ana@example.com")["slots"] == {"email": "ana@example.com"}


@pytest.mark.slow
def test_a_killed_worker_leaves_no_tool_running(site):
    (chat := calling(site, "pay")).send("spawn")
    ((_, *pids),) = eventually(lambda: runs(site, chat))
    site.workers.pop().kill()
    eventually(lambda: have_ended(pids))
    site.workers.append(site.start_worker("--project", site.project))
    assert chat.answers()[-1] == "Unknown."


@pytest.mark.slow
def test_a_run_that_cannot_be_replayed_is_begun_again_for_a_message_a_closing_or_an_update(site):
    talking, closing, taken, failing = chats = [begin(site, LOOP) for _ in range(4)]
    for chat, reply in product(chats, ("one", "two")):
        chat.say(reply)
    site.workers.pop().kill()
    for chat in chats:
        assert site.database.payloads.delete_many({"conversation": chat.id}).deleted_count
    site.workers.append(site.start_worker("--project", site.project))

    async def until_temporal_refuses_updates(backend):
        await backend.for_conversations.workflows.wake(failing.id, 0)
        for _ in range(PATIENCE):
            run = await backend.histories.describe(failing.id)
            if run.raw_description.pending_workflow_task.attempt >= 3:
                return True
            await asyncio.sleep(1)
        return False

    talking.send("enough")
    with ThreadPoolExecutor() as pool:
        closed = pool.submit(eventually, lambda: closing.post("close").status_code == 200)
        first_to_fail = pool.submit(site.admin.post, f"{taken.path}/takeover")
        assert site.with_backend(until_temporal_refuses_updates)
        assert site.admin.post(f"{failing.path}/takeover").is_success
        assert first_to_fail.result().is_success
        closed.result()
    eventually(lambda: talking.answers()[-1] == "Ended with enough.")


def refuse(site, collection, documents):
    site.database.command("collMod", collection, validator={"$nor": [documents]})


def test_a_write_that_mongodb_refuses_fails_its_turn_with_the_cause(site, provider):
    refuse(site, "messages", {"content": "Refused by the store."})
    chat = site.chat()
    failed = chat.post("messages", text=provider.script(Answer(["Refused by the store."])))
    assert (failed.json()["code"], failed.json()["detail"]) == ("turn_failed", APOLOGY)
    (item,) = site.repairs_of(chat)
    assert (item["kind"], "failed validation" in item["cause"]) == ("turn", True)
    assert chat.say("again")["reply"] == "You said: again"
    assert site.admin.post(f"/repairs/{item['id']}", json={"action": "resolve"}).json()["ok"]

    sent = {"text": "Refused by the store."}
    assert chat.post("messages", **sent).json()["detail"] == APOLOGY
    assert "failed validation" in site.admin.post(f"{chat.path}/messages", json=sent).text


def test_a_timer_whose_step_cannot_be_stored_ends_its_flow_and_not_the_conversation(site):
    refuse(site, "messages", {"content": "Time is up."})
    nodes = "nodes: {a: {type: wait, for: 1s, next: z}, z: {type: end, say: Time is up.}}"
    chat = begin(site, f"name: T\nstart: a\n{nodes}", "timer")
    eventually(lambda: APOLOGY in str(chat.view()["messages"]))
    assert (chat.view()["flow"], chat.say("hello")["reply"]) == (None, "You said: hello")


@pytest.mark.slow
@pytest.mark.usefixtures("services")
def test_a_frozen_mongodb_gives_503_to_every_request_and_loses_nothing(tmp_path, provider):
    with (
        Up(tmp_path, "--no-worker") as up,
        Deployment(up.ready().record["connections"], provider) as site,
        ThreadPoolExecutor(40) as pool,
    ):
        chat, mongodb = site.start().chat(), up.child("MongoDB")
        mongodb.send_signal(signal.SIGSTOP)
        try:
            sends = pool.map(lambda _: chat.post("messages", text="hi", id="m"), range(40))
            assert site.visitor.get(f"{site.api.url}/readyz").status_code == 503
            assert {(sent.status_code, sent.json()["detail"]) for sent in sends} == {(503, APOLOGY)}
        finally:
            mongodb.send_signal(signal.SIGCONT)
        eventually(lambda: chat.post("messages", text="hi", id="m").status_code == 200)
        assert chat.answers() == ["You said: hi"]
