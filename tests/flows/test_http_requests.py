"""Connections, http nodes and operations, for real."""

import json
import uuid
from pathlib import Path
from threading import Event

import pytest

from tests.support.client import Chat
from tests.support.deployment import PROVIDER_KEY
from tests.support.outside_api import HANG_UP, OutsideApi, Served
from tests.support.provider import Answer, Use
from tests.support.waiting import eventually

FLOW = """
name: Calling
slots: {pii_word: {type: text}, result: {type: KIND}, more: {type: boolean}}
start: ask
nodes:
  ask: {type: question, slot: pii_word, ask: "Word?", next: call}
  call: {CALL, into: result, next: more, on_error: failed}
  more: {type: question, slot: more, ask: "Got {{ result }}.", next: done}
  done: {type: end, say: Bye.}
  failed: {type: end, say: Failed.}
"""
UNSURE = "  unsure: {type: end, say: Unknown.}\n"
POST = 'method: POST, path: "/b/{{ pii_word }}", body: {word: pii_word}, on_unknown: unsure'
UNDO = ', undo: {method: DELETE, path: "/b/{{ result.id }}", say: Undone.}'


def connect(site, api, more=""):
    id = f"c{uuid.uuid4().hex[:8]}"
    text = f"url: {api.url}/api\nheaders_env: {{X-Key: PROVIDER_KEY}}\n{more}"
    site.apply({f"connections/{id}.yaml": text})
    return id


def flow_with(call, kind="json"):
    unsure = UNSURE if "unsure" in call else ""
    return FLOW.replace("CALL", call).replace("KIND", kind) + unsure


def begin(site, flow):
    id = f"f{uuid.uuid4().hex[:8]}"
    chat = site.chat(site.add_agent(flows={id: flow}), flow=id)
    chat.flow = id
    return chat


def calling(site, api, call, kind="json"):
    return begin(site, flow_with(f"type: http, connection: {connect(site, api)}, {call}", kind))


def repairs(site, chat):
    listed = site.admin.get("/repairs").raise_for_status().json()["repairs"]
    return [item for item in listed if item["conversationId"] == chat.id]


def test_a_safe_request_is_tried_again_under_one_key_and_a_post_is_not(shared):
    busy = Served(503, headers={"Retry-After": "0.1"})
    with OutsideApi(busy, HANG_UP, Served(200, 7)) as api:
        assert calling(shared, api, "method: PUT, body: pii_word").say("oak")["reply"] == "Got 7."
        assert len({one.headers["Idempotency-Key"] for one in api.seen}) == 1
        for call, step, reply, requests in [
            ("path: /a", busy, "Failed.", 3),
            ("path: /a", Served(429, headers={"Retry-After": "3600"}), "Failed.", 1),
            (POST, busy, "Failed.", 1),
            ("method: PUT, retries: 1, on_unknown: unsure", HANG_UP, "Unknown.", 2),
        ]:
            api.script, api.seen = [step], []
            assert (calling(shared, api, call).say("oak")["reply"], len(api.seen)) == (
                reply,
                requests,
            )


def test_a_lost_post_goes_to_repair_with_its_values_masked(shared):
    with OutsideApi(HANG_UP, Served(201)) as api:
        chat = calling(shared, api, POST)
        assert (chat.say("oak & elm")["reply"], len(api.seen)) == ("Unknown.", 1)
        assert "elm" not in shared.client_for("viewer").get("/repairs").raise_for_status().text
        (item,) = repairs(shared, chat)
        assert shared.admin.post(f"/repairs/{item['id']}", json={"action": "retry"}).json()["ok"]
    assert api.lines == ["POST /api/b/oak%20%26%20elm"] * 2
    assert api.seen[0].headers["Idempotency-Key"] == api.seen[1].headers["Idempotency-Key"]


@pytest.mark.slow
def test_a_post_whose_worker_is_killed_is_not_sent_again_and_a_put_is(own):
    own.start()
    held = Event()
    with OutsideApi(held) as posted, OutsideApi(held, Served(200, 7)) as put:
        post_chat, put_chat = calling(own, posted, POST), calling(own, put, "method: PUT")
        post_chat.send("oak")
        put_chat.send("oak")
        eventually(lambda: posted.seen and put.seen)
        own.workers.pop().kill()
        own.start_worker()
        assert (post_chat.answers()[-1], put_chat.answers()[-1]) == ("Unknown.", "Got 7.")
        held.set()
    assert (len(posted.seen), len(put.seen), len(repairs(own, post_chat))) == (1, 2, 1)


def test_an_undo_is_retried_counts_gone_as_undone_and_otherwise_goes_to_repair(shared):
    made = Served(201, {"id": 9007199254740993})
    with OutsideApi(made, Served(503), Served(404), made, Served(403)) as api:
        undone, stuck = calling(shared, api, POST + UNDO), calling(shared, api, POST + UNDO)
        undone.say("oak")
        assert "Undone." in undone.say("cancel")["reply"]
        stuck.say("oak")
        assert "Undone." not in stuck.say("cancel")["reply"]
    assert api.lines[1:3] == ["DELETE /api/b/9007199254740993"] * 2
    assert [[item["kind"] for item in repairs(shared, c)] for c in (undone, stuck)] == [
        [],
        ["undo"],
    ]


@pytest.mark.parametrize("node", ["http", "webhook"])
def test_a_slot_gets_the_reply_as_it_was_sent(shared, node):
    latin2 = {"Content-Type": "text/plain; charset=ISO-8859-2"}
    with OutsideApi() as api:
        target = f"url: '{api.url}'" if node == "webhook" else f"connection: {connect(shared, api)}"
        for kind, served, value in [
            ("text", Served(200, "Łódź".encode("iso-8859-2"), latin2), "Łódź"),
            ("text", Served(200, b"7.50\n", latin2), "7.50"),
            ("text", Served(200, "7.50"), "7.50"),
            ("number", Served(200, b"7.50", latin2), 7.5),
            ("json", Served(200, '{"a": 1}'.encode("utf-8-sig")), {"a": 1}),
        ]:
            api.script = [served]
            chat = begin(shared, flow_with(f"type: {node}, {target}", kind))
            chat.say("oak")
            assert shared.admin.get(f"{chat.path}/audit").json()["writes"][-1]["new"] == value
        api.script = [Served(200, ["x" * 70_000])]
        assert begin(shared, flow_with(f"type: {node}, {target}")).say("oak")["reply"] == "Failed."
    assert "must be at most 16,384 bytes" in shared.workers[0].output


def test_awkward_json_survives_storage_and_is_sent_on_unchanged(shared):
    awkward = {
        "$id": "1",
        "n": 9007199254740993,
        "a.b": {"$ref": "x", "$id": 2, "$db": "d", "z": 1},
        "c": [{"$id": 2, "$ref": "x"}, {"$ref": "3"}, {"$date": 1}],
    }
    with OutsideApi(Served(200, {"junk": "x" * 500_000, "kept": awkward}), Served(204)) as api:
        http = f"type: http, connection: {connect(shared, api)}"
        flow = flow_with(f"{http}, pick: reply.kept").replace("next: done", "next: send")
        body = """{all: result, next: result.n + 1, id: "result['$id']"}"""
        chat = begin(shared, f"{flow}  send: {{{http}, method: POST, body: {body}, next: done}}")
        chat.say("oak")
        # A closed workflow has only the record to go on from.
        chat.post("close")
        assert chat.say("yes")["reply"] == "Bye."
    assert json.loads(api.seen[1].body) == {"all": awkward, "next": 9007199254740994, "id": "1"}
    assert "9007199254740993" in shared.admin.get(f"{chat.path}/audit").raise_for_status().text


def test_sandboxes_forks_saved_tests_and_backtests_keep_the_status_and_send_nothing(shared):
    with OutsideApi(Served(404)) as api:
        call = f"type: http, connection: {connect(shared, api)}, on_status: {{404: done}}"
        chat = begin(shared, flow := flow_with(call))
        assert chat.say("oak")["reply"] == "Bye."
        stubbed = {"flow": chat.flow, "stubs": {"call": {"status": 404}}}
        for made in (
            shared.admin.post("/sandboxes", json=stubbed),
            shared.admin.post(f"{chat.path}/fork", json={"turn": 1}),
        ):
            assert Chat(shared.admin, made.json()["id"]).say("elm")["reply"] == "Bye."
        saved = shared.admin.post(f"{chat.path}/flow-test", json={"name": "Gone"}).json()
        assert "status: 404" in saved["source"]
        ran = shared.admin.post(f"/flows/{chat.flow}/tests/run", json={"source": flow}).json()
        assert [test["failure"] for test in ran["tests"]] == [None]
        draft = flow.replace("404: done", "410: done")
        report = shared.admin.post(f"/flows/{chat.flow}/backtest", json={"source": draft})
        assert "would go to failed" in report.text
    assert len(api.seen) == 1


def test_an_operation_is_a_tool_for_agents_and_tool_nodes(shared, provider):
    operations = """operations:
      - {name: find_one, path: "/b/{id}", parameters: {properties: {id: {maxLength: 9}}}}
      - {name: make_one, method: POST, needs_approval: true, parameters: {properties: {n: {}}}}
    """
    with OutsideApi(Served(200, 7), Served(200, 8), HANG_UP) as api:
        id = connect(shared, api, operations)
        chat = begin(shared, flow_with("type: tool, tool: find_one, args: {id: pii_word}"))
        assert chat.say("oak")["reply"] == "Got 7."
        uses = [Use("find_one", id="a/b"), Use("find_one", id="x" * 10), Use("make_one", n=1)]
        question = provider.script(Answer(uses), Answer(["Hm."]))
        chat = shared.chat(shared.add_agent(tools=["find_one", "make_one"]))
        chat.say(question)
        assert not [line for line in api.lines if "POST" in line]
        listed = shared.admin.get("/approvals", params={"conversationId": chat.id}).json()
        shared.admin.post(
            f"/approvals/{listed['approvals'][0]['id']}", json={"decision": "approve"}
        )
        eventually(lambda: chat.answers() == ["Hm."])
    found, refused, lost = provider.calls_about(question)[-1].texts("tool")
    assert (found, "too long" in refused, lost.startswith("Unknown")) == ("8", True, True)
    assert api.lines == ["GET /api/b/oak", "GET /api/b/a%2Fb", "POST /api"]
    assert shared.admin.delete(f"/connections/{id}").json()["code"] == "in_use"


def test_only_an_admin_edits_a_connection_and_not_away_while_it_is_in_use(shared):
    designer = shared.client_for("designer")
    with OutsideApi() as api:
        id = connect(shared, api)
    path, fields = f"/connections/{id}", {"url": api.url}
    text = (Path(__file__).parents[1] / "support/clinic_api.yaml").read_text()
    document = {"document": text, "prefix": "clinic_"}
    refusals = [
        designer.post("/connections", json=fields),
        designer.put(path, json=fields),
        designer.patch(path, json=fields),
        designer.delete(path),
        designer.post("/project", json={"files": {f"connections/{id}.yaml": f"url: {api.url}"}}),
        designer.post("/connections/openapi", json=document),
    ]
    assert {response.status_code for response in refusals} == {403}
    operations = shared.admin.post("/connections/openapi", json=document).json()["operations"]
    shared.admin.patch(path, json={"operations": operations}).raise_for_status()
    assert designer.get(path).json()["operations"] == operations
    assert "listTimes" in designer.get("/project").json()["files"][f"connections/{id}.yaml"]
    begin(shared, flow_with(f"type: http, connection: {id}"))
    assert shared.admin.delete(path).json()["code"] == "in_use"


def test_a_designer_tries_what_the_connection_allows_and_sees_no_secret(shared):
    designer = shared.client_for("designer")
    with OutsideApi(lambda seen: Served(200, {"key": seen.headers["X-Key"], "n": 1})) as api:
        path = f"/connections/{connect(shared, api)}"
        read = {"request": {"path": "/b/{{ id }}", "pick": "reply.n"}, "slots": {"id": "a/b"}}
        tried = designer.post(f"{path}/try", json=read).json()
        assert tried["reply"] == {"key": "[secret]", "n": 1}
        assert [tried[key] for key in ("status", "size", "picked", "problem")] == [200, 27, 1, None]
        for wrong in ({"slots": {"id": ".."}}, {"request": {"query": {"a": "1 +"}}}):
            assert "Nothing was sent" in designer.post(f"{path}/try", json=read | wrong).text
        write = {"request": {"method": "POST", "reads_only": True}}
        assert designer.post(f"{path}/try", json=write).status_code == 403
        shared.admin.patch(path, json={"designersMayTry": "anything"}).raise_for_status()
        assert designer.post(f"{path}/try", json=write).json()["status"] == 200
    assert api.lines == ["GET /api/b/a%2Fb", "POST /api"]
    assert api.seen[0].headers["X-Key"] == PROVIDER_KEY
    assert PROVIDER_KEY not in shared.workers[0].output
