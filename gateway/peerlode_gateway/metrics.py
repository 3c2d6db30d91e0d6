"""Request counts and latencies, for Prometheus."""

import time

from prometheus_client import CollectorRegistry, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = "operation", "status"
        self._seconds = Histogram(
            "peerlode_request_seconds", "Time to the start of a response.", labels, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                operation = getattr(scope.get("route"), "name", "none")
                self._seconds.labels(operation, message["status"]).observe(time.perf_counter() - began)
            await send(message)

        await self._app(scope, receive, timed)
