"""The gateway."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_gateway import store
from peerlode_gateway.app import create_app

MIGRATIONS = store.MIGRATIONS


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UnavailableError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(
    settings: Settings, listener: socket.socket, database: Database, clients: Clients, grace_seconds: int = 2
) -> Iterator[str]:
    """Serves the REST API, and yields the URL at which this machine reaches it."""
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        raise InvalidError("Without a key, peerlode listens only on loopback.")
    app = create_app(settings, database, clients)
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=grace_seconds
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        thread.join()
