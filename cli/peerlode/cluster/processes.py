"""What `peerlode run` runs, until it is told to stop."""

import logging
import secrets
import threading
from contextlib import ExitStack

from prometheus_client import REGISTRY

from peerlode import databases
from peerlode.cluster import channels
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.telemetry import metrics, tracing

RETRY_SECONDS = 2
GATEWAY_DRAIN_SECONDS = 20
_log = logging.getLogger(__name__)


def run(settings: Settings, name: str, stopped: threading.Event) -> None:
    with ExitStack() as stack:
        stack.enter_context(tracing.exporting(name))
        if port := settings.metrics_port or (name != "gateway" and settings.port):  # there, /metrics needs a key
            stack.enter_context(metrics.served(settings.host, port))
        clients = stack.enter_context(channels.connected(settings))
        if not (database := _when_ready(stack, settings, name, stopped)):
            return
        if name == "gateway":
            from peerlode.wiring import gateway

            listener = stack.enter_context(gateway.listen(settings.host, settings.port))
            stack.enter_context(gateway.serving(settings, listener, database, clients, GATEWAY_DRAIN_SECONDS))
        else:
            from peerlode.cluster.gauges import Gauges
            from peerlode.cluster.replica import Replica

            replica = Replica(settings, name, database, clients)
            REGISTRY.register(Gauges(name, database, replica))
            replica.start()
            stack.callback(replica.drain)
        _log.info("Running.")
        stopped.wait()
        _log.info("Draining.")


def _when_ready(stack: ExitStack, settings: Settings, name: str, stopped: threading.Event) -> Database | None:
    """The database may still be starting, or `migrate` running."""
    said = ""
    while not stopped.is_set():
        try:
            return stack.enter_context(databases.in_cluster(settings, name, holder=1 + secrets.randbits(62)))
        except (ConflictError, UnavailableError) as error:
            if said != (said := str(error)):
                _log.warning("Waiting: %s", error)
            stopped.wait(RETRY_SECONDS)
    return None
