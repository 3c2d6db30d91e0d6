"""Keeps the index current with the network."""

from pathlib import Path

from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.storage import counter, set_counter
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged
from peerlode_search import store
from peerlode_search.index import PaperIndex

EVENTS_A_STEP = 32


class Consumer:
    def __init__(self, index_folder: Path, database: Database, changes: EventLog[NetworkChanged]) -> None:
        self._index, self._database, self._changes = PaperIndex(index_folder), database, changes

    def step(self) -> None:
        with self._database.read() as connection:
            batch = self._changes.after(counter(connection, store.INDEXED), EVENTS_A_STEP)
        if batch:
            papers = list({paper.id: paper for _, event in batch for paper in event.papers}.values())
            self._index.write(papers)  # first: if the position is lost, writing again is harmless
            with self._database.write() as connection:
                store.store_teams(connection, papers)
                set_counter(connection, store.INDEXED, batch[-1][0])
