"""Builds a new index from search's tables, in steps between the network's changes, which go to both indexes."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.jobs import JobState
from peerlode_core.storage import counter, set_counter
from peerlode_core.text import terms
from peerlode_search import store
from peerlode_search.indexes import Entry, Indexes
from peerlode_search.store import reindexings

ASKED, LOST, PURGE = "asked", "lost", "erasure"  # why a job was made
PAPERS_A_STEP = 4000
LINGER_SECONDS = 0.5  # for the searches that began on the old index


def request(connection: sa.Connection, reason: str) -> Any:
    """A job that has not begun serves everyone who asks meanwhile."""
    queued = (job for job in reindexings.waiting(connection) if not job.generation and not job.cancelling)
    if job := next(queued, None):
        return job if reason == ASKED else reindexings.update(connection, job.id, reason=reason)
    return reindexings.create(connection, reason=reason)


def is_whole(indexes: Indexes, stamp: store.Stamp, changes: EventLog[Any], is_live: bool = True) -> bool:
    """An index is written before the tables, so it may be ahead of them, but only by changes that wait."""
    return indexes.holds(stamp.generation, range(stamp.position, max(stamp.position, changes.last()) + 1), is_live)


class Reindexer:
    def __init__(self, indexes: Indexes, database: Database, changes: EventLog[Any], encoder: str) -> None:
        self._indexes, self._database, self._changes, self._encoder = indexes, database, changes, encoder

    def writable(self) -> list[int]:
        """The generations that must get every change. There are none while a lost index is rebuilt."""
        with self._database.read() as connection:
            stamp, jobs = store.stamp(connection), reindexings.waiting(connection)
        if not stamp.position and not stamp.generation:
            generation = self._create(0)
            with self._database.write() as connection:
                self._publish(connection, generation)
                self._indexes.drop_all_but(generation)
            return [generation]
        if not is_whole(self._indexes, stamp, self._changes):
            if not jobs or jobs[0].reason == ASKED:
                with self._database.write() as connection:
                    job = jobs[0] if jobs else request(connection, LOST)
                    reindexings.update(connection, job.id, reason=LOST, cancelling=False)
            return []
        if jobs and jobs[0].generation not in (0, stamp.generation) and self._may_go_on(jobs[0], stamp):
            return [stamp.generation, jobs[0].generation]
        return [stamp.generation]

    def step(self) -> None:
        with self._database.read() as connection:
            stamp, job = store.stamp(connection), reindexings.waiting(connection)[0]
        if job.generation and job.generation == stamp.generation and is_whole(self._indexes, stamp, self._changes):
            self._end(job, JobState.DONE, progress=1)
        elif job.cancelling and job.reason == ASKED:
            self._end(job, JobState.CANCELLED)
        elif job.generation in (0, stamp.generation) or not self._may_go_on(job, stamp):
            self._note(job, generation=self._create(stamp.position), last_paper=0, papers=0, progress=0)
        else:
            self._copy(job, stamp.position)

    def entries(self, ids: Sequence[int]) -> list[Entry]:
        """The papers as the tables have them."""
        with self._database.read() as connection:
            catalogue, texts = store.catalogue(connection), store.texts_of(connection, ids)
            vectors = self.vectors(connection, ids)
        rows = catalogue.rows(np.array(ids, catalogue.ids.dtype))
        facts = (column[rows].tolist() for column in (catalogue.ids, catalogue.years, catalogue.venues))
        return [
            Entry(n, year, venue, team.tolist(), terms(texts[n][0]), terms(texts[n][1]), vectors.get(n, b""))
            for n, year, venue, team in zip(*facts, map(catalogue.authors.at, rows), strict=True)
        ]

    def vectors(self, connection: sa.Connection, ids: Sequence[int]) -> dict[int, bytes]:
        """Those that the index should hold."""
        is_wanted = self._indexes.holds_vectors and store.is_encoded_by(connection, self._encoder)
        return store.vectors_of(connection, ids) if is_wanted else {}

    def _may_go_on(self, job: Any, stamp: store.Stamp) -> bool:
        return is_whole(self._indexes, stamp._replace(generation=job.generation), self._changes, is_live=False)

    def _create(self, position: int) -> int:
        generation = 1 + secrets.randbits(48)
        self._indexes.create(generation)
        self._indexes.write(generation, [], [], position)
        return generation

    def _copy(self, job: Any, position: int) -> None:
        key = store.texts.c.id
        with self._database.read() as connection:
            ids = list(
                connection.scalars(sa.select(key).where(key > job.last_paper).order_by(key).limit(PAPERS_A_STEP))
            )
            highest = connection.scalar(sa.select(sa.func.max(key)))
        if ids:
            self._indexes.write(job.generation, self.entries(ids), [], position)
            self._note(job, last_paper=ids[-1], papers=job.papers + len(ids), progress=ids[-1] / (highest or 1))
        else:
            with self._database.write() as connection:
                self._publish(connection, job.generation)
            time.sleep(LINGER_SECONDS)

    def _publish(self, connection: sa.Connection, generation: int) -> None:
        """In a transaction, which only the lease holder can begin."""
        self._indexes.publish(generation)
        set_counter(connection, store.GENERATION, generation)

    def _note(self, job: Any, **values: Any) -> None:
        with self._database.write() as connection:
            reindexings.update(connection, job.id, state=JobState.RUNNING, **values)

    def _end(self, job: Any, state: JobState, **values: Any) -> None:
        with self._database.write() as connection:
            self._indexes.drop_all_but(counter(connection, store.GENERATION))
            reindexings.update(connection, job.id, state=state, **values)
        self._database.forget_deleted()
