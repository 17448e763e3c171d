"""The span and the metrics of one call to a model."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace

from turnkeeper.infra import metrics
from turnkeeper.infra.telemetry import span
from turnkeeper.models.instances import LlmInstance
from turnkeeper.models.records import Usage


@contextmanager
def model_call(llm: LlmInstance, operation: str = "chat") -> Iterator[trace.Span]:
    attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.provider.name": llm.vendor,
        "gen_ai.request.model": llm.model,
    }
    with (
        span(f"{operation} {llm.model}", attributes, trace.SpanKind.CLIENT) as current,
        metrics.timed("turing_llm_calls", provider=llm.vendor, operation=operation),
    ):
        yield current


def record_usage(current: trace.Span, llm: LlmInstance, usage: Usage) -> None:
    for direction, tokens in (("in", usage.input_tokens), ("out", usage.output_tokens)):
        current.set_attribute(f"gen_ai.usage.{direction}put_tokens", tokens)
        metrics.count(
            "turing_llm_tokens", tokens, provider=llm.vendor, model=llm.model, direction=direction
        )
