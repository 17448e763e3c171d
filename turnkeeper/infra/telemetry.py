"""OpenTelemetry spans, exported over OTLP if an endpoint is set. They cost nothing otherwise.

No span records an exception, since its message may quote what a visitor wrote.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry import propagate, trace
from opentelemetry.context import Context
from opentelemetry.util.types import AttributeValue

from turnkeeper.base.version import __version__

_tracer = trace.get_tracer("turnkeeper")


def exporting() -> bool:
    return any(os.environ.get(f"OTEL_EXPORTER_OTLP{part}_ENDPOINT") for part in ("", "_TRACES"))


def with_text() -> bool:
    wanted = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
    return wanted.lower() == "true"


def start_exporting(role: str) -> None:
    if not exporting():
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"turnkeeper-{role}"
    provider = TracerProvider(
        resource=Resource.create({"service.name": name, "service.version": __version__})
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def current_traceparent() -> str | None:
    carrier: dict[str, str] = {}
    propagate.inject(carrier)
    return carrier.get("traceparent")


def context_of(traceparent: str | None) -> Context | None:
    return propagate.extract({"traceparent": traceparent}) if traceparent else None


@contextmanager
def span(
    name: str,
    attributes: Mapping[str, AttributeValue],
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    parent: Context | None = None,
) -> Iterator[trace.Span]:
    with _tracer.start_as_current_span(
        name, parent, kind, attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except Exception as error:
            fail(current, getattr(error, "code", type(error).__name__))
            raise


def fail(current: trace.Span, kind: object) -> None:
    current.set_status(trace.StatusCode.ERROR)
    current.set_attribute("error.type", str(kind))
