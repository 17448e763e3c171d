"""OpenTelemetry spans. They cost nothing until the host process installs an SDK."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace

from turnkeeper.core.llm import LlmInstance
from turnkeeper.core.messages import Usage

_tracer = trace.get_tracer("turnkeeper")


@contextmanager
def model_span(llm: LlmInstance) -> Iterator[trace.Span]:
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": llm.vendor,
        "gen_ai.request.model": llm.model,
    }
    # A provider's error may quote the prompt.
    with _tracer.start_as_current_span(
        f"chat {llm.model}",
        kind=trace.SpanKind.CLIENT,
        attributes=attributes,
        record_exception=False,
    ) as span:
        yield span


def record_usage(span: trace.Span, usage: Usage) -> None:
    span.set_attribute("gen_ai.usage.input_tokens", usage.input_tokens)
    span.set_attribute("gen_ai.usage.output_tokens", usage.output_tokens)
