"""What pending schedules add to a worker's memory.

python -m benchmarks.schedules [--conversations 200]

Each conversation runs a flow that makes 50 schedules, the most that one may have. The conversations
stay open, so what the worker keeps of them is counted too.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import click
import psutil

from benchmarks.stack import deployment

FLOWS = {
    "many": """
name: Many
start: each
nodes:
  each: {type: for_each, in: "%s", as: day, flow: one, next: done}
  done: {type: end, say: Done.}
"""
    % list(range(50)),
    "one": """
name: One
slots: {day: {type: integer}}
start: later
nodes:
  later: {type: schedule, key: day, flow: remind, with: {day: day}, after: 30d, next: done}
  done: {type: end}
""",
    "remind": """
name: Remind
slots: {day: {type: integer}}
start: say
nodes:
  say: {type: end, say: "Day {{ day }}."}
""",
}
_MOST_MEGABYTES = 50
_SECONDS_TO_SETTLE = 10


def megabytes_of(worker):
    time.sleep(_SECONDS_TO_SETTLE)
    return psutil.Process(worker.popen.pid).memory_info().rss / 1e6


@click.command(help=__doc__)
@click.option("--conversations", default=200)
def main(conversations):
    with deployment() as site:
        [worker] = site.start().workers
        agent = site.add_agent(flows=FLOWS)

        def pending():
            return site.admin.get("/scheduled-flows").json()["total"]

        # The first one loads what any flow needs.
        site.chat(agent, flow="many")
        before, first = megabytes_of(worker), pending()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: site.chat(agent, flow="many").settled(), range(conversations)))
        after = megabytes_of(worker)
        print(f"{pending() - first:,} more schedules: {before:.0f} MB before, {after:.0f} MB after")
    print(f"They added {after - before:.1f} MB (at most {_MOST_MEGABYTES})")
    raise SystemExit(after - before > _MOST_MEGABYTES)


if __name__ == "__main__":
    main()
