"""Keeps the expertise index current with the network and with the graph."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from peerlode_core import arrays
from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.jobs import JobState
from peerlode_core.storage import counter, set_blob, set_counter
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged
from peerlode_wiki_mapper import store
from peerlode_wiki_mapper.efs.index import ExpertiseIndex
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.knowledge import Replica, pack_statistics

EVENTS_A_STEP = 32
RECOUNT_SHARE = 0.25  # of the papers that the statistics were taken from, changed since


class Consumer:
    def __init__(self, folder: Path, database: Database, changes: EventLog[NetworkChanged]) -> None:
        self._database, self._changes, self._replica = database, changes, Replica(database, folder)

    def step(self) -> None:
        position = self._consume()
        with self._database.read() as connection:
            job, indexed = store.open_job(connection), counter(connection, store.INDEXED)
            if not (job and job.graph) and not store.is_index_behind(connection):
                return
            changed = counter(connection, store.CHANGED) + store.count_after(connection, indexed)
            is_due = changed > RECOUNT_SHARE * counter(connection, store.COUNTED)
        if job and job.graph:
            self._rebuild(position, job)
        elif is_due:
            self._rebuild(position, None)
        else:
            reader, index = self._replica.current()
            with self._database.read() as connection:
                index = index.changed(store.papers_after(connection, indexed), reader)
            with self._database.write() as connection:
                _publish(connection, index, position, changed)

    def _consume(self) -> int:
        with self._database.read() as connection:
            position, last = counter(connection, store.CONSUMED), self._changes.last()
        while position < last:
            batch = self._changes.after(position, EVENTS_A_STEP)
            position = batch[-1][0]
            with self._database.write() as connection:
                store.store_papers(connection, [paper for _, event in batch for paper in event.papers], position)
                set_counter(connection, store.CONSUMED, position)
                set_counter(connection, store.UNFINISHED, int(batch[-1][1].unfinished))
        return position

    def _rebuild(self, position: int, job: Any) -> None:
        """Counts the terms again and maps every title. Readers see the old graph and index, or the new ones."""
        with self._database.read() as connection:
            earlier = counter(connection, store.GRAPH)
            graph = self._replica.graph(connection, job.graph if job else earlier)
            reader = Reader.of_corpus(store.all_titles(connection), graph)
            index = ExpertiseIndex.empty().changed(store.papers_after(connection, 0), reader)
        with self._database.write() as connection:
            if job:
                set_blob(connection, store.graph_blob(earlier), b"")
                set_counter(connection, store.GRAPH, job.graph)
                store.graph_jobs.update(connection, job.id, state=JobState.DONE, progress=1)
            _set_version(connection, store.STATISTICS, pack_statistics(reader))
            set_counter(connection, store.COUNTED, index.papers)
            _publish(connection, index, position, 0)


def _publish(connection: sa.Connection, index: ExpertiseIndex, position: int, changed: int) -> None:
    _set_version(connection, store.INDEX, arrays.pack(**index.arrays()))
    set_counter(connection, store.INDEXED, position)
    set_counter(connection, store.CHANGED, changed)
    if job := store.loading_job(connection):
        store.graph_jobs.update(connection, job.id, mapped_papers=len(index.mapped.keys))


def _set_version(connection: sa.Connection, name: str, packed: bytes) -> None:
    set_blob(connection, name, packed)
    set_counter(connection, name, store.new_version())
