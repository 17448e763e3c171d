"""What a pass of a long loop costs, early and late, and what a trivial tool call does.

python -m benchmarks.loop [--passes 1000]

Each pass is one message, and a tool whose result is 14 KB of random digits.
"""

import tempfile
import time
from bisect import bisect
from pathlib import Path
from statistics import median

import click

from benchmarks.stack import deployment
from tests.support.processes import write_files
from tests.support.waiting import run_async
from turnkeeper import ToolContext
from turnkeeper.tools.processes.pool import ToolProcesses
from turnkeeper.tools.processes.runner import Request

TOOLS = """
import random
from turnkeeper import tool

@tool(safe_to_repeat=True)
def bulk():
    return {"noise": random.randbytes(7000).hex()}

@tool
def trivial():
    return 1
"""
FLOW = """
name: Loop
slots: {more: {type: boolean}, found: {type: json}}
start: ask
nodes:
  ask: {type: question, slot: more, ask: "More?", next: call}
  call: {type: tool, tool: bulk, into: found, next: again}
  again: {type: condition, when: more, then: ask, else: done}
  done: {type: end}
"""
_WINDOW = 20


async def trivial_calls(project):
    processes, times = ToolProcesses(project), []
    request = Request("trivial", {}, ToolContext(conversation_id="", idempotency_key=""))
    for _ in range(1000):
        began = time.perf_counter()
        await processes.call(request, 30, None)
        times.append((time.perf_counter() - began) * 1000)
    processes.close()
    return times


@click.command(help=__doc__)
@click.option("--passes", default=1000)
def main(passes):
    with tempfile.TemporaryDirectory() as folder, deployment() as site:
        project = write_files(Path(folder), {"tools/loop.py": TOOLS})
        site.start(workers=0).start_worker("--project", project)
        chat, starts, times = site.chat(site.add_agent(flows={"loop": FLOW}), flow="loop"), [], []
        for _ in range(passes):
            starts.append(time.time())
            assert chat.say("yes")["reply"] == "More?"
            times.append((time.time() - starts[-1]) * 1000)
        sizes = [0] * (passes + 1)
        for event in (event for history in site.histories(chat) for event in history.events):
            sizes[bisect(starts, event.event_time.ToNanoseconds() / 1e9)] += event.ByteSize()
        stored = {
            name: site.database.command("collStats", name)["size"] / passes / 1000
            for name in ("transitions", "payloads")
        }
        calls = run_async(trivial_calls(project))
    for first in (10, *range(passes // 5, passes, passes // 5), passes - _WINDOW + 1):
        history, ms = median(sizes[first : first + _WINDOW]), median(times[first - 1 :][:_WINDOW])
        print(
            f"Passes {first} to {first + _WINDOW - 1}: {history:,.0f} bytes of history, {ms:.0f} ms"
        )
    print("In MongoDB, a pass:", ", ".join(f"{kb:.0f} KB of {name}" for name, kb in stored.items()))
    print(f"A trivial tool call: {median(calls):.2f} ms, and {calls[0]:.0f} ms for the first")


if __name__ == "__main__":
    main()
