"""An OTLP receiver on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span as Sent


class Span(NamedTuple):
    service: str
    name: str
    kind: str
    trace: str
    id: str
    parent: str
    attributes: dict


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.spans, self.raw = [], b""
        self.variables = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": "200",
        }

    def trace(self, trace_id):
        return [span for span in self.spans if span.trace == trace_id]

    def lineage(self, span):
        """The spans from the trace's first to this one."""
        parent = next((other for other in self.spans if other.id == span.parent), None)
        return [*self.lineage(parent), span] if parent else [span]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.raw += body
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            service = _values(batch.resource)["service.name"]
            for span in (span for scope in batch.scope_spans for span in scope.spans):
                kind = Sent.SpanKind.Name(span.kind).removeprefix("SPAN_KIND_")
                ids = span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()
                self.server.spans.append(Span(service, span.name, kind, *ids, _values(span)))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def _values(message):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in message.attributes}


@contextmanager
def collecting():
    with Collector() as collector:
        threading.Thread(target=collector.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield collector
        finally:
            collector.shutdown()
