"""How often the reader and the router are right.

    python -m benchmarks.understanding --slots FILE --replies FILE --routing FILE

A slots row has `type`, `question`, `answer`, `expected` and, for a choice, `choices`; it may also
have `today` and `locale`. A replies row has `kind`, `slot`, `question`, `answer`, `locale`, `now`
and `accept`, the right values: none if the reply is no answer. A routing row has `text` and `flow`
(null for none), and NAME-flows.json beside NAME.jsonl lists each flow's `name` and `examples`.

A third of the rows, chosen by a hash of their text, is held out. Tune with `--part tuning` alone.
"""

import asyncio
import hashlib
import json
import statistics
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import click
from pydantic import TypeAdapter

from turnkeeper.base.settings import RouterSettings
from turnkeeper.flows.definition import AnySlot
from turnkeeper.models.instances import Chosen, LlmInstance
from turnkeeper.models.local_embeddings import embedder
from turnkeeper.understanding import interpreter, router
from turnkeeper.understanding.by_model import read_with_model
from turnkeeper.understanding.reply import Situation, prepare
from turnkeeper.understanding.scenes import trial_scene
from turnkeeper.understanding.topics import Topic

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
READINGS = ("right", "right guess", "wrong", "wrong guess", "asked again")
ROUTINGS = ("right", "offered it", "wrong flow", "offered others", "missed")


def rows_of(file, part):
    rows = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    return [row for row in rows if part in ("all", part_of(row.get("answer", row.get("text"))))]


def part_of(text):
    return "tuning" if int(hashlib.sha256(text.encode()).hexdigest(), 16) % 3 else "held-out"


def as_reply_row(row, today):
    slot = {key: row[key] for key in ("type", "choices") if key in row}
    now = f"{row.get('today', today)}T12:00"
    return row | {"kind": row["type"], "slot": slot, "accept": [row["expected"]], "now": now}


def report(name, tally, verdicts):
    shares = ", ".join(f"{tally[verdict] / tally.total():.1%} {verdict}" for verdict in verdicts)
    print(f"{name:18} {tally.total():4} rows: {shares}")


def verdict_on(answered, accept):
    if (value := answered.values.get("_")) is not None:
        return "right" if value in accept else "wrong"
    if answered.guess is not None:
        return "right guess" if answered.guess in accept else "wrong guess"
    return "asked again" if accept else "right"


async def measure_reading(name, rows, model, show):
    tallies, milliseconds, calls = defaultdict(Counter), [], 0
    embed = embedder(RouterSettings().embedding_model)
    embed.start_loading().result()
    interpreter.load_ahead()
    for row in rows:
        scene = trial_scene(TypeAdapter(AnySlot).validate_python(row["slot"]))
        now = datetime.fromisoformat(row["now"]).replace(tzinfo=UTC)
        started = time.perf_counter()
        situation = Situation(now, row.get("locale"), embed.embed_now)
        reply = prepare(row["answer"], situation, row["question"])
        reading = interpreter.interpret(scene, reply)
        milliseconds.append((time.perf_counter() - started) * 1e3)
        answered = reading.answered
        if model and reading.doubtful:
            answered, calls = (await read_with_model(model, scene, reply, answered))[0], calls + 1
        verdict = verdict_on(answered, row["accept"])
        for group in (name, f"  {row['kind']}"):
            tallies[group][verdict] += 1
        if show and verdict != "right":
            found = answered.model_dump(exclude_defaults=True)
            print(verdict, row["question"][-60:], row["answer"], row["accept"], found, sep=" | ")
    for group in (name, *sorted(tallies.keys() - {name})):
        report(group, tallies[group], READINGS)
    median, slow = (statistics.quantiles(milliseconds, n=100)[i] for i in (49, 94))
    print(f"{'':18} {median:.1f} ms at the median, {slow:.1f} ms at p95, {calls} model calls")


async def measure_routing(name, rows, flows, show):
    topics = {f["name"]: Topic(f["name"].replace("_", " "), tuple(f["examples"])) for f in flows}
    tally = Counter()
    embedder(RouterSettings().embedding_model).start_loading().result()
    await router.route(RouterSettings(), topics, "fit the flows")
    started = time.perf_counter()
    for row in rows:
        routing = await router.route(RouterSettings(), topics, row["text"])
        if routing.clarify:
            verdict = "offered it" if row["flow"] in routing.clarify else "offered others"
        elif routing.flow == row["flow"]:
            verdict = "right"
        else:
            verdict = "wrong flow" if routing.flow else "missed"
        tally[verdict] += 1
        if show and verdict != "right":
            print(verdict, row["text"], row["flow"], routing.candidates[:3], sep=" | ")
    report(name, tally, ROUTINGS)
    print(f"{'':18} {(time.perf_counter() - started) / len(rows) * 1e3:.1f} ms a message")


@click.command(help=__doc__)
@click.option("--slots", type=FILE)
@click.option("--replies", type=FILE)
@click.option("--today", default="2019-03-01", show_default=True)
@click.option("--routing", type=FILE, multiple=True)
@click.option("--flows", type=FILE, help="In place of NAME-flows.json.")
@click.option("--part", type=click.Choice(["all", "tuning", "held-out"]), default="all")
@click.option("--sample", type=int, help="Only so many rows, evenly spread.")
@click.option("--model-url", help="An Ollama server, whose model reads the replies with no value.")
@click.option("--model-name", default="turnkeeper", show_default=True)
@click.option("--show", is_flag=True, help="Print the rows that are not right at once.")
def main(slots, replies, today, routing, flows, part, sample, model_url, model_name, show):
    if not (slots or replies or routing):
        raise click.UsageError("Give --slots, --replies or --routing.")

    def rows_in(file):
        rows = rows_of(file, part)
        return [rows[i * len(rows) // sample] for i in range(sample)] if sample else rows

    async def measure():
        llm = model_url and LlmInstance(
            vendor="ollama", model=model_name, url=model_url, temperature=0.3
        )
        model = llm and Chosen("reader", llm)
        if slots:
            rows = [as_reply_row(row, today) for row in rows_in(slots)]
            await measure_reading(slots.stem, rows, model, show)
        if replies:
            await measure_reading(replies.stem, rows_in(replies), model, show)
        for file in routing:
            described = (flows or file.with_name(f"{file.stem}-flows.json")).read_bytes()
            await measure_routing(file.stem, rows_in(file), json.loads(described), show)

    asyncio.run(measure())


if __name__ == "__main__":
    main()
