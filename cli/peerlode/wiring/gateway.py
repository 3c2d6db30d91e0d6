"""The gateway."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from errno import EACCES, EADDRINUSE

import uvicorn

from peerlode.folder import DataFolder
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
        advice = "Choose another with --port." if error.errno in (EADDRINUSE, EACCES) else "Check --host."
        raise UnavailableError(f"Cannot listen on port {port} of {host}: {error.strerror}. {advice}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(
    settings: Settings, listener: socket.socket, database: Database, clients: Clients, grace_seconds: int = 2
) -> Iterator[str]:
    """Serves the REST API, and yields the URL at which this machine reaches it."""
    host, port = listener.getsockname()[:2]
    app, proxies = create_app(settings, database, clients), _proxies(settings)
    app.state.identities.start(host)
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=grace_seconds,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=proxies,
    )
    if not database.is_shared:
        DataFolder(settings.data).keep_token(app.state.identities.owners_token)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        thread.join()


def _proxies(settings: Settings) -> list[str]:
    """Those whose X-Forwarded-For is believed."""
    try:
        return [str(ipaddress.ip_network(one, False)) for one in settings.trusted_proxies.replace(",", " ").split()]
    except ValueError as error:
        raise InvalidError(f"PEERLODE_TRUSTED_PROXIES: {error}.") from None
