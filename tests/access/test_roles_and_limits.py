"""What each kind of caller can reach, and how much a visitor may ask for."""

import re
import time
from collections import defaultdict

import pytest
from pymongo.errors import NetworkTimeout

from api.http.app import create_app
from api.http.roles import allowed_on
from api.http.staff_view import StaffView
from tests.flows.test_approvals_and_timers import REVIEW
from tests.support.client import Chat
from tests.support.deployment import basic_project
from tests.support.processes import http_client, run
from tests.support.provider import Answer
from turnkeeper.base.errors import RefusedError
from turnkeeper.base.references import reference_to
from turnkeeper.base.settings import Limits
from turnkeeper.conversations.intake import allowances

CHAT = "/conversations/{id}"
VISITOR = {
    *(
        f"GET {path}"
        for path in (
            "/catalog",
            "/csrf",
            "/session",
            "/schemas/{kind}.json",
            "/healthz",
            "/readyz",
            "/models",
            "/models/{id}",
        )
    ),
    *(f"GET {CHAT}{rest}" for rest in ("", "/events", "/slots", "/slots/events")),
    *(f"POST {CHAT}/{verb}" for verb in ("messages", "flows", "stop", "compact", "close")),
    *(f"POST {CHAT}/{noun}" for noun in ("feedback", "identity", "links")),
    *(f"{method} {CHAT}" for method in ("PATCH", "DELETE")),
    *(
        f"POST /{chat}"
        for chat in ("llm/{id}/chat", "llm/{id}/semantic-chat", "ai-agent/{id}/chat")
    ),
    *(
        f"GET /{chat}/context-info"
        for chat in ("llm/{id}/chat", "llm/{id}/semantic-chat", "ai-agent/{id}/chat")
    ),
    *(
        "GET /files/{id}/{name}",
        "GET /sites/{id}/search",
        "GET /sites/{id}/facets",
        f"GET {CHAT}/sources/{{number}}",
        "DELETE /session",
    ),
    *(
        "POST /conversations",
        f"PATCH {CHAT}/slots",
        "POST /agents/{id}/ag-ui",
        "POST /chat/completions",
        "POST /channels/{id}/messages",
    ),
}
READING_POSTS = {
    *("POST /slots/try", "POST /flows/{id}/check", "POST /flows/{id}/tests/run"),
    *(f"POST /flows/{{id}}/improvements/{missed}" for missed in ("replies", "messages")),
}
PUBLIC = {
    *(f"GET /{path}" for path in ("csrf", "session", "schemas/{kind}.json", "healthz", "readyz")),
    "DELETE /session",
    "POST /channels/{id}/messages",
}
FIGURES = {
    f"GET /system/chat-analytics/{path}"
    for path in (
        *("health", "sessions", "aggregate", "timeseries", "scorecard", "tool-latency"),
        *("funnel/{flow}", "experiment/{key}/significance", "feedback", "feedback/timeseries"),
        *("costs", "budgets", "first-response"),
    )
}
DECIDING = {"POST /approvals/{id}", f"POST {CHAT}/resume", f"POST {CHAT}/handback"}
OPERATING = {
    "POST /repairs/{id}",
    f"POST {CHAT}/takeover",
    *(f"POST {CHAT}/{verb}" for verb in ("replies", "assign", "transfer", "notes", "read")),
    *(f"POST {CHAT}/summary", "PUT /saved-replies/{id}", "DELETE /saved-replies/{id}"),
    f"POST {CHAT}/scheduled-flows/{{number}}/cancel",
}
ADMIN_ALONE = {
    *(
        "GET /keys",
        "POST /keys",
        "DELETE /keys/{name}",
        "DELETE /people/{id}",
        "POST /codec/decode",
        f"GET {CHAT}/history.json",
    ),
    *(
        "POST /project",
        "POST /enrichment",
        "POST /retention",
        "DELETE /users/{id}",
        "DELETE /contacts/{id}",
        "DELETE /contacts/{id}/addresses/{address}",
        "GET /contacts/{id}/export",
        f"DELETE {CHAT}",
        "POST /llm-instances/{id}/test",
        "POST /mcp-servers/{id}/test",
        "POST /connections/openapi",
        *("POST /channels", "POST /channels/{id}/test"),
        *(f"{method} /channels/{{id}}" for method in ("PUT", "PATCH", "DELETE")),
    ),
    *(f"POST /schedules/{{id}}/{verb}" for verb in ("pause", "resume", "run")),
    *(f"POST /{kind}" for kind in ("llm-instances", "mcp-servers", "connections", "subscriptions")),
    *(
        f"{method} /{kind}/{{id}}"
        for kind in ("llm-instances", "mcp-servers", "connections", "subscriptions")
        for method in ("PUT", "PATCH", "DELETE")
    ),
}


def key_for(deployment, role):
    made = run("keys", "add", role, "--role", role, "--url", deployment.api.url)
    return {"Authorization": f"Bearer {made.stdout.strip()}"}


def reachable(site, headers):
    """By id that nothing has, so that whatever is let in does nothing."""
    found, values = set(), defaultdict(lambda: "nothing")
    with http_client(site.api.url, headers=headers) as http:
        for path, methods in http.get("/openapi.json").json()["paths"].items():
            for method in methods:
                response = http.request(method, path.format_map(values))
                assert response.status_code != 500, (method, path)
                if response.status_code not in (401, 403):
                    found.add(f"{method.upper()} {re.sub(r'^(/aisvc)?(/api)?(/v[12])?', '', path)}")
    return found


def test_every_route_takes_the_role_that_it_should(own):
    own.start()
    visitor, monitor, viewer, designer, operator, admin = (
        reachable(own, key_for(own, role) if role else {})
        for role in (None, "monitor", "viewer", "designer", "operator", "admin")
    )
    assert visitor == VISITOR
    reading = {route for route in admin - ADMIN_ALONE if route.startswith("GET")}
    assert monitor == PUBLIC | FIGURES
    assert viewer == PUBLIC | reading | READING_POSTS
    assert operator == viewer | DECIDING | OPERATING
    assert admin - designer == ADMIN_ALONE | OPERATING
    assert own.visitor.get(f"{own.api.url}/metrics").status_code == 401


def test_every_route_says_who_may_use_it_and_one_that_does_not_is_refused(shared):
    async def ask(backend):
        app = create_app(backend, "key")
        silent = [name for name, view in app.view_functions.items() if not allowed_on(view).roles]
        app.add_url_rule("/new", view_func=lambda: "Open to all")
        answer = await app.test_client().get("/new", headers={"Authorization": "Bearer key"})
        return silent, answer.status_code

    assert shared.with_backend(ask) == ([], 403)


def test_an_outage_while_a_response_is_masked_gives_503_and_shows_nothing(shared, monkeypatch):
    origin = "https://shop.example"
    chat = shared.chat(shared.add_agent(origins=[origin]))
    headers = {"Authorization": f"Bearer {shared.client_for('viewer').key}", "Origin": origin}

    async def time_out(*_):
        raise NetworkTimeout("timed out")

    async def read(backend):
        path = f"/api/v1/conversations/{reference_to(chat.id)}"
        response = await create_app(backend, "key").test_client().get(path, headers=headers)
        return response.status_code, response.headers, await response.get_json()

    # A real outage would be met earlier, by the route itself.
    monkeypatch.setattr(StaffView, "shown", time_out)
    status, given, problem = shared.with_backend(read)
    assert (status, problem["detail"]) == (503, "MongoDB cannot be reached. Try again.")
    assert (given["Retry-After"], given["Access-Control-Allow-Origin"]) == ("1", origin)


def test_a_designer_decides_only_in_a_test_chat_and_a_revoked_key_ends_its_sessions(shared):
    designer = key_for(shared, "designer")
    agent = shared.add_agent(flows={"review": REVIEW.replace("TIMEOUT", "1h")})
    with http_client(shared.admin.base_url) as http:
        session = http.post("/session", json={"key": designer["Authorization"].split()[1]}).json()
        http.headers["X-XSRF-TOKEN"] = session["csrfToken"]
        sandbox = Chat(http, http.post("/sandboxes", json={"flow": "review"}).json()["id"])
        for chat, status in ((sandbox, 200), (shared.chat(agent, flow="review"), 403)):
            chat.say("5")
            (wait,) = http.get("/approvals", params={"conversationId": chat.id}).json()["approvals"]
            assert (
                http.post(f"/approvals/{wait['id']}", json={"decision": "approve"}).status_code
                == status
            )
        assert "designer" in run("keys", "list", "--url", shared.api.url).stdout
        run("keys", "remove", "designer", "--url", shared.api.url)
        assert http.get("/flows").status_code == 401
    assert shared.visitor.get("/flows", headers=designer).status_code == 401


@pytest.fixture
def limited(own, provider):
    del own.variables["TURNKEEPER_LIMITS__VISITOR_REQUESTS_PER_MINUTE"]
    return lambda limits: own.start(
        basic_project(provider) | {"settings.yaml": f"limits: {limits}"}
    )


@pytest.mark.slow
def test_requests_are_counted_by_address_across_api_processes(limited):
    site = limited({"visitor_requests_per_minute": 5})
    apis = [site.api, site.start_api()]
    # More than two windows' worth, in case a minute ends meanwhile.
    answers = [apis[n % 2].visitor.get("/catalog") for n in range(11)]
    refused = [answer for answer in answers if answer.status_code == 429]
    assert refused[0].json()["code"] == "rate_limited"
    assert 0 < int(refused[0].headers["Retry-After"]) <= 60
    assert answers[0].status_code == site.admin.get("/catalog").status_code == 200
    assert (
        site.visitor.get("/catalog", headers={"X-Forwarded-For": "203.0.113.7"}).status_code == 200
    )


def test_an_answer_that_a_retry_finds_stored_is_charged_once(shared):
    limits = Limits(visitor_tokens_per_day=100)

    async def spend(backend):
        counters = backend.streams.counters
        for _ in range(2):
            await allowances.spend_tokens(counters, "retried", "first-answer", 60)
        await allowances.require_tokens(counters, limits, "retried")
        await allowances.spend_tokens(counters, "retried", "second-answer", 60)
        with pytest.raises(RefusedError, match="used up"):
            await allowances.require_tokens(counters, limits, "retried")

    shared.with_backend(spend)


@pytest.mark.slow
def test_a_visitors_tokens_run_out_across_conversations_and_then_everyones(limited, provider):
    site = limited({"visitor_tokens_per_day": 100, "all_visitors_tokens_per_day": 200})
    costly = provider.script(Answer(["Long."], usage=(90, 20)))

    def chat_from(address):
        created = site.visitor.post(
            "/conversations", json={"agentId": "sales"}, headers={"X-Forwarded-For": address}
        )
        return Chat(site.visitor, created.json()["id"])

    def spend(chat):
        chat.say(costly, id="costly")
        chat.post("close")

    spend(first := chat_from("203.0.113.1"))
    assert chat_from("203.0.113.1").post("messages", text="More").json()["code"] == "budget_spent"
    assert first.say(costly, id="costly")["reply"] == "Long."
    spend(chat_from("203.0.113.2"))
    assert chat_from("203.0.113.3").post("messages", text="Me?").status_code == 429
    assert Chat.begin(site.admin).say("Me")["reply"] == "You said: Me"


@pytest.mark.parametrize("how", ["key removed", "signed out"])
def test_a_stream_ends_with_its_holders_access(shared, how):
    chat = Chat.begin(shared.admin, shared.add_agent(public=False))
    name = how.replace(" ", "-")
    key = shared.admin.post("/keys", json={"name": name, "role": "viewer"}).json()["key"]
    with http_client(shared.api.url + "/api/v1") as http:
        if how == "signed out":
            token = http.post("/session", json={"key": key}).json()["csrfToken"]
        else:
            http.headers["Authorization"] = f"Bearer {key}"
        with http.stream("GET", f"/conversations/{reference_to(chat.id)}/events") as stream:
            lines = stream.iter_lines()
            assert "event: snapshot" in lines
            if how == "signed out":
                http.delete("/session", headers={"X-XSRF-TOKEN": token}).raise_for_status()
            else:
                shared.admin.delete(f"/keys/{name}").raise_for_status()
            # Access is checked each second.
            time.sleep(1.1)
            chat.say("For admins only")
            assert not any("For admins only" in line for line in lines)
