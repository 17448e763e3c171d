"""Markers are planted in a conversation, and then looked for wherever they must not be."""

import json
import re
from itertools import product

import pytest

from api.http.app import _with_routes
from api.http.arguments.body import JsonBody, RawBody
from api.http.endpoint import endpoint_of
from tests.support.client import Chat
from tests.support.deployment import TOOL_PROJECT, Deployment
from tests.support.provider import Answer, Use
from tests.support.receiver import Receiver
from tests.support.waiting import eventually
from tests.support.website import Page, Website
from turnkeeper.base.references import reference_to

SAID, FILED, RETURNED, REPLIED = "zebrasaid", "zebrafiled", "zebrareturned", "zebrareplied"
EMAIL, MISTYPED, PRIVATE = "zebra.mail@example.com", "zebra.typo@@example", "zebraprivate"
PERSONAL = ("zebra.mail", "zebra.typo", PRIVATE, "1984-02-29", "February 29th")
EVERY = ("zebra", "1984-02-29", "February 29th")
FLOW = """
name: Sign up
strictness: heuristic
slots:
  pii_email: {type: email}
  pii_born: {type: date}
  grade: {type: text, private: true}
  receipt: {type: json}
  copy: {type: text}
start: email
nodes:
  email: {type: question, slot: pii_email, ask: "Email?", next: born}
  born: {type: question, slot: pii_born, ask: "Born when, {{ pii_email | upper }}?", next: grade}
  grade: {type: set, slot: grade, value: "'zeb' + 'raprivate'", next: copy}
  copy: {type: set, slot: copy, value: "'To ' + pii_email", next: hook}
  hook: {type: webhook, url: "RECEIVER", into: receipt, next: refused}
  refused: {type: webhook, url: "RECEIVER", next: review, on_error: review}
  review: {type: approval, request: "Let {{ pii_email }} in, as {{ grade }}?",
           approved: done, rejected: done}
  done: {type: end, say: "Welcome, {{ pii_email }}."}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    with (
        Website({"/v1/traces": Page()}) as collector,
        Receiver(200, 400, body=json.dumps({"code": REPLIED}).encode()) as receiver,
        Deployment(
            services,
            provider,
            OTEL_EXPORTER_OTLP_ENDPOINT=collector.url,
            OTEL_BSP_SCHEDULE_DELAY=200,
            TURNKEEPER_LOG_LEVEL="DEBUG",
        ) as site,
    ):
        site.start_with_tools(TOOL_PROJECT)
        site.collector = collector
        site.apply({"personas/warm.yaml": "name: Warm"})
        flows = {"signup": FLOW.replace("RECEIVER", receiver.url)}
        site.agent = site.add_agent(flows=flows, tools=["repeat"])
        yield site


def plant(site, provider):
    """Return the conversation, its file's id, and what a viewer's stream had meanwhile."""
    chat = site.chat(site.agent, metadata={"note": SAID})
    with Chat(site.client_for("viewer"), reference_to(chat.id)).following() as watched:
        uses = Answer([Use("repeat", text=RETURNED, times=1)])
        question = provider.script(uses, Answer(["Noted."]), message=SAID)
        (file,) = chat.attach(question, {"a.txt": FILED.encode()}).json()["files"]
        chat.post("flows", flow="signup")
        for reply in (MISTYPED, f"It is {EMAIL}", "February 29th, 1984"):
            chat.say(reply)
        (approval,) = site.admin.get("/approvals").json()["approvals"]
        site.admin.post(f"/approvals/{approval['id']}", json={"decision": "approve"})
        chat.say(provider.script(Answer(["To zebra.", "mail@example.com"]), message="Where to?"))
        watched.until("complete", 6)
    chat.post("close")
    site.admin.post("/enrichment").raise_for_status()
    return chat, file["id"], str(watched.events)


def responses(site, http, names, file):
    """Of every route that the application has, with each way of naming the conversation."""
    ids = (*names, *(f"{name}-4" for name in names), "signup", file)
    bodies = (
        {"turn": 5},
        {"name": "Saved"},
        {"source": site.admin.get("/flows/signup").json()["source"]},
    )
    app = _with_routes()
    for rule in app.url_map.iter_rules():
        tried = bodies if _may_read_a_body(app.view_functions[rule.endpoint]) else bodies[:1]
        for method, id in product(
            rule.methods - {"HEAD", "OPTIONS"}, ids if rule.arguments else [""]
        ):
            # A designer may remove or replace the flow, and an operator see all by taking over.
            if (id == "signup" and method in ("PUT", "DELETE")) or "takeover" in rule.rule:
                continue
            url = site.api.url + re.sub(r"<[^>]+>", id, rule.rule)
            for query, body in _variations(method, names[0], tried):
                status, text = _answer_to(http, method, url, query, body)
                yield f"{method} {url} {query} {body}", text
                # No query changes who may ask, or what an id names.
                if method == "GET" and not query and status in (401, 403, 404):
                    break
                # The role is checked before the body is read.
                if re.search("This takes the role|Send the admin key", text) and status >= 400:
                    break


def _may_read_a_body(view):
    endpoint = endpoint_of(view)
    return not endpoint or any(isinstance(s, JsonBody | RawBody) for s in endpoint.sources)


def _variations(method, name, bodies):
    if method != "GET":
        return [({}, body) for body in bodies]
    queries = {}, {"unmask": "true"}, {"conversationId": name, "status": "approved"}
    return [(query, None) for query in (*queries, {"by": "userId"}, {"nsfilter": "default"})]


def _answer_to(http, method, url, query, body):
    with http.stream(method, url, params=query, json=body) as response:
        assert response.status_code != 500, url
        if "event-stream" not in response.headers.get("Content-Type", ""):
            text = response.read().decode(errors="replace") + str(response.headers)
            return response.status_code, text
        lines = []
        for line in response.iter_lines():
            lines.append(line)
            if re.match('data: {"(slots|id":"[^"]*","status)', line):
                break
        return response.status_code, "\n".join(lines)


def found_in(text, markers):
    return [marker for marker in markers if marker.lower() in text.lower()]


def stores(site):
    for name in site.database.list_collection_names():
        yield name, str(list(site.database[name].find()))
    read = {b"stream": site.valkey.xrange, b"hash": site.valkey.hgetall, b"string": site.valkey.get}
    for key in site.valkey.keys(f"{site.name}:*"):
        yield key, str(read.get(site.valkey.type(key), str)(key))


@pytest.mark.slow
def test_markers_reach_only_those_who_may_see_them_and_erasure_leaves_none(site, provider):
    chat, file, streamed = plant(site, provider)
    reference, credentials = reference_to(chat.id), (chat.id, file)
    example = {"question": SAID, "answer": "Noted.", "conversation": chat.id}
    site.admin.patch("/personas/warm", json={"examples": [example]}).raise_for_status()
    site.admin.post(f"{chat.path}/flow-test", json={"name": "Kept"}).raise_for_status()
    site.admin.post(f"{chat.path}/fork", json={"turn": 5}).raise_for_status()
    whole = site.admin.get(chat.path).text + site.admin.get(f"/files/{file}/a.txt").text
    assert len(found_in(whole, (*PERSONAL, SAID, FILED, RETURNED, REPLIED))) == 9

    assert SAID in streamed
    assert not found_in(streamed, (*PERSONAL, FILED, *credentials))
    for role in (None, "monitor", "viewer", "operator", "designer"):
        http = site.client_for(role) if role else site.visitor
        names = (reference, chat.id) if role else (reference,)
        hidden = EVERY if role in (None, "monitor") else (*PERSONAL, FILED)
        seen = dict(responses(site, http, names, file if role else "none"))
        leaks = {
            asked: found
            for asked, text in seen.items()
            if (found := found_in(text, (*hidden, *(c for c in credentials if c not in asked))))
        }
        assert (role, leaks) == (role, {})
        assert any(SAID in text for text in seen.values()) == (hidden is not EVERY)

    sent = [json.dumps(call.body) for call in provider.calls if "Where to?" in str(call.prompt)]
    assert sent
    assert not found_in("".join(sent[:1]), PERSONAL)
    eventually(lambda: any(reference.encode() in r.body for r in site.collector.requests))
    site.admin.delete(chat.path, params={"wait": "true"}).raise_for_status()
    observed = {
        "logs": site.api.output + site.workers[0].output,
        "traces": str([request.body for request in site.collector.requests]),
        "metrics": site.admin.get(f"{site.api.url}/metrics").text,
    }
    assert not {
        n: f for n, text in observed.items() if (f := found_in(text, (*EVERY, *credentials)))
    }

    eventually(lambda: not site.database.conversations.find_one({"erased.swept": False}))
    assert [name for name, text in stores(site) if found_in(text, EVERY)] == []
    assert (site.histories(chat), site.database.flow_tests.count_documents({})) == ([], 0)
