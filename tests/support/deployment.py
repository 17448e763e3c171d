"""API and worker processes of their own, on a database and a task queue of their own."""

import uuid
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pymongo
import redis

from tests.support.client import Chat
from tests.support.processes import ROOT, Process, Server, http_client
from tests.support.waiting import eventually, run_async
from turnkeeper.backend import open_backend
from turnkeeper.infra.environment import Connections

PAYLOAD_KEY = "a-payload-key-that-is-only-for-tests"
PROVIDER_KEY = "sk-right"
WEBHOOK_SECRET = "whsec_b25seSBmb3IgdGVzdHM="
TOOL_PROJECT = ROOT / "tests/support/project"
DEMO_FLOW = (ROOT / "examples/starter/flows/demo.yaml").read_text()
COUNTING = """
name: Counting until 0
slots: {n: {type: integer}}
start: ask
nodes:
  ask: {type: question, slot: n, ask: "How many?", next: more}
  more: {type: condition, when: "n > 0", then: ask, else: done}
  done: {type: end}
"""


def basic_project(provider):
    return {
        "llms/main.yaml": (
            f"vendor: openai_compat\nurl: {provider.url}/v1\nmodel: m\n"
            "api_key_env: PROVIDER_KEY\ndefault: true\n"
        ),
        "agents/sales.yaml": "name: Sales\nsystem_prompt: Sell.\npublic: true\nflows: [demo]\n",
        "flows/demo.yaml": DEMO_FLOW,
    }


class Deployment(ExitStack):
    def __init__(self, addresses, provider, **variables):
        super().__init__()
        self.name = f"test_{uuid.uuid4().hex[:12]}"
        self.provider = provider
        self.settings = {
            **addresses,
            "mongodb_database": self.name,
            "task_queue": self.name,
            "payload_key": PAYLOAD_KEY,
        }
        self.variables = {f"TURNKEEPER_{k.upper()}": v for k, v in self.settings.items()}
        self.variables |= {
            "PROVIDER_KEY": PROVIDER_KEY,
            "TURNKEEPER_WEBHOOK_SECRET": WEBHOOK_SECRET,
            "TURNKEEPER_IDENTITY_SECRET": PAYLOAD_KEY,
            # Or it would go off in whichever test is running at five past.
            "TURNKEEPER_ENRICHMENT__ENABLED": "false",
            # Every test is one visitor, and a hasty one.
            "TURNKEEPER_LIMITS__VISITOR_REQUESTS_PER_MINUTE": "0",
            "TURNKEEPER_QDRANT_PATH": self.enter_context(TemporaryDirectory()),
        }
        self.variables |= variables
        mongo = self.enter_context(pymongo.MongoClient(addresses["mongodb_url"], tz_aware=True))
        self.database = mongo[self.name]
        self.valkey = self.enter_context(redis.Redis.from_url(addresses["valkey_url"]))

    def start(self, files=None, workers=1):
        self.api = self.start_api()
        self.visitor, self.admin = self.api.visitor, self.api.admin
        self.apply(basic_project(self.provider) if files is None else files)
        self.workers = [self.start_worker() for _ in range(workers)]
        return self

    def start_with_tools(self, project):
        self.project = project
        self.start(workers=0).workers.append(self.start_worker("--project", project))
        return self

    def start_api(self, port=0, **variables):
        api = Server("api", f"--port={port}", **self.variables | variables)
        return self.enter_context(api).ready()

    def start_worker(self, *arguments, drain=0, **variables):
        worker = Process("worker", f"--drain={drain}", *arguments, **self.variables | variables)
        self.enter_context(worker).wait_for("worker is ready")
        return worker

    def apply(self, files, **options):
        response = self.admin.post("/project", json={"files": files, **options})
        assert response.status_code == 200, response.text
        return {c["file"]: (c["action"], c["version"]) for c in response.json()["changes"]}

    def add_agent(self, llm=None, flows=None, public=True, **fields):
        """Publish an agent with a model (YAML) and flows (id to YAML) of its own. Return its id."""
        id, flows = f"a{uuid.uuid4().hex[:8]}", flows or {}
        files = {f"flows/{name}.yaml": text for name, text in flows.items() if text}
        files[f"agents/{id}.yaml"] = (
            f"name: Agent\nsystem_prompt: Help.\npublic: {public}\nflows: [{', '.join(flows)}]\n"
        )
        files[f"agents/{id}.yaml"] += "".join(f"{k}: {v}\n" for k, v in fields.items())
        if llm:
            files[f"llms/{id}.yaml"] = llm
            files[f"agents/{id}.yaml"] += f"llm: {id}\n"
        self.apply(files)
        return id

    def client_for(self, role):
        """With a new key."""
        name = f"{role}-{uuid.uuid4().hex[:6]}"
        key = self.admin.post("/keys", json={"name": name, "role": role}).json()["key"]
        client = http_client(self.admin.base_url, headers={"Authorization": f"Bearer {key}"})
        client.key, client.key_name = key, name
        return self.enter_context(client)

    def add_public_model(self):
        fields = {"vendor": "openai_compat", "url": f"{self.provider.url}/v1", "model": "m"}
        created = self.admin.post(
            "/llm-instances", json={**fields, "public": True, "contextWindow": 64_000}
        )
        return created.raise_for_status().json()["id"]

    def index(self, site, files=None, **body):
        """Return the finished job."""
        parts = [("files", file) for file in (files or {}).items()]
        sent = {"data": body, "files": parts} if files else {"json": body}
        return self.finished(self.admin.post(f"/sites/{site}/documents", **sent))

    def finished(self, response):
        path = f"/index-jobs/{response.raise_for_status().json()['id']}"
        eventually(lambda: self.admin.get(path).json()["state"] == "done")
        return self.admin.get(path).json()

    def search(self, site, query, **options):
        response = self.admin.get(f"/sites/{site}/search", params={"q": query, **options})
        return response.raise_for_status().json()["results"]

    def analytics(self, path, **query):
        response = self.admin.get(f"{self.api.url}/api/system/chat-analytics/{path}", params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def configure(self, **conversation_settings):
        self.apply({"settings.yaml": f"conversations: {conversation_settings}"})

    def chat(self, agent="sales", **fields):
        return Chat.begin(self.visitor, agent, **fields)

    def repairs_of(self, chat):
        listed = self.admin.get("/repairs").json()["repairs"]
        return [item for item in listed if item["conversationId"] == chat.id]

    def empty_valkey(self):
        """What a restart of Valkey does, to this deployment alone."""
        self.valkey.delete(*self.valkey.keys(f"*{self.name}*"))

    def with_backend(self, work):
        async def opened():
            async with open_backend(Connections(**self.settings)) as backend:
                return await work(backend)

        return run_async(opened())

    def histories(self, chat):
        """Of every run, oldest first."""

        return self.with_backend(lambda backend: backend.histories.of_conversation(chat.id))

    def wait_for_workflow_to_end(self, chat):
        ended = "workflow_execution_completed_event_attributes"
        eventually(lambda: self.histories(chat)[-1].events[-1].HasField(ended))
