"""How long starting, stopping an answer and surviving a dead worker take.

    make benchmark

Exits non-zero if the slowest round misses a target.
"""

import io
import random
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from threading import Event

from tests.support.client import Chat
from tests.support.deployment import Deployment
from tests.support.processes import Up
from tests.support.provider import Answer, Provider
from tests.support.waiting import eventually

chance = random.Random(1)


def warm_start(data):
    """From launching `up` to a flow's first question, which needs every part to be working."""
    started = time.monotonic()
    with Up(data) as up:
        Chat.begin(up.ready().visitor, flow="demo").settled()
        return time.monotonic() - started


def stop(site):
    """From the stop request to the provider seeing its connection close."""
    chat, question = site.chat(), site.provider.script(Answer([*"12345", Event()]))
    with chat.streaming(question) as live:
        live.until_shown("12345")
        time.sleep(chance.random())
        started = time.monotonic()
        chat.post("stop")
        (call,) = site.provider.calls_about(question)
        return eventually(lambda: call.abandoned_at) - started


def takeover(site):
    """From `kill -9` of the answering worker to the first new token, with another worker up."""
    question = site.provider.script(Answer(["first", Event()]), Answer(["second"]))
    with site.chat().streaming(question) as live:
        live.until_shown("first")
        site.workers.append(site.start_worker())
        time.sleep(chance.random())
        started = time.monotonic()
        site.workers.pop(0).kill()
        live.until_shown("second")
        return time.monotonic() - started


def measure():
    with tempfile.TemporaryDirectory() as folder, Provider() as provider:
        data = Path(folder)
        with (
            Up(data, "--no-worker") as up,
            Deployment(up.ready().record["connections"], provider) as site,
        ):
            site.start()
            stops = [stop(site) for _ in range(20)]
            takeovers = [takeover(site) for _ in range(10)]
        starts = [warm_start(data) for _ in range(5)]
    return [("warm start", 15, starts), ("stop", 1, stops), ("worker takeover", 5, takeovers)]


if __name__ == "__main__":
    with redirect_stdout(io.StringIO()):
        results = measure()
    for name, target, times in results:
        median, slowest = statistics.median(times), max(times)
        figures = f"median {median:.2f} s, slowest of {len(times)} {slowest:.2f} s"
        print(f"{name:16} {figures} (target {target} s)")
    sys.exit(any(max(times) > target for _, target, times in results))
