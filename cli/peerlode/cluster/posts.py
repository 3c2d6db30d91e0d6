"""A loop's standing in the cluster, kept in the database so that any replica can tell it."""

from contextlib import suppress
from typing import Any

import orjson

from peerlode_core.background import Background, Post
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.kafka.inbox import InboxLog
from peerlode_core.leases import Lease
from peerlode_core.storage import blob, set_blob
from peerlode_core.stubs.common.v1.common_pb2 import Backlog


class SharedPost(Post):
    """An outage fails no job here: the work waits, and says for what."""

    waits_out = True

    def __init__(self, database: Database, lease: Lease, name: str, inboxes: list[InboxLog[Any]]) -> None:
        self._database, self._lease, self._blob = database, lease, f"trouble {name}"
        self._stored: bytes | None = None
        self._inboxes = inboxes
        self.relay: Background | None = None

    def is_on_duty(self) -> bool:
        if not self._lease.is_held:
            self._stored = None
        return self._lease.is_held

    def report(self, error: str, is_outage: bool = False) -> None:
        if (trouble := orjson.dumps([error, is_outage]) if error else b"") != self._stored:
            with suppress(UnavailableError), self._database.write() as connection:
                set_blob(connection, self._blob, trouble)
                self._stored = trouble

    def annotate(self, backlog: Backlog) -> None:
        with self._database.read() as connection:
            trouble = blob(connection, self._blob) if backlog.pending else b""
            backlog.dead_letters.extend(dead for log in self._inboxes for dead in log.dead(connection))
        if trouble:
            error, is_outage = orjson.loads(trouble)
            backlog.MergeFrom(
                Backlog(stage=f"{backlog.stage} (waiting: {error})") if is_outage else Backlog(error=error)
            )
        if self.relay and not backlog.pending:
            backlog.MergeFrom(self.relay.backlog("passing events on"))
