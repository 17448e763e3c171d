"""Many clients at once: what a turn costs in CPU, and how many can be taken in a second."""

import asyncio
import time

# For what follows a turn, such as recording it for analytics.
_SECONDS_TO_SETTLE = 4


def cpu_seconds(processes):
    return {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}


async def milliseconds_a_turn(processes, begin, take_turn, clients, turns, rounds=1):
    """By process, with the turn's share of opening its conversation and of all background work."""

    async def client(number):
        await asyncio.sleep(4 * number / clients)
        for _ in range(rounds):
            talk = await begin()
            for _ in range(turns):
                await take_turn(talk)
            talk.connection.close()

    before = cpu_seconds(processes)
    await asyncio.gather(*map(client, range(clients)))
    await asyncio.sleep(_SECONDS_TO_SETTLE)
    taken, after = clients * turns * rounds, cpu_seconds(processes)
    return {name: (seconds - before[name]) * 1000 / taken for name, seconds in after.items()}


async def turns_a_second(begin, clients, seconds):
    """Each client has conversations of ten turns. A turn counts by its share inside the window."""
    warming = seconds / 2
    start = time.monotonic() + warming
    end, shares = start + seconds, []

    async def client(number):
        await asyncio.sleep(warming * number / clients / 2)
        while time.monotonic() < end:
            talk = await begin()
            for _ in range(10):
                if (began := time.monotonic()) < end:
                    await talk.turn()
                    ended = time.monotonic()
                    shares.append(max(min(ended, end) - max(began, start), 0) / (ended - began))
            talk.connection.close()

    await asyncio.gather(*map(client, range(clients)))
    await asyncio.sleep(_SECONDS_TO_SETTLE)
    return sum(shares) / seconds
