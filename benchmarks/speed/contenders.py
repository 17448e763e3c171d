"""Everything that is compared, started side by side, and one way to talk to each."""

import json
import sys
import uuid
from contextlib import contextmanager
from itertools import cycle
from types import SimpleNamespace

from benchmarks.stack import deployment
from benchmarks.wire import Connection
from tests.support.processes import ROOT, TURNKEEPER, Server

CONTEXT_MESSAGES = 20
FLOW_STEPS = 10
QUESTION = {"text": "Which plan would suit a team of twelve that mostly works remotely?"}


def project(provider_url):
    flow = {
        "name": "Counting",
        "slots": {f"n{step}": {"type": "integer"} for step in range(FLOW_STEPS + 1)},
        "start": "n0",
        "nodes": {
            f"n{step}": {
                "type": "question",
                "slot": f"n{step}",
                "ask": "How many?",
                "next": f"n{step + 1}",
            }
            for step in range(FLOW_STEPS + 1)
        }
        | {f"n{FLOW_STEPS + 1}": {"type": "end"}},
    }
    # The peer writes no titles or summaries. The limits are counted, but are out of reach.
    conversations = {
        "context_messages": CONTEXT_MESSAGES,
        "auto_title": False,
        "auto_summary": False,
        # Or waiting conversations would close in the middle of a long run.
        "idle_seconds": 86_400,
    }
    files = {
        "llms/main.yaml": {"vendor": "openai_compat", "url": f"{provider_url}/v1", "model": "m"},
        "agents/a.yaml": {
            "name": "A",
            "system_prompt": "Help.",
            "llm": "main",
            "public": True,
            "flows": ["count"],
        },
        "flows/count.yaml": flow,
        "settings.yaml": {
            "conversations": conversations,
            "limits": {"visitor_tokens_per_day": 10**12},
        },
    }
    return {path: json.dumps(content) for path, content in files.items()}


def start_module(stack, name, *arguments):
    module = f"benchmarks.speed.{name}"
    server = Server("-m", module, *arguments, command=sys.executable, cwd=ROOT)
    return stack.enter_context(server).ready().url


@contextmanager
def turnkeeper(pace=""):
    """One API and one worker, started by the installed command, and the provider's address."""
    limit = {"TURNKEEPER_LIMITS__VISITOR_REQUESTS_PER_MINUTE": 10**9}
    with deployment(command=TURNKEEPER, **limit) as site:
        provider = start_module(site, "provider")
        yield site.start(project(provider + pace)), provider


@contextmanager
def side_by_side():
    with turnkeeper() as (site, provider):
        peer = "peer", site.settings["mongodb_url"], provider, CONTEXT_MESSAGES
        yield SimpleNamespace(
            site=site,
            provider=provider,
            floor=start_module(site, "floor", site.settings["temporal_address"]),
            # As many processes as Turnkeeper has.
            peers=cycle([start_module(site, *peer) for _ in range(2)]),
        )


class Talk:
    """One conversation, on a connection of its own."""

    def __init__(self, url, path=None):
        self.connection, self.path = Connection(url), path or f"/{uuid.uuid4().hex}"

    @classmethod
    async def with_turnkeeper(cls, site, **fields):
        talk, body = cls(site.api.url), {"agentId": "a", **fields}
        talk.id = (await talk.connection.json("POST", "/api/v1/conversations", body))["id"]
        talk.path = f"/api/v1/conversations/{talk.id}/messages"
        return talk

    async def turn(self):
        exchange = await self.connection.ask("POST", self.path, QUESTION, "text/event-stream")
        assert exchange.first_token, exchange.body
        return exchange

    async def flow_step(self):
        exchange = await self.connection.ask("POST", self.path, {"text": "12"})
        assert json.loads(exchange.body)["reply"] == "How many?", exchange.body
        return exchange
