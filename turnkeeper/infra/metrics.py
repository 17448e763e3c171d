"""Metrics. Each process adds to totals in MongoDB, so they outlive it and any API has all."""

import json
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from prometheus_client import Metric
from pymongo import UpdateOne

from turnkeeper.infra.mongo.driver import OUTAGES, Database

# Those that begin with `turing` are named as in Viglet Turing ES, whose dashboards then work.
TIMERS = {
    "turing_llm_calls": "Calls to models.",
    "turing_search_calls": "Searches of the index.",
    "turing_search_pipeline": "Stages of a search.",
    "turing_chat_analytics_classify": "Classifications.",
    "turing_chat_analytics_enrich_cycle": "Enrichment cycles.",
    "turnkeeper_llm_first_token": "From calling a model to its first chunk.",
    "turnkeeper_tool_calls": "Calls to tools.",
    "turnkeeper_http_requests": "HTTP requests, until their headers are sent.",
}
COUNTERS = {
    "turing_llm_tokens": "Tokens, as providers report them.",
    "turing_chat_analytics_classifications": "Classifications.",
}
_BOUNDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)

_unsaved: dict[str, Counter[str]] = defaultdict(Counter)


def count(name: str, amount: int = 1, **labels: str) -> None:
    _unsaved[_series(name, labels)]["count"] += amount


def observe(name: str, seconds: float, **labels: str) -> None:
    bucket = str(bisect_left(_BOUNDS, seconds))
    _unsaved[_series(name, labels)].update(
        {"count": 1, "microseconds": int(seconds * 1e6), bucket: 1}
    )


@contextmanager
def timed(name: str, **labels: str) -> Iterator[None]:
    began, status = time.monotonic(), "error"
    try:
        yield
        status = "success"
    except BaseException as error:
        status = "error" if isinstance(error, Exception) else "cancelled"
        raise
    finally:
        observe(name, time.monotonic() - began, **labels, status=status)


class MetricStore:
    def __init__(self, database: Database) -> None:
        self._totals = database.metrics

    async def save(self) -> None:
        """Through an outage, they are kept for the next time."""
        taken = dict(_unsaved)
        _unsaved.clear()
        try:
            if taken:
                await self._totals.bulk_write(
                    [UpdateOne({"_id": k}, {"$inc": v}, upsert=True) for k, v in taken.items()]
                )
        except OUTAGES:
            for series, amounts in taken.items():
                _unsaved[series].update(amounts)

    async def read(self) -> list[Metric]:
        families = {
            name: Metric(f"{name}_seconds", text, "histogram") for name, text in TIMERS.items()
        }
        families |= {name: Metric(name, text, "counter") for name, text in COUNTERS.items()}
        async for stored in self._totals.find(sort=[("_id", 1)]):
            name, labels = json.loads(stored["_id"])
            if name in COUNTERS:
                families[name].add_sample(f"{name}_total", labels, stored["count"])
            elif name in TIMERS:
                _add_histogram(families[name], labels, stored)
        return list(families.values())


def _add_histogram(family: Metric, labels: dict[str, str], stored: dict[str, int]) -> None:
    running = accumulate(stored.get(str(index), 0) for index in range(len(_BOUNDS) + 1))
    for bound, total in zip((*_BOUNDS, "+Inf"), running, strict=True):
        family.add_sample(f"{family.name}_bucket", {**labels, "le": str(bound)}, total)
    family.add_sample(f"{family.name}_count", labels, stored["count"])
    family.add_sample(f"{family.name}_sum", labels, stored["microseconds"] / 1e6)


def _series(name: str, labels: dict[str, str]) -> str:
    return json.dumps([name, labels], sort_keys=True)
