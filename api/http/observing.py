"""A span and a timing for each request, and the metrics for Prometheus."""

import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from opentelemetry.trace import SpanKind
from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from quart import Blueprint, Quart, Response, g, request
from quart_schema import hide

from api.http.context import current_backend
from api.http.roles import allow
from turnkeeper.analytics.figures import Selection
from turnkeeper.infra import metrics, telemetry

blueprint = Blueprint("metrics", __name__)


@dataclass
class _Collected:
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


@blueprint.get("/metrics")
@blueprint.get("/actuator/prometheus")
@allow("monitor")
@hide
async def prometheus() -> Response:
    backend = current_backend()
    await backend.metrics.save()
    unfinished = await (await backend.rows.current()).counts(
        Selection(equal={"outcome": "IN_PROGRESS"}), "outcome"
    )
    gauge = GaugeMetricFamily(
        "turing_chat_analytics_inflight_size", "Open sessions.", sum(unfinished.values())
    )
    text = generate_latest(_Collected([*await backend.metrics.read(), gauge]))
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")


def observe(app: Quart) -> None:
    """By route and never by path, which may hold a conversation's id."""

    @app.before_request
    async def begin() -> None:
        g.began, g.observed = time.monotonic(), ExitStack()
        if request.url_rule and not request.path.endswith(("/healthz", "/readyz")):
            attributes = {
                "http.request.method": request.method,
                "http.route": request.url_rule.rule,
            }
            parent = telemetry.context_of(request.headers.get("traceparent"))
            span = telemetry.span(
                " ".join(attributes.values()), attributes, SpanKind.SERVER, parent
            )
            g.span = g.observed.enter_context(span)

    @app.after_request
    async def end(response: Response) -> Response:
        if "span" in g and request.url_rule:
            g.span.set_attribute("http.response.status_code", response.status_code)
            labels = {
                "method": request.method,
                "route": request.url_rule.rule,
                "status": str(response.status_code),
            }
            metrics.observe("turnkeeper_http_requests", time.monotonic() - g.began, **labels)
        return response

    @app.teardown_request
    async def leave(_: BaseException | None) -> None:
        if "observed" in g:
            g.observed.close()
