"""How often search finds the right document, and how fast, through a real stack.

    python -m benchmarks.retrieval recall FOLDER [--unrelated FILE]
    python -m benchmarks.retrieval speed FOLDER --chunks 2000 --chunks 20000

FOLDER has `corpus.jsonl` (`id`, `title`, `text`) and `queries.jsonl` (`query`, and `relevant`, a
list of ids). An unrelated file has a `text` on each line that no document answers.
"""

import json
import random
import re
import statistics
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import click
import psutil

from tests.support.client import Chat
from tests.support.deployment import Deployment
from tests.support.processes import Up
from tests.support.provider import Answer, Provider

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
TOKEN_SECONDS = 0.02


def rows_of(file):
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


@contextmanager
def stack():
    with (
        tempfile.TemporaryDirectory() as data,
        Provider() as provider,
        Up(Path(data), "--no-worker") as up,
        Deployment(up.ready().record["connections"], provider) as site,
    ):
        site.start().apply({"sites/trial.yaml": "name: Trial\nfacets: [shelf]"})
        yield site


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--unrelated", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def recall(folder, unrelated):
    queries, others = rows_of(folder / "queries.jsonl"), rows_of(unrelated) if unrelated else []
    with stack() as site:
        site.index("trial", {"corpus.jsonl": (folder / "corpus.jsonl").read_bytes()})
        found = [site.search("trial", row["query"], limit=5) for row in queries]
        strays = [site.search("trial", row["text"], limit=5) for row in others]
    right = [
        [hit for hit in hits if hit["id"] in row["relevant"]]
        for row, hits in zip(queries, found, strict=True)
    ]
    first = sum(bool(own) and own[0] is hits[0] for own, hits in zip(right, found, strict=True))
    among_five = sum(map(bool, right))
    print(f"recall@1 {first / len(queries):.3f}, recall@5 {among_five / len(queries):.3f}")
    kept = sum(any(hit["relevant"] for hit in own) for own in right)
    print(f"The right document counts as relevant for {kept / len(queries):.1%}")
    if strays:
        empty = sum(not any(hit["relevant"] for hit in hits) for hits in strays)
        print(f"Nothing counts as relevant for {empty / len(strays):.1%} of unrelated texts")


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--chunks", "sizes", multiple=True, type=int, default=[2000, 20_000])
def speed(folder, sizes):
    """Each document is one chunk of the corpus's sentences, drawn at random."""
    sentences = [
        s for row in rows_of(folder / "corpus.jsonl") for s in re.split(r"(?<=\.) ", row["text"])
    ]
    queries, chance = (
        [row["query"] for row in rows_of(folder / "queries.jsonl")][:100],
        random.Random(1),
    )
    with stack() as site:
        print(f"Idle: {longest_gap(site)}")
        for start, end in pairwise([0, *sorted(sizes)]):
            documents = [
                {
                    "id": n,
                    "title": "Notes",
                    "text": " ".join(chance.sample(sentences, 4))[:450],
                    "shelf": n % 10,
                }
                for n in range(start, end)
            ]
            began = time.monotonic()
            job = site.admin.post("/sites/trial/documents", json={"documents": documents})
            time.sleep(5)
            streaming = longest_gap(site)
            while site.admin.get(f"/index-jobs/{job.json()['id']}").json()["state"] != "done":
                time.sleep(1)
            rate = len(documents) / (time.monotonic() - began)
            print(f"{end:,} chunks: indexed {rate:.0f} a second; meanwhile {streaming}")
            print(f"  search: {latency(site, queries)}")
            print(f"  filtered: {latency(site, queries, filter='shelf=3')}")
            children = psutil.Process(site.workers[0].popen.pid).children()
            print(
                f"  Qdrant's process: {sum(c.memory_info().rss for c in children) / 1e6:.0f} MB",
                flush=True,
            )


def latency(site, queries, **options):
    seconds = []
    for query in queries:
        began = time.monotonic()
        site.search("trial", query, **options)
        seconds.append(time.monotonic() - began)
    median, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {median * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms"


def longest_gap(site):
    site.chat().say("warm up")
    chat, question = (
        Chat.begin(site.visitor),
        site.provider.script(Answer(["a "] * 300, pause=TOKEN_SECONDS)),
    )
    headers = {"Accept": "text/event-stream"}
    with site.visitor.stream(
        "POST", f"{chat.path}/messages", json={"text": question}, headers=headers
    ) as response:
        times = [time.monotonic() for line in response.iter_lines() if '"isFinal":false' in line]
    gap = max(b - a for a, b in pairwise(times))
    return f"tokens {TOKEN_SECONDS * 1000:.0f} ms apart arrive at most {gap * 1000:.0f} ms apart"


if __name__ == "__main__":
    main()
