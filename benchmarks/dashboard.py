"""How long each dashboard query takes for the last 7 days, among many sessions over 90.

python -m benchmarks.dashboard [--sessions 1000000]
"""

import random
import statistics
import time
from datetime import UTC, datetime, timedelta

import click

from benchmarks.stack import deployment
from tests.support.sessions import PANELS, random_row, url_of

DISTINCT_ROWS = 20_000
ROUNDS = 5
OTHER_QUERIES = (
    "tool-latency",
    "funnel/demo",
    "timeseries?metric=avg_tool_latency_ms&interval=hour",
)


def fill(collection, count, now):
    """In the order that they would have been recorded. Rows repeat, apart from id and time."""
    chance = random.Random(1)
    rows = [random_row(chance, "", now).model_dump() for _ in range(DISTINCT_ROWS)]
    for first in range(0, count, DISTINCT_ROWS):
        batch = []
        for number, row in zip(range(first, count), rows, strict=False):
            id, at = (
                f"{chance.getrandbits(128):032x}",
                now - timedelta(days=90) * (1 - number / count),
            )
            batch.append(row | {"_id": id, "conversationId": id, "startedAt": at})
        collection.insert_many(batch)


@click.command(help=__doc__)
@click.option("--sessions", default=1_000_000)
def main(sessions):
    now, results = datetime.now(UTC), {}
    with (
        deployment() as site,
    ):
        fill(site.start(workers=0).database.chat_sessions, sessions, now)
        urls = {panel["title"]: url_of(panel, now - timedelta(days=7), now) for panel in PANELS}
        urls |= {query: f"/api/system/chat-analytics/{query}" for query in OTHER_QUERIES}
        for title, url in urls.items():
            results[title] = []
            for _ in range(ROUNDS):
                began = time.monotonic()
                site.admin.get(site.api.url + url).raise_for_status()
                results[title].append((time.monotonic() - began) * 1000)
    for title, times in results.items():
        print(f"{title:55} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")


if __name__ == "__main__":
    main()
