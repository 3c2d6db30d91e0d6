"""Each request's latency, span and log line. They name its operation, and never its path or query: those are users'."""

import logging
import time

from prometheus_client import REGISTRY, CollectorRegistry
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from peerlode_core import calls
from peerlode_core.telemetry import metrics, tracing

PROBES = "/healthz", "/readyz", "/metrics"  # counted, but neither traced nor logged
_log = logging.getLogger(__name__)


class Metrics:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        registry.register(REGISTRY)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif scope["path"] in PROBES:
            await self._observe(scope, receive, send, None)
        else:
            with tracing.request("HTTP", Headers(scope=scope)) as span:
                await self._observe(scope, receive, send, span)

    async def _observe(self, scope: Scope, receive: Receive, send: Send, span: tracing.Span | None) -> None:
        began, is_answered = time.perf_counter(), False

        def record(status: int) -> None:
            operation, seconds = getattr(scope.get("route"), "name", "none"), time.perf_counter() - began
            metrics.request_seconds.labels(operation, status).observe(seconds)
            if not span:
                return
            request_id = calls.baggage.get().get("request_id", "")
            span.describe({"http.response.status_code": status, "peerlode.request_id": request_id}, operation)
            if status >= 500:
                span.fail(str(status))
            fields = {"operation": operation, "status": status, "seconds": round(seconds, 4)}
            caller = getattr(scope.get("state", {}).get("caller"), "id", None)
            _log.info("Answered.", extra={"fields": fields | {"caller": caller}})

        async def watched(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                record(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except Exception:
            if not is_answered:  # the answer to a fault is made further out
                record(500)
            raise
