"""What harvests know of people goes when it has served, and when the person is erased."""

from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.clients import Clients
from peerlode_core.database import Database, delete_in
from peerlode_core.jobs import OPEN
from peerlode_core.stubs.common.v1.common_pb2 import Page, SourceId
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import ListCorrectionsRequest
from peerlode_core.stubs.disambiguator.v1.network_pb2 import FindErasedRequest
from peerlode_core.stubs.extractor.v1.harvests_pb2 import HarvestedPerson
from peerlode_extractor.harvesting.store import Place, harvests, people

_OF_PEOPLE = sa.select(harvests.table).where(
    harvests.table.c.kind.in_(("author", "people")), harvests.table.c.state.not_in(OPEN)
)


class Forgetting:
    def __init__(self, database: Database, clients: Clients, hours: float) -> None:
        self._database, self._clients, self._lifetime = database, clients, timedelta(hours=hours)
        self._checked: object = None

    def run(self) -> None:
        with self._database.read() as connection:
            jobs = connection.execute(_OF_PEOPLE).all()
        if not jobs:
            return
        newest = self._clients.corrections.ListCorrections(ListCorrectionsRequest(page=Page(limit=1))).items
        cutoff = (datetime.now(UTC) - self._lifetime).isoformat()
        state = [correction.id for correction in newest], [(j.id, j.began_at, j.began_at < cutoff) for j in jobs]
        if state != self._checked:
            if sum(self._forget(job, is_expired=job.began_at < cutoff) for job in jobs):
                self._database.forget_deleted()
            self._checked = state

    def _forget(self, job: Any, is_expired: bool) -> bool:
        with self._database.read() as connection:
            rows = connection.execute(sa.select(people).where(people.c.harvest_id == job.id)).all()
        named = {row.id: {c.id for c in HarvestedPerson.FromString(row.finding or b"").candidates} for row in rows}
        keys = set(job.targets or ()).union(*named.values())
        asked = [SourceId(source="orcid" if ids.orcid(key) else "openalex", value=key) for key in keys]
        erased = {key.value for key in self._clients.network.FindErased(FindErasedRequest(people=asked)).erased}
        doomed, changes = [row for row, authors in named.items() if is_expired or authors & erased], dict[str, Any]()
        if erased.intersection(job.targets or ()):
            changes = {"targets": [target for target in job.targets if target not in erased], "place": Place()}
            changes |= {"query": "", "label": "", "saved": False} if job.kind == "author" else {}
        if job.targets is None and (doomed or (is_expired and job.fingerprint)):  # it never found out whom it was about
            changes = {"query": "", "error": "It has expired.", "saved": False}
        if not (doomed or changes):
            return False
        with self._database.write() as connection:
            delete_in(connection, people.c.id, doomed)
            harvests.update(connection, job.id, fingerprint="", **changes)  # the same request is now a new harvest
        return True
