"""How long starting, stopping an answer and surviving a dead worker take.

    make benchmark NAME=recovery

Exits non-zero if the slowest round misses a target, or if overload alone restarts an answer.
"""

import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from threading import Event

import click
import psutil

from tests.support.client import Chat, types
from tests.support.deployment import COUNTING, Deployment
from tests.support.processes import Up
from tests.support.provider import Answer, Provider
from tests.support.waiting import eventually

chance = random.Random(1)
_ANSWERS_UNDER_LOAD = 60
_LONG_FLOWS = 16
# Nearly the most that one run takes.
_STEPS_TO_REPLAY = 47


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


def long_flows(site):
    """From `kill -9` until each of its conversations, all with long runs, has answered again."""
    agent = site.add_agent(flows={"counting": COUNTING})

    def take_steps(_):
        chat = site.chat(agent, flow="counting")
        for _ in range(_STEPS_TO_REPLAY):
            chat.say("1")
        return chat

    def answer_again(chat):
        chat.say("1")
        return time.monotonic() - started

    with ThreadPoolExecutor(_LONG_FLOWS) as pool:
        chats = list(pool.map(take_steps, range(_LONG_FLOWS)))
        site.workers.append(site.start_worker())
        started = time.monotonic()
        site.workers.pop(0).kill()
        return list(pool.map(answer_again, chats))


def needless_restarts(site):
    """Nothing dies, but busy programs leave each of two workers a twentieth of a processor."""
    site.workers.append(site.start_worker())
    answer = Answer([*["word "] * 500, "end"], pause=0.02)
    questions = [site.provider.script(answer) for _ in range(_ANSWERS_UNDER_LOAD)]
    with ExitStack() as stack:
        streams = [stack.enter_context(site.chat().streaming(one)) for one in questions]
        for worker in site.workers:
            for thread in psutil.Process(worker.popen.pid).threads():
                os.setpriority(os.PRIO_PROCESS, thread.id, os.nice(0) + 10)
        with ExitStack() as busy:
            for _ in range(2 * psutil.cpu_count()):
                spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
                busy.enter_context(spinner)
                busy.callback(spinner.kill)
            time.sleep(20)
        for live in streams:
            live.until("close")
    calls = sum(len(site.provider.calls_about(one)) for one in questions)
    return calls - len(questions), sum(types(live.events).count("reset") for live in streams)


def measure(rounds):
    with tempfile.TemporaryDirectory() as folder, Provider() as provider:
        data = Path(folder)
        with (
            Up(data, "--no-worker") as up,
            Deployment(up.ready().record["connections"], provider) as site,
        ):
            site.start()
            stops = [stop(site) for _ in range(2 * rounds)]
            takeovers = [takeover(site) for _ in range(rounds)]
            replays = long_flows(site)
            needless = needless_restarts(site)
        starts = [warm_start(data) for _ in range(max(rounds // 2, 1))]
    timed = [("warm start", 15, starts), ("stop", 0.5, stops), ("worker takeover", 2, takeovers)]
    return [*timed, ("long flows", 20, replays)], needless


@click.command()
@click.option("--rounds", type=click.IntRange(1), default=10, help="How many workers to kill.")
def main(rounds):
    with redirect_stdout(io.StringIO()):
        results, (restarts, resets) = measure(rounds)
    for name, target, times in results:
        median, slowest = statistics.median(times), max(times)
        figures = f"median {median:.2f} s, slowest of {len(times)} {slowest:.2f} s"
        print(f"{name:16} {figures} (target {target} s)")
    figures = f"{restarts} restarts and {resets} resets in {_ANSWERS_UNDER_LOAD} answers"
    print(f"{'overload':16} {figures} (target 0 restarts)")
    sys.exit(restarts > 0 or any(max(times) > target for _, target, times in results))


if __name__ == "__main__":
    main()
