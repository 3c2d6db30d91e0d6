"""The whole product in one process: the servicers over gRPC on loopback, SQLite, and outboxes as event logs."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import grpc

from peerlode import databases
from peerlode.wiring import SERVICES, STREAMS, Site, Stream, gateway
from peerlode_core import rpc
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.errors import UnavailableError
from peerlode_core.events import OutboxLog
from peerlode_core.settings import Settings
from peerlode_core.shortcut import Shortcut
from peerlode_core.worker import Worker

LOOPBACK = "127.0.0.1"


class _Expiry:
    """Deletes an outbox's events once every consumer is past them."""

    def __init__(self, log: OutboxLog[Any], positions: list[Callable[[], int]]) -> None:
        self._log, self._positions = log, positions

    def is_pending(self) -> bool:
        return self._log.holds_any(self._delivered())

    def step(self) -> None:
        self._log.expire(self._delivered())

    def rest(self) -> None:
        """There is nothing to give back."""

    def _delivered(self) -> int:
        return min(position() for position in self._positions)


@contextmanager
def running(settings: Settings, port: int, host: str = LOOPBACK) -> Iterator[str]:
    """Serves the REST API and yields its URL. The caller must hold the data folder."""
    with (
        gateway.listen(host, port) as listener,
        services(settings) as clients,
        databases.in_folder(settings, "gateway") as database,
        gateway.serving(settings, listener, database, clients) as url,
    ):
        yield url


@contextmanager
def services(settings: Settings) -> Iterator[Clients]:
    with ExitStack() as stack:
        stores = {name: stack.enter_context(databases.in_folder(settings, name)) for name in SERVICES}

        def log(stream: Stream) -> OutboxLog[Any]:
            return OutboxLog(stores[stream.producer], stream.kind)

        token = secrets.token_hex()  # this machine's other users can reach the port
        shortcut = Shortcut()
        server, port, _health = rpc.listen(f"{LOOPBACK}:0", token, first=[shortcut])
        channel = stack.enter_context(rpc.connect(f"{LOOPBACK}:{port}", token, last=[shortcut]))
        clients, folder = Clients(lambda _: channel), settings.data.absolute()
        parts = {
            name: databases.wiring_of(name).assemble(Site(settings, folder / name, database, clients, server, log))
            for name, database in stores.items()
        }
        expiries = []
        for stream in STREAMS:
            readers = [parts[name].readers[stream] for name in stream.consumers]
            producer, consumers = parts[stream.producer].loops[0], [reader.loop for reader in readers]
            producer.followers += consumers
            producer.next_workers += [loop.worker for loop in consumers if isinstance(loop.worker, Worker)]
            expiries.append(_Expiry(log(stream), [reader.position for reader in readers]))
        loops = [loop for service in parts.values() for loop in service.loops + service.local_loops]
        loops += [Background("expiry", expiry.is_pending, expiry) for expiry in expiries]
        server.start()
        for loop in loops:
            loop.start()
        try:
            yield clients
        finally:  # workers are killed: whatever they were doing, the next start does again
            for loop in loops:
                loop.stop()
            for service in parts.values():
                for worker in service.workers + service.local_workers:
                    worker.close()
            for step in (step for service in parts.values() for step in service.last_steps):
                with suppress(UnavailableError, grpc.RpcError):  # the next start does it
                    step()
            server.stop(grace=1).wait()
            for loop in loops:
                loop.join()
            for expiry in expiries:  # a delivered event may name someone who has been erased
                with suppress(UnavailableError):
                    if expiry.is_pending():
                        expiry.step()
