"""Counts, trends, scorecards, tool latency and funnels."""

import asyncio
from collections import Counter, defaultdict
from datetime import datetime
from typing import Any, cast, get_args

from pydantic import RootModel
from quart import Response, request
from quart_schema import document_querystring, document_response

from api.analytics.selecting import (
    DIMENSIONS,
    analytics_blueprint,
    filters,
    fresh_store,
    one_of,
    selection,
    zone,
)
from api.http.bodies import query_limit, query_number
from api.http.context import current_backend
from api.http.responses import json_response
from api.http.roles import allow
from api.studio.flows import known_flow
from turnkeeper.analytics import figures
from turnkeeper.analytics.figures import METRICS, Interval, StepCount, ToolCount, ratio
from turnkeeper.base.records import Wire
from turnkeeper.flows import graph
from turnkeeper.flows.refs import FlowRef

blueprint = analytics_blueprint("figures")


class Count(Wire):
    key: str | None
    count: int


class Point(Wire):
    bucket: datetime
    """Its start, in `tz`."""
    value: float | None
    sessions: int


class Score(Wire):
    key: str | None
    sessions: int
    goal_achieved_rate: float | None
    negative_rate: float | None
    avg_duration_ms: float | None
    top_intent: str | None


class Latency(Wire):
    tool: str
    calls: int
    errors: int
    error_rate: float
    min_ms: int
    p50_ms: int
    p95_ms: int
    p99_ms: int
    max_ms: int
    avg_ms: float


class FunnelStep(Wire):
    node: str
    reached: int
    continued: int
    dropped: int
    waiting: int
    avg_ms_on_step: float | None
    """Of those who continued."""
    reasks: int
    to: dict[str, int]
    """How many went on to each node."""


class Funnel(Wire):
    """In the order of the flow. A session counts once at each node."""

    flow: str
    version: int | None
    steps: list[FunnelStep]


Counts, Points, Scores, Latencies = (
    RootModel[list[Count]],
    RootModel[list[Point]],
    RootModel[list[Score]],
    RootModel[list[Latency]],
)


@blueprint.get("/aggregate")
@allow("monitor")
@document_querystring(filters("by", "limit"))
@document_response(Counts)
async def aggregate() -> Response:
    """Count sessions `by` a column, the commonest first."""
    by = one_of("by", DIMENSIONS, "outcome")
    counts = await (await fresh_store()).counts(selection("by", "limit"), by)
    listed = [Count(key=key, count=count) for (key,), count in counts.items()]
    return json_response(
        Counts(sorted(listed, key=lambda c: (-c.count, c.key or ""))[: query_limit(20)])
    )


@blueprint.get("/timeseries")
@allow("monitor")
@document_querystring(filters("metric", "interval"))
@document_response(Points)
async def timeseries() -> Response:
    """One `metric`, by the `interval` (hour or day) in which sessions started."""
    metric, tz = METRICS[one_of("metric", METRICS, "sessions")], zone()
    interval = cast("Interval", one_of("interval", get_args(Interval), "day"))
    quarters = await (await fresh_store()).totals(selection("metric", "interval"), figures.QUARTER)
    buckets = figures.in_buckets(quarters, interval, tz).items()
    return json_response(
        Points(
            [
                Point(bucket=at.astimezone(tz), value=metric(t), sessions=t.sessions)
                for at, t in buckets
            ]
        )
    )


@blueprint.get("/scorecard")
@allow("monitor")
@document_querystring(filters("dimension", "limit"))
@document_response(Scores)
async def scorecard() -> Response:
    """Compare the values of a `dimension`, the busiest first."""
    store, by, chosen = (
        await fresh_store(),
        one_of("dimension", DIMENSIONS, "agentId"),
        selection("dimension", "limit"),
    )
    totals, intents = await asyncio.gather(
        store.totals(chosen, by), store.counts(chosen, by, "intentLabel")
    )
    # The commonest comes last, and so is the one that stays.
    ranked = sorted(
        (
            (-n, intent, key)
            for (key, intent), n in intents.items()
            if intent not in (None, "UNCLASSIFIED")
        ),
        key=lambda r: r[:2],
        reverse=True,
    )
    top: dict[Any, str] = {key: intent for _, intent, key in ranked}
    scores = [
        Score(
            key=key,
            sessions=group.sessions,
            goal_achieved_rate=METRICS["goal_achievement_rate"](group),
            negative_rate=METRICS["negative_sentiment_rate"](group),
            avg_duration_ms=METRICS["avg_duration_ms"](group),
            top_intent=top.get(key),
        )
        for key, group in totals.items()
    ]
    return json_response(
        Scores(sorted(scores, key=lambda s: (-s.sessions, s.key or ""))[: query_limit()])
    )


@blueprint.get("/tool-latency")
@allow("monitor")
@document_querystring(filters("limit"))
@document_response(Latencies)
async def tool_latency() -> Response:
    """Each tool's latency and errors, the slowest p95 first."""
    by_tool: dict[str, list[ToolCount]] = defaultdict(list)
    for count in await (await fresh_store()).tool_counts(selection("limit")):
        by_tool[count.name].append(count)
    listed = sorted(map(_latency, by_tool.values()), key=lambda tool: (-tool.p95_ms, tool.tool))
    return json_response(Latencies(listed[: query_limit(50)]))


@blueprint.get("/funnel/<flow>")
@allow("monitor")
@document_querystring(filters("version"))
@document_response(Funnel)
async def funnel(flow: str) -> Response:
    """Where visitors leave a flow: in one `version`, or by default across all."""
    backend, versions = current_backend(), await known_flow(flow)
    version = query_number("version", default=0) if request.args.get("version") else None
    by_node: dict[str, list[StepCount]] = defaultdict(list)
    for count in await (await fresh_store()).step_counts(
        selection("version"), flow, version or None
    ):
        by_node[count.node].append(count)
    drawn = (await backend.definitions.catalog()).flows.get(flow)
    if version in versions:
        drawn = await backend.definitions.flow(FlowRef(id=flow, version=version))
    nodes = dict.fromkeys([*(graph.in_order(drawn) if drawn else ()), *sorted(by_node)])
    return json_response(
        Funnel(flow=flow, version=version, steps=[_step(node, by_node[node]) for node in nodes])
    )


def _latency(counts: list[ToolCount]) -> Latency:
    calls, errors = sum(c.calls for c in counts), sum(c.errors for c in counts)
    least, p50, p95, p99, most = figures.percentiles(counts, 0, 0.5, 0.95, 0.99, 1)
    return Latency(
        tool=counts[0].name,
        calls=calls,
        errors=errors,
        error_rate=errors / calls,
        min_ms=least,
        p50_ms=p50,
        p95_ms=p95,
        p99_ms=p99,
        max_ms=most,
        avg_ms=sum(c.ms * c.calls for c in counts) / calls,
    )


def _step(node: str, counts: list[StepCount]) -> FunnelStep:
    states: Counter[str] = Counter()
    onward: Counter[str] = Counter()
    for count in counts:
        states[count.state] += count.sessions
        onward.update(dict.fromkeys(count.to, count.sessions))
    return FunnelStep(
        node=node,
        reached=states.total(),
        continued=states["continued"],
        dropped=states["dropped"],
        waiting=states["waiting"],
        avg_ms_on_step=ratio(
            sum(c.ms for c in counts if c.state == "continued"), states["continued"]
        ),
        reasks=sum(count.reasks for count in counts),
        to=dict(sorted(onward.items())),
    )
