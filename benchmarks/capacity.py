"""Memory with many waiting conversations and open streams, over a soak, beside a stuck reader.

python -m benchmarks.capacity [--minutes 60]

Exits non-zero if the API and the worker together pass 1.5 GB, or if either is still growing over
the later half of the soak. Caches take some minutes to fill, so a short soak may not be level.
"""

import asyncio
import io
import json
import random
import resource
import socket
import statistics
import sys
import time
from contextlib import closing, redirect_stdout, suppress
from itertools import cycle
from typing import NamedTuple
from urllib.parse import urlsplit

import click
import psutil
import uvloop

from benchmarks.speed.contenders import FLOW_STEPS, QUESTION, Talk, processes_of, turnkeeper
from benchmarks.speed.load import cpu_seconds
from benchmarks.wire import Connection, UnavailableError
from tests.support.receiver import Receiver

_MOST_MEGABYTES = 1500
_CLIENTS = 16
_MOST_GROWTH_AN_HOUR = 0.02


class Memory(NamedTuple):
    """In MB."""

    resident: float
    allocated: float
    """Without mapped files, which the kernel drops as it likes, and could so hide a leak."""


def memory_of(role):
    process, sizes = psutil.Process(role.popen.pid), []
    for one in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            sizes.append(one.memory_info())
    resident = sum(size.rss for size in sizes) / 1e6
    return Memory(resident, resident - sum(size.shared for size in sizes) / 1e6)


def report(label, site):
    both = memory_of(site.api), memory_of(site.workers[0])
    api, worker = (f"{one.resident:4.0f} MB ({one.allocated:.1f} allocated)" for one in both)
    print(f"{label:44} API {api}, worker {worker}", file=sys.stderr)
    return both


def growth(sizes):
    """Of sizes a minute apart: the slope of their later half, in MB an hour, and if it is level."""
    later = sizes[len(sizes) // 2 :]
    hourly = statistics.linear_regression(range(len(later)), later).slope * 60
    return hourly, hourly <= _MOST_GROWTH_AN_HOUR * statistics.mean(later)


async def start_waiting(connection):
    """The id of a running workflow, at a flow's first question."""
    body = {"agentId": "a", "flow": "count"}
    created = await connection.json("POST", "/api/v1/conversations", body)
    # On a crowded machine, the response does not wait for the first question.
    while not created["answeredTurn"]:
        await asyncio.sleep(1)
        created = await connection.json("GET", f"/api/v1/conversations/{created['id']}")
    assert created["flow"], created
    return created["id"]


async def waiting_conversations(site, count):
    ids, remaining = [], iter(range(count))

    async def client():
        connection = Connection(site.api.url)
        for _ in remaining:
            ids.append(await start_waiting(connection))

    await asyncio.gather(*(client() for _ in range(_CLIENTS)))
    return ids


async def follow(site, id):
    connection = Connection(site.api.url)
    reader = await connection.begin("GET", f"/api/v1/conversations/{id}/events")
    await reader.readuntil(b"event: snapshot")

    async def read_on():
        try:
            while await reader.read(65_536):
                pass
        finally:
            connection.close()

    return asyncio.create_task(read_on())


async def _post(talk, route, body):
    return await talk.connection.json("POST", talk.path.replace("messages", route), body)


async def chat_and_rate(talk):
    for _ in range(3):
        await talk.turn()
    await _post(talk, "feedback", {"score": 4})
    await _post(talk, "close", {})
    return 3


async def finish_a_flow(talk):
    await _post(talk, "flows", {"flow": "count"})
    for _ in range(FLOW_STEPS + 1):
        await _post(talk, "messages", {"text": "12"})
    await _post(talk, "close", {})
    return FLOW_STEPS + 2


async def stop_an_answer(talk):
    await _post(talk, "messages?wait=false", QUESTION)
    await _post(talk, "stop", {"turn": 1})
    await talk.turn()
    return 2


async def hang_up_on_an_answer(talk):
    reader = await talk.connection.begin("POST", talk.path, QUESTION, "text/event-stream")
    await reader.readuntil(b"event: agent-message")
    return 1


async def chat_and_erase(talk):
    await talk.turn()
    await talk.connection.ask("DELETE", talk.path.removesuffix("/messages"))
    return 1


_VISITS = (chat_and_rate, stop_an_answer, finish_a_flow, hang_up_on_an_answer, chat_and_erase)


async def answer_and_replace(site, connection, ids, followers, chance):
    """Unless a new conversation took its place, they would all grow longer during the soak.

    The worker's cache would grow with them, and that could not be told from a leak.
    """
    place = chance.randrange(len(ids))
    await connection.ask("POST", f"/api/v1/conversations/{ids[place]}/messages", {"text": "12"})
    ids[place] = await start_waiting(connection)
    if place < len(followers):
        follower = await follow(site, ids[place])
        assert followers[place].cancel(), "A stream was dropped"
        followers[place] = follower
    return 2


async def soak_a_minute(site, ids, followers, chance):
    """Waiting conversations answer at random, beside new visits, labelling and a dashboard.

    Returns how many turns were taken, and how many requests got a 503.
    """
    ends, turns, refused, visits = time.monotonic() + 60, [], [], cycle(_VISITS)

    async def visit(connection):
        taken = await answer_and_replace(site, connection, ids, followers, chance)
        talk = await Talk.with_turnkeeper(site)
        with closing(talk.connection):
            following = await follow(site, talk.id)
            try:
                return taken + await next(visits)(talk)
            finally:
                following.cancel()

    async def client():
        with closing(Connection(site.api.url)) as connection:
            while time.monotonic() < ends:
                try:
                    turns.append(await visit(connection))
                except UnavailableError as error:
                    refused.append(error)

    def staff():
        figures = f"{site.api.url}/api/system/chat-analytics"
        responses = [
            site.admin.post("/enrichment"),
            *(
                site.admin.get(f"{figures}/{path}")
                for path in ("sessions", "funnel/count", "costs")
            ),
        ]
        refused.extend(one for one in responses if one.status_code == 503)
        assert all(one.is_success or one.status_code == 503 for one in responses)

    await asyncio.gather(asyncio.to_thread(staff), *(client() for _ in range(4)))
    return sum(turns), len(refused)


async def beside_a_stuck_reader(site):
    """Median turn times of two conversations, one of which has a follower that reads nothing."""
    free, followed = [await Talk.with_turnkeeper(site) for _ in range(2)]
    address = urlsplit(site.api.url)
    with socket.socket() as stuck:
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stuck.connect((address.hostname, address.port))
        path = followed.path.replace("messages", "events")
        stuck.sendall(f"GET {path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        # Far more than the buffers between the API and that reader can hold.
        for _ in range(150):
            await followed.connection.ask("POST", followed.path, {"text": "word " * 6000})
        rounds = [[(await talk.turn()).whole for talk in (free, followed)] for _ in range(60)]
    return [statistics.median(times[20:]) * 1000 for times in zip(*rounds, strict=True)]


async def report_cores_at_rest(site):
    """Over a minute, in which every idle stream asks MongoDB once if it has missed anything."""
    processes = processes_of(site)
    before = cpu_seconds(processes)
    await asyncio.sleep(60)
    used = [
        f"{name} {(now - before[name]) / 60:.2f}" for name, now in cpu_seconds(processes).items()
    ]
    print(f"Cores at rest, with the streams open: {', '.join(used)}", file=sys.stderr)


async def measure(site, conversations, streams, minutes):
    """The sizes of the API and the worker after each minute of the soak, and at other times."""
    await (await Talk.with_turnkeeper(site)).turn()
    soak, others = [], [report("Idle", site)]
    ids = await waiting_conversations(site, conversations)
    others.append(report(f"{conversations:,} waiting", site))
    followers = [await follow(site, id) for id in ids[:streams]]
    others.append(report(f"and {streams:,} streams", site))
    receiver = site.enter_context(Receiver())
    subscription = {"url": receiver.url, "events": ["flow.completed", "conversation.closed"]}
    site.apply({"subscriptions/soak.yaml": json.dumps(subscription)})
    for minute in range(1, minutes + 1):
        turns, refused = await soak_a_minute(site, ids, followers, random.Random(minute))
        soak.append(report(f"Soak, minute {minute} ({turns:,} turns, {refused} refused)", site))
    free, followed = await beside_a_stuck_reader(site)
    others.append(report(f"A turn: {free:.0f} ms; with a stuck reader {followed:.0f} ms", site))
    await report_cores_at_rest(site)
    assert not any(follower.done() for follower in followers), "A stream was dropped"
    return soak, others


def is_level(soak):
    slopes = [growth(sizes) for sizes in zip(*soak, strict=True)]
    for role, (hourly, level) in zip(("API", "Worker"), slopes, strict=True):
        verdict = "level" if level else f"over {_MOST_GROWTH_AN_HOUR:.0%}, so NOT level"
        print(f"{role}: {hourly:+.1f} MB an hour over the later half, which is {verdict}")
    return all(level for _, level in slopes)


@click.command(help=__doc__)
@click.option("--conversations", default=10_000)
@click.option("--streams", default=2000)
@click.option("--minutes", type=click.IntRange(3), default=60, help="Of the soak.")
def main(**options):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with redirect_stdout(io.StringIO()), turnkeeper() as (site, _):
        soak, others = uvloop.run(measure(site, **options))
    most = max(api.resident + worker.resident for api, worker in soak + others)
    print(f"At most {most:,.0f} MB together (target {_MOST_MEGABYTES:,})")
    allocated = [(api.allocated, worker.allocated) for api, worker in soak]
    sys.exit(not is_level(allocated) or most > _MOST_MEGABYTES)


if __name__ == "__main__":
    main()
