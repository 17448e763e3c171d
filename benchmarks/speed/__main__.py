"""Turnkeeper beside a bare Temporal workflow (the floor) and LangGraph (the peer).

make benchmark NAME=speed

Exits non-zero if a target is missed.
"""

import asyncio
import io
import statistics
import sys
import time
from collections import defaultdict
from contextlib import redirect_stdout
from functools import partial
from types import SimpleNamespace

import click
import uvloop

from benchmarks.speed.contenders import FLOW_STEPS, Talk, side_by_side

# So that the tail of one contender's turn does not fall into the next one's.
PAUSE = 0.05


async def after_turns(talk, turns):
    for _ in range(turns):
        await talk.turn()
    return talk


async def stored_bytes(site, talk):
    """Documents before compression, and for Turnkeeper every run's history."""

    async def history_bytes(backend):
        runs = await backend.histories.of_conversation(talk.id)
        return sum(event.ByteSize() for run in runs for event in run.events)

    documents = [
        site.database.client[name].command("dbStats")["dataSize"] for name in (site.name, "peer")
    ]
    history = await asyncio.to_thread(site.with_backend, history_bytes)
    return SimpleNamespace(ours=documents[0] + history, history=history, peer=documents[1])


async def latencies(rig, long, samples):
    """In rounds of one turn each, so that a noisy minute falls on all alike."""
    times, prompts, provider = defaultdict(list), {}, Talk(rig.provider)
    for _ in range(samples // FLOW_STEPS):
        talks = {
            "provider": provider,
            "floor": await after_turns(Talk(rig.floor), 5),
            "ours, short": await after_turns(await Talk.with_turnkeeper(rig.site), 5),
            "peer, short": await after_turns(Talk(next(rig.peers)), 5),
            "ours, long": long.ours,
            "peer, long": long.peer,
        }
        flow = await Talk.with_turnkeeper(rig.site, flow="count")
        for _ in range(FLOW_STEPS):
            for name, talk in talks.items():
                await asyncio.sleep(PAUSE)
                times[name].append((await talk.turn()).first_token * 1000)
                if "," in name:
                    prompts[name] = await provider.connection.json("GET", "/last")
            await asyncio.sleep(PAUSE)
            times["flow step"].append((await flow.flow_step()).whole * 1000)
    assert len(set(prompts.values())) == 1, prompts
    own = statistics.median(times.pop("provider"))
    added = {
        name: [t - (own if "," in name else 0) for t in values] for name, values in times.items()
    }
    return added, prompts["ours, long"]


async def turns_a_second(begin, clients, seconds):
    """Each client has conversations of ten turns, one after another."""
    ended, start = [], time.monotonic() + 3

    async def client():
        while time.monotonic() < start + seconds:
            talk = await begin()
            for _ in range(10):
                if time.monotonic() < start + seconds:
                    await talk.turn()
                    ended.append(time.monotonic())
            talk.connection.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return sum(start <= moment < start + seconds for moment in ended) / seconds


async def measure(rig, turns, samples, clients, seconds):
    async def with_peer():
        return Talk(next(rig.peers))

    with_ours = partial(Talk.with_turnkeeper, rig.site)
    ours, peer = await asyncio.gather(
        after_turns(await with_ours(), turns), after_turns(await with_peer(), turns)
    )
    stored = await stored_bytes(rig.site, ours)
    times, prompt = await latencies(rig, SimpleNamespace(ours=ours, peer=peer), samples)
    rounds = [
        [await turns_a_second(begin, clients, seconds) for begin in (with_ours, with_peer)]
        for _ in range(3)
    ]
    return stored, times, prompt, [statistics.median(rates) for rates in zip(*rounds, strict=True)]


@click.command(help=__doc__)
@click.option("--turns", default=500, help="The length of the long conversations.")
@click.option("--samples", default=100)
@click.option("--clients", default=32)
@click.option("--seconds", default=20, help="Of each of three rounds at saturation.")
def main(**options):
    with redirect_stdout(io.StringIO()), side_by_side() as rig:
        stored, times, prompt, (our_rate, peer_rate) = uvloop.run(measure(rig, **options))
    median = {name: statistics.median(values) for name, values in times.items()}
    print(f"Each prompt: {prompt}. Short is turns 6 to 15, and long from {options['turns'] + 1}.")
    for name, values in times.items():
        p99 = statistics.quantiles(values, n=100, method="inclusive")[-1]
        print(f"{name:12} median {median[name]:6.1f} ms   p99 {p99:6.1f} ms")
    print(f"Turns a second: {our_rate:.1f}, and the peer {peer_rate:.1f}")
    print(
        f"Stored: {stored.ours / 1e6:.2f} MB ({stored.history / 1e6:.2f} of history), "
        f"and the peer {stored.peer / 1e6:.0f} MB\n"
    )
    ratios = {
        "First token, to the floor": (median["ours, short"] / median["floor"], 1.5),
        "First token, long to short": (median["ours, long"] / median["ours, short"], 1.2),
        "First token, long, to the peer": (median["ours, long"] / median["peer, long"], 1),
        "Flow step, to the floor": (median["flow step"] / median["floor"], 2.5),
        "The peer's turns a second, to ours": (peer_rate / our_rate, 1),
        "Bytes stored, to the peer": (stored.ours / stored.peer, 0.02),
    }
    for name, (ratio, most) in ratios.items():
        print(f"{name:36} {ratio:6.3f}  (at most {most}){'  MISSED' if ratio > most else ''}")
    sys.exit(any(ratio > most for ratio, most in ratios.values()))


if __name__ == "__main__":
    main()
