"""The CPU time that each process spends on a turn, for sizing a deployment.

make benchmark NAME=cost
"""

import asyncio
import io
from contextlib import redirect_stdout

import psutil
import uvloop

from benchmarks.speed.contenders import Talk, turnkeeper

CLIENTS, TURNS = 16, 6


async def milliseconds_a_turn(site, take_turn, rounds, **fields):
    """With its share of opening the conversation, and of recording it for analytics."""
    processes = {
        "API": psutil.Process(site.api.popen.pid),
        "Worker": psutil.Process(site.workers[0].popen.pid),
        **{name: site.services.child(name) for name in ("Temporal", "MongoDB", "Valkey")},
    }

    async def client():
        for _ in range(rounds):
            talk = await Talk.with_turnkeeper(site, **fields)
            for _ in range(TURNS):
                await take_turn(talk)

    before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return {
        name: round((sum(p.cpu_times()[:2]) - before[name]) * 1000 / (CLIENTS * TURNS * rounds))
        for name, p in processes.items()
    }


async def measure(site):
    await (await Talk.with_turnkeeper(site)).turn()
    return {
        "200 tokens, 50 a second": await milliseconds_a_turn(site, Talk.turn, 2),
        "A typed flow step": await milliseconds_a_turn(site, Talk.flow_step, 8, flow="count"),
    }


if __name__ == "__main__":
    with redirect_stdout(io.StringIO()), turnkeeper("/paced") as (site, _):
        costs = uvloop.run(measure(site))
    for name, cost in costs.items():
        print(f"{name:24} {cost}")
