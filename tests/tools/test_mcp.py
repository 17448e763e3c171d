"""Tools and brand context from a real MCP server."""

import socket
import sys
import time
from contextlib import ExitStack
from threading import Event

import pytest

from tests.support.deployment import TOOL_PROJECT
from tests.support.processes import Process, dead_port
from tests.support.provider import Answer, Use
from tests.support.waiting import eventually
from tests.tools.gateway import Gateway

STDIO = {"command": sys.executable, "args": ["shop_server.py"], "env": {"SHOP": "Porto"}}


def add_server(site, **fields):
    return site.admin.post("/mcp-servers", json=fields).raise_for_status().json()["id"]


@pytest.fixture(scope="module")
def stdio(shared):
    return add_server(shared, **STDIO, passEnv=["PROVIDER_KEY"])


def use(chat, provider, *uses):
    question = provider.script(Answer(list(uses)), Answer(["Done."]))
    assert chat.say(question)["reply"] == "Done."
    return provider.calls_about(question)[-1]


def test_a_stdio_servers_tools_are_offered_and_called(shared, provider, stdio):
    chat = shared.chat(shared.add_agent(mcp_servers=[stdio]))
    call = use(
        chat, provider, Use("stock", item="tea"), Use("stock", item="unicorn"), Use("whoami")
    )
    found, failed, variables = call.texts("tool")
    assert call.tools["stock"]["description"] == "How many of an item are in stock."
    assert found == "12 of tea in Porto"
    assert "We have never sold those." in failed
    assert "PROVIDER_KEY" in variables
    assert "TURNKEEPER" not in variables


def test_a_server_that_dies_in_a_call_is_reported_and_started_again(shared, provider, stdio):
    chat = shared.chat(shared.add_agent(mcp_servers=[stdio]))
    use(chat, provider, Use(f"{stdio}__orders_crash"))
    assert chat.view()["toolCalls"][0]["status"] == "unknown"
    assert use(chat, provider, Use("stock", item="tea")).texts("tool")[-1] == "12 of tea in Porto"


@pytest.mark.slow
def test_a_global_http_server_is_reached_with_its_stored_key(shared, provider):
    with ExitStack() as holding:
        port = dead_port(holding)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    fields = {"url": f"http://127.0.0.1:{port}/mcp", "global": True, "tools": ["whoami"]}
    id = add_server(shared, **fields, apiKey="s3cret")
    try:
        # The second time, the worker holds a connection to a server that has been restarted.
        for _ in range(2):
            with Process(TOOL_PROJECT / "shop_server.py", port, command=sys.executable) as server:
                eventually(listening)
                call = use(shared.chat(), provider, Use("whoami"))
                assert (list(call.tools), call.texts("tool")) == (["whoami"], ["Bearer s3cret"])
                server.kill()
        shared.admin.patch(f"/mcp-servers/{id}", json={"enabled": False})
        (answer,) = shared.chat().say("hello")["messages"]
        assert answer["notices"] == []
    finally:
        shared.admin.delete(f"/mcp-servers/{id}")


def test_servers_that_are_down_do_not_take_the_turn_with_them(shared, provider, stdio):
    with ExitStack() as holding:
        refusing = add_server(shared, url=f"http://127.0.0.1:{dead_port(holding)}/mcp")
        missing = add_server(shared, command="no-such-program")
        chat = shared.chat(shared.add_agent(mcp_servers=[refusing, missing, stdio]))
        assert use(chat, provider, Use("stock", item="tea")).texts("tool") == ["12 of tea in Porto"]
    assert "is not available" not in str(chat.view())
    notices = " ".join(shared.admin.get(chat.path).json()["messages"][-1]["causes"])
    assert f"{refusing!r} is not available" in notices
    assert "its command cannot be run" in notices


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({}, "founded in 1887"),
        ({"resource": "brand://facts"}, "founded in 1887"),
        ({"tool": "stock", "arguments": {"item": "hope"}}, "12 of hope"),
    ],
)
def test_a_persona_takes_brand_context_from_a_server(shared, provider, stdio, source, expected):
    persona = {"name": "Informed", "brandContext": {"server": stdio, **source}}
    id = shared.admin.post("/personas", json=persona).raise_for_status().json()["id"]
    shared.chat(shared.add_agent(persona=id)).say(question := provider.script(Answer(["Hi."])))
    (call,) = provider.calls_about(question)
    assert expected in call.prompt[0][1]
    assert not call.tools


@pytest.fixture
def till(shared):
    with Gateway() as gateway:
        gateway.agent = shared.add_agent(mcp_servers=[add_server(shared, url=gateway.url)])
        yield gateway


@pytest.mark.parametrize("status", [500, 502, 504])
def test_a_gateways_error_after_the_call_is_an_unknown_outcome(shared, provider, till, status):
    till.statuses["tools/call"] = status
    (told,) = use(chat := shared.chat(till.agent), provider, Use("pay", sum=5)).texts("tool")
    assert (chat.view()["toolCalls"][0]["status"], till.payments) == ("unknown", [{"sum": 5}])
    assert "do not call it again" in told


def test_an_expired_session_is_begun_again_and_the_call_is_made_once(shared, provider, till):
    listed = Event()
    question = provider.script(Answer([listed, Use("pay", sum=1)]), Answer(["Done."]))
    (chat := shared.chat(till.agent)).send(question)
    eventually(lambda: provider.calls_about(question))
    till.sessions.clear()
    listed.set()
    assert (chat.answers(), till.payments) == (["Done."], [{"sum": 1}])
    assert provider.calls_about(question)[-1].texts("tool") == ["Paid."]


def test_a_refused_listing_leaves_others_calls_alone(shared, provider, till):
    till.gate = Event()
    question = provider.script(Answer([Use("pay", sum=2)]), Answer(["Done."]))
    (paying := shared.chat(till.agent)).send(question)
    eventually(lambda: till.payments)
    till.statuses["tools/list"] = 429
    # A list is kept for a second.
    time.sleep(1.1)
    (answer,) = shared.chat(till.agent).say("hello")["messages"]
    till.gate.set()
    assert (answer["notices"], till.statuses) == ([], {})
    assert paying.settled()["toolCalls"][0]["status"] == "ok"
