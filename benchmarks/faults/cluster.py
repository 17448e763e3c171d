"""Two APIs and three workers on real services, any of which can be struck and comes back."""

import json
import signal
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.processes import Process, Server, Up
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

PROJECT = Path(__file__).with_name("project")
SERVICES = ("Valkey", "MongoDB", "Temporal")


class Cluster(ExitStack):
    def __init__(self, provider, webhook_statuses, **variables):
        super().__init__()
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._ledger = folder / "ledger"
        self._ledger.touch()
        self._receiver = self.enter_context(Receiver(*webhook_statuses))
        self._up = self.enter_context(Up(folder / "data", "--no-worker")).ready()
        self._site = site = self.enter_context(
            Deployment(
                self._up.record["connections"],
                provider,
                LEDGER=self._ledger,
                RECEIVER_URL=self._receiver.url,
                **variables,
            )
        )
        self._roles = {"API": [site.start_api(), site.start_api()]}
        self._roles["worker"] = [
            site.start_worker("--project", PROJECT, drain=25) for _ in range(3)
        ]
        self.urls = [api.url for api in self._roles["API"]]
        files = {str(p.relative_to(PROJECT)): p.read_text() for p in PROJECT.glob("*/*.yaml")}
        model = {"vendor": "openai_compat", "url": f"{provider.url}/v1", "model": "m"}
        files["llms/main.yaml"] = json.dumps(
            model | {"default": True, "timeout_seconds": 3, "max_retries": 10}
        )
        self._roles["API"][0].admin.post("/project", json={"files": files}).raise_for_status()

    def effects(self):
        ran = [tuple(json.loads(line)) for line in self._ledger.read_text().splitlines()]
        delivered = self._receiver.deliveries
        return ran + [
            ("webhook", d.data["subject"], d.headers["Idempotency-Key"]) for d in delivered
        ]

    def repairs(self):
        listed = self._site.start_api().admin.get("/repairs", params={"limit": 1000})
        return listed.raise_for_status().json()["repairs"]

    def freeze(self, kind, choice):
        """For longer than a heartbeat or a store's deadline may take."""
        roles = self._roles.get(kind)
        victim = roles[int(choice * len(roles))].popen if roles else self._up.child(kind)
        victim.send_signal(signal.SIGSTOP)
        time.sleep(4 + 4 * choice)
        victim.send_signal(signal.SIGCONT)

    def wipe(self, kind, choice):
        self._up.child(kind).send_signal(signal.SIGSTOP)
        for file in (self._up.data / kind.lower()).iterdir():
            file.unlink()
        self.kill(kind, choice)

    def stop(self, kind, choice):
        self.kill(kind, choice, signal.SIGTERM)

    def kill(self, kind, choice, number=signal.SIGKILL):
        """`choice`, from 0 to 1, picks among those of that kind."""
        if kind in SERVICES:
            victim = self._up.child(kind)
            victim.kill()
            eventually(lambda: self._pid_of(kind) not in (None, victim.pid))
            return
        index = int(choice * len(self._roles[kind]))
        self._roles[kind][index].popen.send_signal(number)
        self._roles[kind][index].popen.wait(60)
        # A role that starts while a service is down says so and exits, for its supervisor to retry.
        self._roles[kind][index] = eventually(lambda: self._start(kind, index), 120)

    def _pid_of(self, service):
        return self._up.record["processes"].get(service, {}).get("pid")

    def _start(self, kind, index):
        if kind == "API":
            port = self.urls[index].rpartition(":")[2]
            process = Server("api", f"--port={port}", **self._site.variables)
        else:
            process = Process("worker", "--project", PROJECT, **self._site.variables)
        self._site.enter_context(process)
        eventually(lambda: "is ready" in process.output or process.popen.poll() is not None)
        return process if process.popen.poll() is None else None
