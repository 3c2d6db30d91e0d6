"""Prometheus metrics that are counted as things happen."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Histogram, disable_created_metrics, start_http_server

from peerlode_core.errors import UnavailableError

disable_created_metrics()  # type: ignore[no-untyped-call]

_QUICK = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60
request_seconds = Histogram(
    "peerlode_request_seconds", "Time to the start of an HTTP response.", ("operation", "status"), buckets=_QUICK
)
grpc_seconds = Histogram("peerlode_grpc_seconds", "Time to answer a gRPC call.", ("method", "code"), buckets=_QUICK)
step_seconds = Histogram(
    "peerlode_step_seconds", "Time for a step of background work.", ("loop",), buckets=(0.01, 0.1, 1, 10, 60, 600, 3600)
)
failed_steps = Counter("peerlode_failed_steps", "Steps of background work that failed, and are tried again.", ("loop",))
dead_letters_sent = Counter("peerlode_dead_letters_sent", "Events and stray messages sent to the dead-letter topic.")


@contextmanager
def served(host: str, port: int) -> Iterator[None]:
    """To anyone who reaches the port."""
    try:
        server, _ = start_http_server(port, host)
    except OSError as error:
        raise UnavailableError(f"Cannot serve metrics on port {port}: {error.strerror}.") from None
    with server:
        try:
            yield
        finally:
            server.shutdown()
