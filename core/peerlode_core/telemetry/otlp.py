"""OpenTelemetry's SDK, which is imported only when traces are on."""

import socket
import threading
from collections.abc import Mapping

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from peerlode_core.telemetry.tracing import Attributes, Kind, Span

FLUSH_SECONDS = 3
_W3C = TraceContextTextMapPropagator()


class Tracer:
    """Its provider is not the global one, to which FastAPI would add spans that hold each request's path and query."""

    def __init__(self, service: str) -> None:
        ours = Resource.create({"service.name": f"peerlode-{service}", "host.name": socket.gethostname()})
        self._provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()), shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("peerlode")

    def begin(
        self, name: str, kind: Kind, attributes: Attributes, parent: Mapping[str, str], since_ns: int = 0
    ) -> Span:
        context = _W3C.extract(parent, Context())
        return _Recorded(
            self._tracer.start_span(name, context, trace.SpanKind[kind], attributes, None, since_ns or None)
        )

    def close(self) -> None:
        """A collector that is down must not hold up the process's end."""
        flushing = threading.Thread(target=self._provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(FLUSH_SECONDS)


class _Recorded(Span):
    def __init__(self, span: trace.Span) -> None:
        self._span, self._has_failed = span, False

    def describe(self, attributes: Attributes, name: str = "") -> None:
        self._span.set_attributes(attributes)
        if name:
            self._span.update_name(name)

    def fail(self, kind: str) -> None:
        if not self._has_failed:  # the first to know of a failure knows it best
            self._has_failed = True
            self._span.set_attribute("error.type", kind)
            self._span.set_status(trace.StatusCode.ERROR)

    def end(self) -> None:
        self._span.end()

    def baggage(self) -> dict[str, str]:
        entries: dict[str, str] = {}
        _W3C.inject(entries, trace.set_span_in_context(self._span, Context()))
        return entries
