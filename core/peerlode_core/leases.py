"""Of a service's replicas, one holds the lease and does the background work. It is a PostgreSQL session's lock."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_core.engines.postgres import HOLDER
from peerlode_core.errors import ConflictError, UnavailableError
from peerlode_core.storage import counter, set_counter

BEAT_SECONDS = 0.5
_LEASE, _RUNNING = 1, 2  # seeds that make each schema's locks
_log = logging.getLogger(__name__)


class Lease:
    """A holder that is cut off may not know it yet, so its workers' writes also check who the holder is."""

    def __init__(self, database: Database, on_change: Callable[[], None]) -> None:
        self._database, self._on_change, self._stopping = database, on_change, threading.Event()
        self._thread = threading.Thread(target=self._run, name="lease", daemon=True)
        self.is_connected = self.is_held = False

    def start(self) -> None:
        self._thread.start()

    def release(self) -> None:
        self._stopping.set()
        self._thread.join(5)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with _session(self._database) as session:
                    if _try(session, "pg_try_advisory_lock_shared", self._database, _RUNNING):
                        self._keep(session)
            except Exception as error:
                if self.is_connected:
                    _log.error("%s", error, exc_info=not isinstance(error, UnavailableError))
            self._set(is_connected=False, is_held=False)
            self._stopping.wait(BEAT_SECONDS)

    def _keep(self, session: sa.Connection) -> None:
        while not self._stopping.is_set() and not _try(session, "pg_try_advisory_lock", self._database, _LEASE):
            self._set(is_connected=True, is_held=False)
            self._stopping.wait(BEAT_SECONDS)
        if self._stopping.is_set():
            return
        self._set(is_connected=True, is_held=False)
        with self._database.write() as connection:
            set_counter(connection, HOLDER, self._database.holder)
        _log.info("This replica holds the lease.")
        self._set(is_connected=True, is_held=True)
        while not self._stopping.wait(BEAT_SECONDS) and counter(session, HOLDER) == self._database.holder:
            pass

    def _set(self, is_connected: bool, is_held: bool) -> None:
        if (is_connected, is_held) != (self.is_connected, self.is_held):
            self.is_connected, self.is_held = is_connected, is_held
            self._on_change()


@contextmanager
def while_stopped(database: Database) -> Iterator[None]:
    """Refuses if a replica of the database's service runs. One that starts meanwhile waits."""
    with _session(database) as session:
        if not _try(session, "pg_try_advisory_lock", database, _RUNNING):
            raise ConflictError(f"A service is still using {database}. Stop its replicas first.")
        yield


@contextmanager
def _session(database: Database) -> Iterator[sa.Connection]:
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as session:
        session.detach()  # closing it then ends the session, and its locks
        yield session


def _try(session: sa.Connection, function: str, database: Database, lock: int) -> bool:
    return bool(session.scalar(sa.select(getattr(sa.func, function)(sa.func.hashtextextended(database.schema, lock)))))
