"""One run: visitors come and go while the cluster is struck, until all have their answers."""

import asyncio
import random
import signal
from collections import Counter
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple

import httpx

from benchmarks.faults.cluster import SERVICES, Cluster
from benchmarks.faults.outside import UnreliableProvider
from benchmarks.faults.visitors import Visitor
from tests.support.waiting import run_async

_SECONDS_WITHOUT_PROGRESS = 90


class Evidence(NamedTuple):
    logs: list
    effects: list
    faults: Counter


def run(seed, conversations, seconds, *, gentle=False, sabotage=None):
    """`gentle` is a rolling deploy: SIGTERM to APIs and workers, and nothing else goes wrong."""
    chance = random.Random(seed)
    statuses = [*chance.choices((200, 200, 503), k=conversations * (not gentle)), 200]
    kinds = ["worker", "worker", "API", *SERVICES * (not gentle)]
    chance.shuffle(kinds)
    struck = Counter()

    async def strike(cluster):
        ends = asyncio.get_running_loop().time() + seconds
        for kind in cycle(kinds):
            await asyncio.sleep(chance.uniform(1, 4))
            number = signal.SIGTERM if gentle else signal.SIGKILL
            await asyncio.to_thread(cluster.strike, kind, chance.random(), number)
            struck[kind] += 1
            if asyncio.get_running_loop().time() > ends and struck.total() >= len(kinds):
                return

    async def visit(visitor, delay):
        await asyncio.sleep(delay)
        await visitor.visit(longest_pause=seconds / 12)

    async def drive(cluster):
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        async with httpx.AsyncClient(limits=limits, timeout=30, trust_env=False) as http:
            visitors = [Visitor(http, cluster.urls, seed, n) for n in range(conversations)]
            visits = asyncio.gather(*(visit(v, chance.random() * seconds * 0.6) for v in visitors))
            await strike(cluster)
            # Whatever is still unanswered then is the checker's to report.
            before = -1
            while not visits.done() and before < (now := sum(v.answered() for v in visitors)):
                before = now
                await asyncio.wait([visits], timeout=_SECONDS_WITHOUT_PROGRESS)
            visits.cancel()
            with suppress(asyncio.CancelledError):
                await visits
            await asyncio.gather(*(visitor.read_back() for visitor in visitors))
        return [visitor.log for visitor in visitors]

    with (
        UnreliableProvider(seed, 0 if gentle else 0.2) as provider,
        Cluster(provider, statuses, SABOTAGE=sabotage) as cluster,
    ):
        logs = run_async(drive(cluster))
        return Evidence(logs, cluster.effects(), struck + provider.faults)
