"""The loops that write search's tables and index, and what they have left to do."""

import time
from pathlib import Path

from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished, NetworkChanged
from peerlode_core.stubs.search.v1.search_pb2 import GetStatusResponse
from peerlode_core.worker import Worker
from peerlode_search import reindexing, store
from peerlode_search.indexes import indexes_of
from peerlode_search.replica import ModelReplica

CHECK_SECONDS = 3  # between looks at whether the index is still there
REBUILDING = "rebuilding the index"


class Upkeep:
    def __init__(
        self,
        settings: Settings,
        folder: Path,
        database: Database,
        changes: EventLog[NetworkChanged],
        published: EventLog[ModelPublished],
        clients: Clients,
    ) -> None:
        self._encoder, self._database, self._changes = settings.encoder, database, changes
        self._indexes, self._next_check, self._outage = indexes_of(settings, folder, database), 0.0, ""
        self.replica = ModelReplica(database, published, clients)
        self.worker = Worker(folder / "lease", "peerlode_search.consumer:Consumer", settings, folder, database, changes)
        self.background = Background("search", lambda: self._stage() is not None, self.worker)
        self.fetcher = Background("model replica", self.replica.is_behind, self.replica)

    def consumed(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.INDEXED)

    def status(self) -> GetStatusResponse:
        backlog = self.background.backlog(*self._stage() or ("indexing", 0))
        if not backlog.pending:
            backlog = self.fetcher.backlog("loading topics")
        if not backlog.pending and (outage := self._outage):
            backlog.pending, backlog.stage, backlog.error = True, "waiting for the index", f"search: {outage}"
        with self._database.read() as connection:
            searchable, modelled = counter(connection, store.SEARCHABLE), counter(connection, store.MODEL_POSITION)
        return GetStatusResponse(backlog=backlog, network_position=searchable, model_position=modelled)

    def _stage(self) -> tuple[str, float] | None:
        last = self._changes.last()
        with self._database.read() as connection:
            counts, jobs = store.all_counters(connection), store.reindexings.waiting(connection)
            if jobs and jobs[0].reason == reindexing.LOST:
                return REBUILDING, jobs[0].progress
            if (stamp := store.Stamp.of(counts)).position < last:
                return "indexing", stamp.position / last
            if store.titles_wait(connection, self._encoder):
                return "embedding titles", store.embedded_share(connection)
        if counts.get(store.SEARCHABLE, 0) < stamp.position:
            return "indexing", 1
        if jobs or self._is_lost(stamp):
            return REBUILDING, jobs[0].progress if jobs else 0
        return None

    def _is_lost(self, stamp: store.Stamp) -> bool:
        """A server that cannot be asked has lost nothing yet."""
        if not stamp.position or time.monotonic() < self._next_check:
            return False
        try:
            is_lost, self._outage = not reindexing.is_whole(self._indexes, stamp, self._changes), ""
        except UnavailableError as error:
            is_lost, self._outage = False, str(error)
        self._next_check = 0 if is_lost else time.monotonic() + CHECK_SECONDS
        return is_lost
