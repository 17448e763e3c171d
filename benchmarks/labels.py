"""How far a model's labels agree with people's, beside always giving the commonest answer.

    python -m benchmarks.labels FILE [--local-model OWNER/NAME]

A row has `messages` (`role`, `content`), and people's true or false for `goal_achieved`,
`user_annoyed` and `satisfaction`. The prompt and the parsing are those of enrichment.
"""

import asyncio
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from cli.launcher.local_model import DEFAULT_MODEL
from tests.support.processes import Up
from turnkeeper.analytics.classifying import verdict_on
from turnkeeper.backend import open_backend
from turnkeeper.base.settings import EnrichmentSettings
from turnkeeper.conversations.model_choice import default_model_if_any
from turnkeeper.infra.environment import Connections
from turnkeeper.infra.retrying import retrying
from turnkeeper.models.context_window import Line

UNHAPPY = ("NEGATIVE", "FRUSTRATED")
READINGS = {
    "goal_achieved": lambda verdict: verdict.goal_achieved == "YES",
    "user_annoyed": lambda verdict: verdict.sentiment in UNHAPPY,
    "satisfaction": lambda verdict: verdict.sentiment not in UNHAPPY,
}


async def label(up, rows):
    key, most = (
        (up.data / "payload.key").read_text().strip(),
        EnrichmentSettings().transcript_messages,
    )
    async with open_backend(Connections(**up.record["connections"], payload_key=key)) as backend:
        model = await default_model_if_any(backend.local_model, await backend.definitions.catalog())
    # Enrichment too would try again later, after a model's timeout on a busy machine.
    patiently, verdicts = retrying(Exception, attempts=10)(verdict_on), []
    for row in rows:
        lines = [Line(m["role"], m["content"]) for m in row["messages"][-most:]]
        verdicts.append(await patiently(model, lines))
        click.echo(f"{len(verdicts)} of {len(rows)}", err=True)
    return verdicts


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--local-model", default=DEFAULT_MODEL)
def main(file, local_model):
    rows = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    with (
        tempfile.TemporaryDirectory() as data,
        Up(Path(data), "--no-worker", "--local-model", local_model) as up,
    ):
        up.wait_for(r"local model .* is ready", seconds=3600)
        began = time.monotonic()
        verdicts = asyncio.run(label(up, rows))
    print(f"{len(rows)} transcripts, {(time.monotonic() - began) / len(rows):.1f} s each")
    for name, reading in READINGS.items():
        pairs = Counter(
            (row[name], reading(verdict)) for row, verdict in zip(rows, verdicts, strict=True)
        )
        people = Counter(row[name] for row in rows)
        agreed, commonest = pairs[True, True] + pairs[False, False], max(people.values())
        balanced = sum(pairs[answer, answer] / count for answer, count in people.items()) / len(
            people
        )
        shares = f"agrees {agreed / len(rows):.0%}, commonest answer {commonest / len(rows):.0%}"
        print(f"{name:14} {shares}, balanced {balanced:.0%}")
    for column in ("intent_label", "goal_achieved", "sentiment"):
        print(column, dict(Counter(getattr(verdict, column) for verdict in verdicts)))


if __name__ == "__main__":
    main()
