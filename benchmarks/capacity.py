"""Memory with many waiting conversations and open streams, over a soak, beside a stuck reader.

python -m benchmarks.capacity

Exits non-zero if the API and the worker together pass 1.5 GB.
"""

import asyncio
import io
import random
import resource
import socket
import statistics
import sys
import time
from contextlib import redirect_stdout
from urllib.parse import urlsplit

import click
import psutil
import uvloop

from benchmarks.speed.contenders import Talk, turnkeeper
from benchmarks.wire import Connection

_MOST_MEGABYTES = 1500
_CLIENTS = 16


def report(label, site):
    def megabytes(role):
        process = psutil.Process(role.popen.pid)
        return sum(p.memory_info().rss for p in (process, *process.children(True))) / 1e6

    api, worker = megabytes(site.api), megabytes(site.workers[0])
    print(f"{label:44} API {api:4.0f} MB, worker {worker:4.0f} MB", file=sys.stderr)
    return api + worker


async def waiting_conversations(site, count):
    """Each is a running workflow, at a flow's first question."""
    ids, remaining = [], iter(range(count))

    async def client():
        connection, body = Connection(site.api.url), {"agentId": "a", "flow": "count"}
        for _ in remaining:
            created = await connection.json("POST", "/api/v1/conversations", body)
            assert created["flow"], created
            ids.append(created["id"])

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


async def soak_a_minute(site, ids, chance):
    """Waiting conversations answer at random, beside new chats that stream and hang up."""
    ends, turns = time.monotonic() + 60, 0

    async def client():
        nonlocal turns
        connection = Connection(site.api.url)
        while time.monotonic() < ends:
            path = f"/api/v1/conversations/{chance.choice(ids)}/messages"
            await connection.ask("POST", path, {"text": "12"})
            talk = await Talk.with_turnkeeper(site)
            following = await follow(site, talk.id)
            await talk.turn()
            following.cancel()
            talk.connection.close()
            turns += 2

    await asyncio.gather(*(client() for _ in range(4)))
    return turns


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


async def measure(site, conversations, streams, minutes):
    await (await Talk.with_turnkeeper(site)).turn()
    sizes = [report("Idle", site)]
    ids = await waiting_conversations(site, conversations)
    sizes.append(report(f"{conversations:,} waiting", site))
    followers = [await follow(site, id) for id in ids[:streams]]
    sizes.append(report(f"and {streams:,} streams", site))
    for minute in range(1, minutes + 1):
        turns = await soak_a_minute(site, ids, random.Random(minute))
        sizes.append(report(f"Soak, minute {minute} ({turns:,} turns)", site))
    free, followed = await beside_a_stuck_reader(site)
    sizes.append(report(f"A turn: {free:.0f} ms; with a stuck reader {followed:.0f} ms", site))
    assert not any(follower.done() for follower in followers), "A stream was dropped"
    return max(sizes)


@click.command(help=__doc__)
@click.option("--conversations", default=10_000)
@click.option("--streams", default=2000)
@click.option("--minutes", default=12, help="Of the soak.")
def main(**options):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with redirect_stdout(io.StringIO()), turnkeeper() as (site, _):
        most = uvloop.run(measure(site, **options))
    print(f"At most {most:,.0f} MB together (target {_MOST_MEGABYTES:,})")
    sys.exit(most > _MOST_MEGABYTES)


if __name__ == "__main__":
    main()
