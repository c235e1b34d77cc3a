"""Sends each call and its attempts as OpenTelemetry spans. It needs the `otel` extra."""

import os
import time
from collections.abc import Iterable

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, SpanKind, StatusCode, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from balancer.audit.rows import Row
from balancer.core.attempt import Attempt
from balancer.core.traceparent import TraceParent
from providers.errors import Outcome

MAX_QUEUED_SPANS = 4096
MAX_ATTRIBUTE_CHARS = 1000

_NS_A_MS = 1_000_000
_ROW_FIELDS = (
    "id",
    "client",
    "end_user",
    "run",
    "door",
    "query",
    "outcome",
    "provider",
    "cached",
    "result_count",
    "cost",
)
_ATTEMPT_FIELDS = ("provider", "key", "role", "credits", "cost")
_NOT_FAILURES = (Outcome.OK, Outcome.EMPTY, Outcome.LOST, Outcome.CANCELLED, Outcome.PROBING)


class Tracer:
    """Creates and exports spans. No span is ever made current, so no library can propagate one to a provider."""

    def __init__(self) -> None:
        named = "OTEL_SERVICE_NAME" in os.environ or "service.name=" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
        self._provider = TracerProvider(
            resource=Resource.create({} if named else {"service.name": "bowen"}),
            span_limits=SpanLimits(max_span_attribute_length=MAX_ATTRIBUTE_CHARS),
            shutdown_on_exit=False,
        )
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), max_queue_size=MAX_QUEUED_SPANS))
        self._tracer = self._provider.get_tracer("bowen")

    def start(self, operation: str, parent: TraceParent | None) -> "CallSpan":
        carrier = {"traceparent": str(parent)} if parent else {}
        under, now = TraceContextTextMapPropagator().extract(carrier, Context()), time.time_ns()
        return CallSpan(
            self, self._tracer.start_span(f"bowen.{operation}", under, SpanKind.SERVER, start_time=now), now
        )

    def add_attempt(self, attempt: Attempt, call: Span, call_began: int) -> None:
        began = call_began + attempt.started_ms * _NS_A_MS
        facts = {f"bowen.{name}": getattr(attempt, name) for name in _ATTEMPT_FIELDS}
        facts["bowen.outcome"] = str(attempt.outcome)
        under = set_span_in_context(call, Context())
        span = self._tracer.start_span(f"bowen.attempt {attempt.provider}", under, SpanKind.CLIENT, facts, None, began)
        if attempt.outcome not in _NOT_FAILURES:
            span.set_status(StatusCode.ERROR, str(attempt.outcome))
        span.end(began + attempt.latency_ms * _NS_A_MS)

    def close(self) -> None:
        """Sends the queued spans and shuts down. Blocks until done."""
        self._provider.shutdown()


class CallSpan:
    def __init__(self, tracer: Tracer, span: Span, began: int) -> None:
        self._tracer, self._span, self._began = tracer, span, began
        self.trace_id = f"{span.get_span_context().trace_id:032x}"
        self.is_sampled: bool = span.is_recording()

    def end(self, row: Row, attempts: Iterable[Attempt], error_code: str) -> None:
        """Ends the span and adds a child for each attempt. Text comes from the audit row, so privacy settings apply."""
        for attempt in attempts:
            self._tracer.add_attempt(attempt, self._span, self._began)
        facts = {f"bowen.{name}": value for name in _ROW_FIELDS if (value := getattr(row, name)) != ""}
        self._span.set_attributes(facts | ({"error.type": error_code} if error_code else {}))
        if row.outcome == "failed":
            self._span.set_status(StatusCode.ERROR, error_code)
        self._span.end()
