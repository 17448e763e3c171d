"""Tools, webhooks and model steps, for real."""

import csv
import io
import json
from threading import Event

import pytest
from standardwebhooks import Webhook

from tests.support.client import shown, types
from tests.support.deployment import WEBHOOK_SECRET, Deployment
from tests.support.processes import write_files
from tests.support.provider import Answer, Refuse
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

TOOLS = """
import asyncio, os, pathlib, time
from turnkeeper import ToolContext, tool

def note(name, context):
    log = pathlib.Path(os.environ["CALL_LOGS"], context.conversation_id)
    with log.open("a") as file:
        print(name, context.idempotency_key, file=file)
    return len(log.read_text().splitlines())

@tool
def book(word: str, context: ToolContext):
    note("book", context)
    if word.startswith("raise"):
        raise ValueError(f"cannot book {word}")
    time.sleep({"hang": 600, "slow": 17}.get(word, 0))
    return "x" * 100_000 if word == "huge" else {"code": word.upper()}

@tool(safe_to_repeat=True)
async def look_up(word: str, context: ToolContext):
    if note("look_up", context) == 1 and word == "hang":
        await asyncio.sleep(600)
    return {"code": word}
"""
CALLING = """
name: Calling
slots: {pii_word: {type: text}, result: {type: json}}
start: ask
nodes:
  ask: {type: question, slot: pii_word, ask: "Word?", next: moment}
  moment: {type: say, say: One moment., next: call}
  call: {CALL, into: result, next: done, on_error: failed}
  done: {type: end, say: "{{ pii_word }}: {{ result.code or result.id }}"}
  failed: {type: end, say: Failed.}
"""
BOOK = CALLING.replace(
    "CALL", "type: tool, tool: book, args: {word: pii_word}, on_unknown: unsure"
) + ("  unsure: {type: end, say: Unknown.}")
LOOK_UP = CALLING.replace("CALL", "type: tool, tool: look_up, args: {word: pii_word}")
WORDED = """
name: Worded
slots: {topic: {type: text}, mood: {type: choice, choices: [Glad, Sad]}, more: {type: boolean}}
start: topic
nodes:
  topic: {type: question, slot: topic, ask: "Topic?", next: mood}
  mood: {type: model, instruction: "Judge the mood of {{ topic }}.", into: mood,
    next: more, on_error: done}
  more: {type: question, slot: more, instruction: "Ask about {{ topic }}.",
    ask: "More?", next: done}
  done: {type: end, say: Bye.}
"""


@pytest.fixture(scope="module")
def site(services, provider, tmp_path_factory):
    project = write_files(tmp_path_factory.mktemp("project"), {"tools/api.py": TOOLS})
    with Deployment(services, provider, CALL_LOGS=project) as site:
        site.start_with_tools(project)
        yield site


def begin(site, flow, id="f"):
    return site.chat(site.add_agent(flows={id: flow}), flow=id)


def hook(receiver, extra=""):
    return CALLING.replace("CALL", f"type: webhook, url: '{receiver.url}'{extra}")


def runs(site, chat):
    log = site.project / chat.id
    return log.read_text().splitlines() if log.exists() else []


def replace_worker(site):
    site.workers.append(site.start_worker("--project", site.project))
    site.workers.pop(0).kill()


def test_a_tool_fills_a_slot_that_visitors_are_not_sent(site):
    chat = begin(site, BOOK)
    events = chat.stream("oak", id="m")
    assert shown(events) == shown(chat.stream("oak", id="m")) == ["One moment.", "oak: OAK"]
    assert [types(events).count(once) for once in ("team-start", "complete")] == [1, 1]
    assert events[-3].data == {"content": "One moment.\n\noak: OAK"}
    assert chat.view()["slots"] == {"pii_word": "oak"}
    last = site.admin.get(f"{chat.path}/audit").json()["writes"][-1]
    assert (last["slot"], last["new"], last["origin"]) == ("result", {"code": "OAK"}, "tool")


def test_a_tools_error_takes_the_failure_edge_and_its_message_stays_out_of_the_log(site):
    chat = begin(site, BOOK)
    assert chat.say("raise-secret")["reply"].endswith("Failed.")
    assert "cannot book [masked]" in str(site.analytics(f"sessions/{chat.id}/transcript"))
    assert "raised ValueError" in site.workers[0].output
    assert "raise-secret" not in site.workers[0].output
    assert begin(site, BOOK).say("huge")["reply"].endswith("Failed.")


@pytest.mark.slow
def test_a_tool_that_outlasts_the_heartbeat_timeout_runs_once(site):
    chat = begin(site, BOOK)
    assert chat.say("slow")["reply"].endswith("slow: SLOW")
    assert len(runs(site, chat)) == 1


@pytest.mark.slow
def test_a_killed_tool_is_repeated_only_if_that_is_safe(site):
    unsafe, safe = begin(site, BOOK), begin(site, LOOK_UP)
    for chat in (unsafe, safe):
        chat.send("hang")
        eventually(lambda chat=chat: runs(site, chat))
    replace_worker(site)
    assert (unsafe.answers()[-1], safe.answers()[-1]) == ("Unknown.", "hang: hang")
    assert len(runs(site, unsafe)) == 1
    first, second = runs(site, safe)
    assert first == second


def test_publishing_refuses_a_tool_that_no_worker_has(site):
    files = {"flows/x.yaml": BOOK.replace("tool: book", "tool: rebook")}
    refused = site.admin.post("/project", json={"files": files})
    assert refused.status_code == 422
    assert "'rebook' is not available" in refused.json()["detail"]


@pytest.mark.slow
def test_a_webhook_is_signed_and_keeps_one_key_through_errors_and_a_killed_worker(site):
    never = Event()
    with Receiver(503, never, 200) as receiver:
        chat = begin(site, hook(receiver, ", timeout: 100s"))
        chat.send("oak")
        eventually(lambda: len(receiver.deliveries) == 2)
        replace_worker(site)
        assert chat.answers()[-1] == "oak: 7"
        never.set()
        other = begin(site, hook(receiver))
        other.say("elm")
    *ours, theirs = receiver.deliveries
    assert len(ours) == 3
    assert len({(d.headers["Idempotency-Key"], d.headers["webhook-id"], d.body) for d in ours}) == 1
    assert theirs.headers["Idempotency-Key"] != ours[0].headers["Idempotency-Key"]
    for delivery in ours:
        assert (
            Webhook(WEBHOOK_SECRET).verify(delivery.body, delivery.headers)["conversationId"]
            == chat.id
        )


def test_a_receivers_cookie_does_not_go_out_with_another_visitors_webhook(site):
    with Receiver() as receiver:
        for answer in ("oak", "elm"):
            begin(site, hook(receiver)).say(answer)
    assert ["Cookie" in delivery.headers for delivery in receiver.deliveries] == [False, False]


@pytest.mark.parametrize(("status", "attempts"), [(500, 2), (400, 1), (307, 1)])
def test_a_failing_webhook_takes_its_edge_after_bounded_retries(site, status, attempts):
    with Receiver(status) as receiver:
        assert begin(site, hook(receiver, ", retries: 1")).say("oak")["reply"].endswith("Failed.")
    assert len(receiver.deliveries) == attempts


@pytest.mark.parametrize(
    ("text", "cell"), [("{{ 7*7 }}", "{{ 7*7 }}"), ("=1+1", "'=1+1"), ('é"\n', 'é"')]
)
def test_an_answer_stays_text_in_replies_webhooks_and_csv(site, text, cell):
    id = f"text{len(text)}"
    with Receiver() as receiver:
        assert begin(site, hook(receiver), id).say(text)["reply"].endswith(f"{text.strip()}: 7")
    assert receiver.deliveries[0].data == {"pii_word": text.strip()}

    def exported(**params):
        response = site.admin.get(f"/flows/{id}/submissions.csv", params=params)
        (row,) = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
        return row

    assert (exported(unmask=True)["pii_word"], exported()["pii_word"]) == (cell, "[masked]")
    assert json.loads(exported()["result"]) == {"id": 7}
    (listed,) = site.admin.get(f"/flows/{id}/submissions").json()["submissions"]
    assert (listed["outcome"], listed["slots"]["pii_word"]) == ("completed", "[masked]")


def test_the_model_fills_a_slot_and_words_a_question(site, provider):
    chat = begin(site, WORDED)
    topic = provider.script(Answer(["<think>Glad?</think> Sad."]), purpose="think")
    provider.script(Answer(["Tell me", " more?"]), message=topic)
    result = chat.say(topic)
    assert (result["reply"], result["slots"]["mood"]) == ("Tell me more?", "Sad")
    assert result["messages"][0]["quickReplies"] == ["Yes", "No"]
    assert f'Ask about "{topic}".' in provider.calls_about(topic)[0].prompt[0][1]
    assert chat.say("no")["reply"] == "Bye."


def test_a_step_that_the_model_fails_to_word_is_sent_as_written(site, provider):
    chat, topic = begin(site, WORDED), provider.script(Answer(["Glad"]), purpose="think")
    provider.script(Answer(["Half"], pause=0.2, ending="drop"), Refuse(401), message=topic)
    assert shown(chat.stream(topic)) == ["More?"]
    assert [m["content"] for m in chat.view()["messages"]] == ["Topic?", topic, "More?"]


def test_stop_in_a_model_step_runs_no_next_step(site, provider):
    flow = BOOK.replace("say: One moment.", "instruction: Chat.").replace("pii_word", "word")
    chat, word = begin(site, flow), provider.script(Answer(["Let me", Event()]))
    with chat.streaming(word) as live:
        live.until_shown("Let me")
        chat.post("stop")
        live.until("close")
    assert (chat.view()["flow"]["node"], runs(site, chat)) == ("moment", [])
    assert chat.say("go on")["reply"].endswith(word.upper())
