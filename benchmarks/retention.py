"""How fast retention removes conversations, under a production Temporal's limit on listing.

python -m benchmarks.retention [--conversations 1000] [--users]

Each conversation is a real one, with a model's answer and a closed run in Temporal. One worker
does everything. The clock runs until every conversation has had its last sweep, whose ten
minutes' wait is skipped. With --users, each conversation also has a contact, which goes too.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import psutil

from benchmarks.speed.load import cpu_seconds
from cli.data_folder import DataFolder
from cli.launcher import conda, local_services
from tests.support.client import Chat
from tests.support.deployment import Deployment
from tests.support.processes import Process, Up
from tests.support.provider import Provider
from tests.support.waiting import run_async

_A_MILLION_A_DAY = 1_000_000 / 86_400
_PRODUCTION_LIMIT = "--dynamic-config-value=frontend.namespaceRPS.visibility=10"


@contextmanager
def limited_deployment():
    """With the processes whose CPU counts. Temporal is as `up` runs it, but for the limit."""
    with tempfile.TemporaryDirectory() as folder, Provider() as provider:
        data = DataFolder(Path(folder))
        binaries = run_async(conda.install("Temporal", local_services.PACKAGES))
        port = local_services.reserve_port(data, "temporal")
        program, *options = local_services._temporal(binaries, data, port).command
        address = f"{local_services.LOOPBACK}:{port}"
        with Process(*options, _PRODUCTION_LIMIT, command=program, GOGC=400) as temporal:
            temporal.wait_for(f":{port}")
            with Up(Path(folder, "up"), "--no-worker", TURNKEEPER_TEMPORAL_ADDRESS=address) as up:
                addresses = up.ready().record["connections"] | {"temporal_address": address}
                with Deployment(addresses, provider) as site:
                    processes = {
                        "worker": psutil.Process(site.start().workers[0].popen.pid),
                        "Temporal": psutil.Process(temporal.popen.pid),
                        **{name: up.child(name) for name in ("MongoDB", "Valkey")},
                    }
                    yield site, processes


def fill(site, count, *, users):
    def visit(number):
        chat = Chat.begin(site.admin, "sales", **({"userId": f"u{number}"} if users else {}))
        chat.say("Hello")
        chat.post("close")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(visit, range(count)))
    while site.database.chat_sessions.count_documents({"completedAt": {"$ne": None}}) < count:
        time.sleep(1)


def remove_all(site):
    conversations, long_ago = site.database.conversations, datetime.now(UTC) - timedelta(hours=1)
    waiting = {"erased.pending": True, "erased.swept_at": {"$gt": long_ago}}
    with ThreadPoolExecutor() as background:
        cycle = background.submit(site.admin.post, "/retention", timeout=None)
        while not cycle.done() or conversations.find_one({"erased.pending": True}):
            overdue = {"erased.swept_at": long_ago, "erased.due": datetime.now(UTC)}
            conversations.update_many(waiting, {"$set": overdue})
            time.sleep(0.5)
    return cycle.result().raise_for_status().json()


async def runs_left(backend):
    counted = await backend.temporal.client.count_workflows("WorkflowType = 'conversation'")
    return counted.count


@click.command(help=__doc__)
@click.option("--conversations", default=1000)
@click.option("--users", is_flag=True)
def main(conversations, users):
    with limited_deployment() as (site, processes):
        fill(site, conversations, users=users)
        site.apply({"settings.yaml": "retention: {days: 0.000001}"})
        began, before = time.monotonic(), cpu_seconds(processes)
        done = remove_all(site)
        rate, after = conversations / (time.monotonic() - began), cpu_seconds(processes)
        left = site.database.messages.count_documents({}), site.with_backend(runs_left)
    print(f"It {done['summary']}. {left[0]} messages and {left[1]} runs are left.")
    print(f"{rate:.1f} conversations a second; a million a day is {_A_MILLION_A_DAY:.1f}")
    for name in processes:
        print(f"{name:9} {(after[name] - before[name]) * 1000 / conversations:5.1f} ms of CPU each")
    raise SystemExit(any(left) or rate < _A_MILLION_A_DAY)


if __name__ == "__main__":
    main()
