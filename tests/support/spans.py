"""An OTLP collector on loopback, which reads spans with the protocol's own definitions."""

from typing import NamedTuple

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.receivers import HttpReceiver

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
TRACEPARENT = f"00-{TRACE}-{PARENT}-01"


class Span(NamedTuple):
    name: str
    trace: str
    id: str
    parent: str
    failed: bool
    attributes: dict


class Collector(HttpReceiver):
    @property
    def spans(self):
        requests = (ExportTraceServiceRequest.FromString(body) for _, _, body in self.requests)
        scopes = (scope for request in requests for each in request.resource_spans for scope in each.scope_spans)
        return [_read(span) for scope in scopes for span in scope.spans]

    async def trace(self, world, settings, monkeypatch):
        """Restarts the world with its spans coming here. They have all arrived after its next restart."""
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", self.url)
        settings.OTLP_TRACES = True
        await world.restart()
        settings.OTLP_TRACES = False


def _read(span):
    attributes = {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}
    ids = (span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex())
    return Span(span.name, *ids, span.status.code == span.status.STATUS_CODE_ERROR, attributes)
