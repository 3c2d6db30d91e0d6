"""A job's notes and given pages go when they are old, and whenever anyone is erased or hides a name."""

import time
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from peerlode_core.clients import Clients
from peerlode_core.database import Database, rows_in, update_all
from peerlode_core.jobs import OPEN
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import GetSubjectsRequest
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import GetLastRemovalRequest
from peerlode_extractor.enriching.store import Outcome, enrichments, people

EXPIRED = b""  # in place of a given page
CHECK_SECONDS = 1
_WRITTEN = people.c.written_at.is_not(None)
_OPEN_JOBS = sa.select(enrichments.table.c.id).where(enrichments.table.c.state.in_(OPEN))
_DUE = sa.and_(people.c.outcome == Outcome.WAITING, people.c.enrichment_id.in_(_OPEN_JOBS))


def last_removal(clients: Clients) -> int:
    return clients.screening.GetLastRemoval(GetLastRemovalRequest()).correction


class Forgetting:
    def __init__(self, database: Database, clients: Clients, hours: float) -> None:
        self._database, self._clients, self._lifetime = database, clients, timedelta(hours=hours)
        self._checked_at, self._removal = 0.0, -1

    def run(self) -> None:
        if time.monotonic() > self._checked_at + CHECK_SECONDS:
            self.catch_up()

    def catch_up(self) -> None:
        self._checked_at = time.monotonic()
        with self._database.read() as connection:
            oldest = connection.scalar(sa.select(sa.func.min(people.c.written_at)))
        if not oldest:
            return
        removal, cutoff = last_removal(self._clients), (datetime.now(UTC) - self._lifetime).isoformat()
        if removal != self._removal or oldest < cutoff:
            self._forget(removal, cutoff)
            self._removal = removal

    def _forget(self, removal: int, cutoff: str) -> None:
        outdated = people.c.removal < removal
        with self._database.read() as connection:
            doomed = sa.select(people.c.id).where(_WRITTEN, outdated | (people.c.written_at < cutoff), ~_DUE)
            rows = list(connection.scalars(doomed))
            due = connection.execute(sa.select(people.c.id, people.c.person_id).where(_WRITTEN, outdated, _DUE)).all()
        if not (rows or due):
            return
        # A page that is about to be read is spared, if its person is still there.
        living = self._clients.facts.GetSubjects(GetSubjectsRequest(people=filter(None, (r[1] for r in due)))).subjects
        rows += (number for number, person in due if person and person not in living)
        with self._database.write() as connection:
            update_all(connection, people, ({"target": number, "removal": removal} for number, _ in due))
            had_page = dict(
                rows_in(connection, sa.select(people.c.id, people.c.wanted.is_not(None)), people.c.id, rows)
            )
            blank = {"notes": None, "written_at": None}
            update_all(
                connection, people, ({"target": n, "wanted": EXPIRED if had_page[n] else None, **blank} for n in rows)
            )
        self._database.forget_deleted()
