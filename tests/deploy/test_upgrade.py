"""A data folder that the last release left in mid-conversation, opened by today's `up`."""

import shutil
import subprocess
from datetime import UTC, datetime
from threading import Event
from types import SimpleNamespace

import pytest

from tests.flows.test_approvals_and_timers import PAUSE, PAYMENT, REVIEW, decide, pending
from tests.support.client import Chat
from tests.support.deployment import PROVIDER_KEY, TOOL_PROJECT, basic_project
from tests.support.installing import call, install
from tests.support.processes import ROOT, Up, run, write_files
from tests.support.provider import Answer, Use
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

RELEASE = "a7264e8f77a97158c83e81b8ec15b09ff243d794"
THANKS = "Thanks, we will write to ana@example.com."
FILES = {
    "agents/sales.yaml": (
        "name: Sales\nsystem_prompt: Sell.\npublic: true\ntools: [refund]\n"
        "flows: [demo, review, payment, nap, sleep]\n"
    ),
    "flows/review.yaml": REVIEW.replace("TIMEOUT", "1h"),
    "flows/payment.yaml": PAYMENT,
    # Longer than the release may take to stop.
    "flows/nap.yaml": PAUSE.replace("LENGTH", "45s"),
    "flows/sleep.yaml": PAUSE.replace("LENGTH", "30d"),
    "sites/help.yaml": "name: Help",
    "tools/kit.py": (TOOL_PROJECT / "tools/kit.py").read_text(),
}


@pytest.fixture(scope="module")
def released_command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = ["git", "archive", f"--output={folder / 'source.zip'}", RELEASE]
    if (failed := subprocess.run(archive, cwd=ROOT, capture_output=True, text=True)).returncode:
        pytest.fail(
            f"The release {RELEASE[:7]} is not in this checkout ({failed.stderr.strip()}). "
            "Run `git fetch --unshallow`, or run this test in a full clone.",
            pytrace=False,
        )
    shutil.unpack_archive(folder / "source.zip", source := folder / "source")
    # An editable install does not build the pages, which nothing here opens.
    install(folder / "venv", "--editable", source, pins=source / "constraints.txt")
    imported = call(folder / "venv/bin/python", "-P", "-c", "import cli; print(cli.__file__)")
    assert imported.startswith(str(source))
    return folder / "venv/bin/turnkeeper"


def begin_conversations(up, provider, folder):
    def flow(id, *replies):
        chat = Chat.begin(up.visitor, flow=id)
        for reply in replies:
            chat.say(reply)
        return chat

    chats = {
        "question": flow("demo", "ana@example.com"),
        "finished": flow("demo", "ana@example.com", "3"),
        "approval": flow("review", "250"),
        "suspended": flow("payment"),
        "long timer": flow("sleep"),
        "tool approval": Chat.begin(up.visitor),
        "file": Chat.begin(up.visitor),
    }
    chats["finished"].post("close").raise_for_status()
    refund = Use("refund", folder=str(folder))
    chats["tool approval"].say(provider.script(Answer([refund]), Answer(["Refunded."])))
    chats["file"].attach("Keep this", {"note.txt": b"The code is 4711."}).raise_for_status()
    return chats


def index_a_document(up):
    files = [("files", ("returns.txt", b"You may return an order within 30 days."))]
    job = up.admin.post("/sites/help/documents", files=files).raise_for_status().json()
    eventually(lambda: up.admin.get(f"/index-jobs/{job['id']}").json()["state"] == "done")


def runs_of(up, chat):
    return [one["runId"] for one in up.admin.get(f"{chat.path}/history").json()["runs"]]


@pytest.fixture(scope="module")
def upgraded(released_command, provider, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    project = write_files(folder / "project", basic_project(provider) | FILES)
    arguments, keys = (folder / "data", project), {"PROVIDER_KEY": PROVIDER_KEY}
    with Up(*arguments, command=released_command, cwd=folder, **keys) as old:
        chats = begin_conversations(old.ready(), provider, folder)
        index_a_document(old)
        key = old.admin.post("/keys", json={"name": "desk", "role": "viewer"}).json()["key"]
        before = {name: chat.settled() for name, chat in chats.items()}
        runs = runs_of(old, chats["question"])
        chats["mid-answer"] = Chat.begin(old.visitor)
        cut = provider.script(Answer(["Half", Event()]), Answer(["Whole."]))
        chats["mid-answer"].send(cut)
        eventually(lambda: provider.calls_about(cut))
        chats["short timer"] = Chat.begin(old.visitor, flow="nap")
    stopped_at = datetime.now(UTC)

    with Up(*arguments, **keys) as up:
        chats = {name: Chat(up.ready().visitor, chat.id) for name, chat in chats.items()}
        after = {name: chats[name].view() for name in before}
        yield SimpleNamespace(
            up=up,
            chats=chats,
            before=before,
            after=after,
            key=key,
            runs=runs,
            stopped_at=stopped_at,
            folder=folder,
        )
        assert "Traceback" not in up.output


def standing(view):
    fields = ("status", "outcome", "flow", "slots", "waiting", "lastTurn", "answeredTurn")
    said = [(m["id"], m["role"], m["content"], m["createdAt"]) for m in view["messages"]]
    return {field: view[field] for field in fields} | {"messages": said}


def test_every_conversation_stands_where_it_stood(upgraded):
    for name, view in upgraded.before.items():
        assert standing(upgraded.after[name]) == standing(view), name
    assert upgraded.after["long timer"]["waiting"]["kind"] == "timer"


def test_a_flow_goes_on_from_its_question_in_the_same_run(upgraded):
    chat = upgraded.chats["question"]
    assert chat.say("80")["reply"] == "Team or Enterprise?"
    assert chat.say("Team")["reply"] == THANKS
    # A run that cannot be replayed is begun again, which would hide that it could not.
    assert runs_of(upgraded.up, chat) == upgraded.runs


def test_a_flows_approval_is_decided(upgraded):
    chat, admin = upgraded.chats["approval"], upgraded.up.admin
    approval = pending(admin, chat)
    assert approval["request"] == "Refund 250"
    decide(admin, approval, "approve").raise_for_status()
    assert chat.answers() == ["How much?", "Asking.", "Approved."]


def test_a_tool_that_waited_for_approval_runs_once(upgraded):
    chat, admin = upgraded.chats["tool approval"], upgraded.up.admin
    assert not (upgraded.folder / "refund").exists()
    decide(admin, pending(admin, chat), "approve").raise_for_status()
    eventually(lambda: chat.answers()[-1:] == ["Refunded."])
    assert len((upgraded.folder / "refund").read_text().splitlines()) == 1


def test_a_suspended_flow_is_resumed(upgraded):
    chat = upgraded.chats["suspended"]
    upgraded.up.admin.post(f"{chat.path}/resume", json={"data": {"receipt": "R1"}})
    assert chat.answers() == ["Pay now.", "Paid R1."]


def test_an_answer_that_the_stop_cut_short_is_written_again(upgraded):
    assert upgraded.chats["mid-answer"].answers() == ["Whole."]


def test_a_finished_conversation_keeps_its_records_and_reopens(upgraded):
    chat, up = upgraded.chats["finished"], upgraded.up
    submissions = up.admin.get("/flows/demo/submissions").json()["submissions"]
    assert [one["slots"] for one in submissions if one["conversationId"] == chat.id] == [
        {"email": "ana@example.com", "seats": 3}
    ]
    row = up.admin.get(f"{up.url}/api/system/chat-analytics/sessions/{chat.id}").json()
    assert (row["outcome"], row["totalTurns"]) == (
        "COMPLETED",
        upgraded.before["finished"]["lastTurn"],
    )
    assert chat.say("thanks")["reply"] == "You said: thanks"


def test_a_file_is_still_served_and_still_reaches_the_model(upgraded, provider):
    chat, up = upgraded.chats["file"], upgraded.up
    (file,) = upgraded.before["file"]["messages"][0]["files"]
    assert up.visitor.get(up.url + file["url"]).content == b"The code is 4711."
    chat.say(question := provider.script(Answer(["4711."])))
    assert "The code is 4711." in str(provider.calls_about(question)[0].prompt)


def test_documents_are_still_found_and_keys_still_work(upgraded):
    up = upgraded.up
    found = up.admin.get("/sites/help/search", params={"q": "refund"}).json()["results"]
    assert [result["id"] for result in found] == ["returns.txt"]
    assert up.visitor.get("/flows", headers={"Key": upgraded.key}).status_code == 200


def test_a_timer_that_the_release_set_fires(upgraded):
    chat = upgraded.chats["short timer"]
    eventually(lambda: chat.answers() == ["Time."])
    assert datetime.fromisoformat(chat.view()["messages"][-1]["createdAt"]) > upgraded.stopped_at


def test_every_history_replays(upgraded):
    replayed = run("replay", "--data", upgraded.up.data)
    assert int(replayed.stdout.splitlines()[-1].split()[0]) >= len(upgraded.chats)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr
