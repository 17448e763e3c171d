"""A span and a timing for each request."""

import time
from contextlib import ExitStack

from opentelemetry.trace import SpanKind
from quart import Quart, Response, g, request

from turnkeeper.infra import metrics, telemetry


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
