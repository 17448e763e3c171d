"""How often the slot reader and the router are right, with no language model.

    python -m benchmarks.understanding --slots FILE --routing FILE --flows FILE

A slots row has `type`, `question`, `answer`, `expected` and, for a choice, `choices`; it may also
have `today` and `locale`. A routing row has `text` and `flow` (null for none). The flows file is a
list of `name` and `examples`.
"""

import asyncio
import json
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import click
from pydantic import TypeAdapter

from turnkeeper.core.flows.slots import Slot
from turnkeeper.core.settings import RouterSettings
from turnkeeper.services import router
from turnkeeper.services.reading.interpreter import try_slot
from turnkeeper.services.reading.reply import Reply, Situation

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def rows_of(file):
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def report(name, tally):
    shares = ", ".join(f"{count / tally.total():.1%} {verdict}" for verdict, count in tally.items())
    print(f"{name:10} {tally.total():4} rows: {shares}")


def measure_slots(rows, today):
    tallies = defaultdict(lambda: Counter({"right": 0, "wrong": 0, "asked again": 0}))
    slots = TypeAdapter(Slot)
    for row in rows:
        slot = slots.validate_python({key: row[key] for key in ("type", "choices") if key in row})
        now = datetime.fromisoformat(row.get("today", today)).replace(hour=12, tzinfo=UTC)
        reply = Reply(row["answer"], Situation(now, row.get("locale")), row["question"])
        value = try_slot(slot, reply)
        verdict = (
            "right" if value == row["expected"] else "wrong" if value is not None else "asked again"
        )
        for name in ("slots", f"  {row['type']}"):
            tallies[name][verdict] += 1
    for name, tally in tallies.items():
        report(name, tally)


async def measure_routing(rows, flows):
    topics = {
        f["name"]: router.Topic(f["name"].replace("_", " "), tuple(f["examples"])) for f in flows
    }
    tally = Counter({"right": 0, "wrong flow": 0, "missed": 0, "started needlessly": 0})
    await router.route(RouterSettings(), topics, "load the model")
    started = time.perf_counter()
    for row in rows:
        flow = (await router.route(RouterSettings(), topics, row["text"])).flow
        if flow == row["flow"]:
            tally["right"] += 1
        else:
            tally[
                "missed" if not flow else "wrong flow" if row["flow"] else "started needlessly"
            ] += 1
    report("routing", tally)
    print(f"{'':10} {(time.perf_counter() - started) / len(rows) * 1e3:.1f} ms a message")


@click.command(help=__doc__)
@click.option("--slots", type=FILE)
@click.option("--today", default="2019-03-01", show_default=True)
@click.option("--routing", type=FILE)
@click.option("--flows", type=FILE, help="[default: routing-flows.json, beside --routing]")
def main(slots, today, routing, flows):
    if not (slots or routing):
        raise click.UsageError("Give --slots, --routing or both.")
    if slots:
        measure_slots(rows_of(slots), today)
    if routing:
        described = json.loads((flows or routing.with_name("routing-flows.json")).read_bytes())
        asyncio.run(measure_routing(rows_of(routing), described))


if __name__ == "__main__":
    main()
