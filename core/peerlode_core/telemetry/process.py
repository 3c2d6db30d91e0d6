"""Turns telemetry on for a process of the cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import start_http_server

from peerlode_core.errors import UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.telemetry import logs, tracing


@contextmanager
def observed(name: str, settings: Settings, metrics_port: int) -> Iterator[None]:
    """JSON logs from now on; traces and a server of metrics, which asks for no key, during the block."""
    logs.start(name, settings)
    try:
        server, _ = start_http_server(metrics_port, settings.host)
    except OSError as error:
        raise UnavailableError(f"Cannot serve metrics on port {metrics_port}: {error.strerror}.") from None
    with server, tracing.exporting(name):
        try:
            yield
        finally:
            server.shutdown()
