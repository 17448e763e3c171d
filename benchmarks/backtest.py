"""How long a backtest of many conversations takes, through the API.

python -m benchmarks.backtest [--conversations 1000]
"""

import asyncio
import random
import statistics
import time

import click

from benchmarks.stack import deployment
from tests.support.deployment import DEMO_FLOW
from turnkeeper.analytics.synthetic import add_session

ROUNDS = 3
DRAFTS = {
    "Unchanged": DEMO_FLOW,
    "Another branch": DEMO_FLOW.replace(">= 50", ">= 80"),
    "A stricter slot": DEMO_FLOW.replace("min: 1", "min: 20"),
}


@click.command(help=__doc__)
@click.option("--conversations", default=1000)
def main(conversations):
    lines = []
    with deployment() as site:

        async def fill(backend):
            catalog, chance = await backend.definitions.catalog(), random.Random(1)
            while site.database.conversations.count_documents({"ran.id": "demo"}) < conversations:
                await asyncio.gather(
                    *(
                        add_session(backend.for_conversations, backend.rows, catalog, chance)
                        for _ in range(50)
                    )
                )

        site.start(workers=0).with_backend(fill)
        for name, source in DRAFTS.items():
            times = []
            for _ in range(ROUNDS):
                began, body = time.monotonic(), {"source": source, "limit": conversations}
                report = (
                    site.admin.post("/flows/demo/backtest", json=body).raise_for_status().json()
                )
                times.append(time.monotonic() - began)
            counts = {key: report[key] for key in ("same", "diverged", "undetermined")}
            lines.append(f"{name:16} median {statistics.median(times):.1f} s, {counts}")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
