"""What pending schedules add to a worker's memory.

python -m benchmarks.schedules [--conversations 200] [--leave-open]

Each conversation runs a flow that makes 50 schedules, the most that one may have. It is then
closed, as one is long before its reminder. With --leave-open, what the worker caches of open
conversations is counted too.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import click
import psutil

from benchmarks.stack import deployment

FLOWS = {
    "many": f"""
name: Many
start: each
nodes:
  each: {{type: for_each, in: "{list(range(50))}", as: day, flow: one, next: done}}
  done: {{type: end, say: Done.}}
""",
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
@click.option("--leave-open", is_flag=True)
def main(conversations, leave_open):
    with deployment() as site:
        site.start()
        agent = site.add_agent(flows=FLOWS)

        def pending():
            return site.admin.get("/scheduled-flows").json()["total"]

        def visit(_=None):
            chat = site.chat(agent, flow="many")
            chat.settled()
            if not leave_open:
                chat.post("close")

        def new_worker():
            site.workers[0].popen.kill()
            site.workers[0] = site.start_worker()
            # So that it has loaded what any flow needs.
            visit()
            return megabytes_of(site.workers[0])

        before, first = new_worker(), pending()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(visit, range(conversations)))
        maker, made = megabytes_of(site.workers[0]), pending() - first
        after = new_worker()
    print(f"The worker that made {made:,} schedules grew from {before:.0f} MB to {maker:.0f} MB")
    print(f"With them pending, a new one has {after - before:+.1f} MB (at most {_MOST_MEGABYTES})")
    raise SystemExit(after - before > _MOST_MEGABYTES)


if __name__ == "__main__":
    main()
