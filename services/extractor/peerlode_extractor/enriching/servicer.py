"""The gRPC face of enrichments."""

import re
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.rosters import Confinement
from peerlode_core.settings import Settings
from peerlode_core.stubs.extractor.v1 import enrichments_pb2 as pb
from peerlode_core.stubs.extractor.v1.enrichments_pb2_grpc import EnrichmentServiceServicer
from peerlode_core.worker import Worker
from peerlode_extractor.enriching import runs
from peerlode_extractor.enriching.dispatcher import Dispatcher
from peerlode_extractor.enriching.forgetting import Forgetting, last_removal
from peerlode_extractor.enriching.store import Outcome, enrichments, people


class Enrichments(EnrichmentServiceServicer):
    def __init__(self, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self._database, self._clients, self._roster = database, clients, Confinement(clients.roster)
        self.worker = Worker(folder / "enrichment-lease", "peerlode_extractor.enriching.visitor:Visitor", settings)
        self.forgetting = Forgetting(database, clients, settings.result_hours)
        dispatcher = Dispatcher(database, clients, self.worker, self.forgetting, bool(settings.searxng_url))
        self.background = Background("enrichments", dispatcher.is_pending, dispatcher)

    def StartEnrichment(self, request: pb.StartEnrichmentRequest, _: ServicerContext) -> pb.StartEnrichmentResponse:
        removal, rows = last_removal(self._clients), runs.rows_of(request, self._clients)
        with self._database.write() as connection:
            started = _describe(connection, runs.start(connection, rows, removal))
        self.background.wake()
        return pb.StartEnrichmentResponse(started=started)

    def GetEnrichment(self, request: pb.GetEnrichmentRequest, _: ServicerContext) -> pb.GetEnrichmentResponse:
        with self._database.read() as connection:
            return pb.GetEnrichmentResponse(found=_describe(connection, enrichments.get(connection, request.id)))

    def ListEnrichments(self, request: pb.ListEnrichmentsRequest, _: ServicerContext) -> pb.ListEnrichmentsResponse:
        with self._database.read() as connection:
            jobs, cursor = enrichments.page(connection, request.page)
            return pb.ListEnrichmentsResponse(items=[_describe(connection, job) for job in jobs], next_cursor=cursor)

    def ListEnrichedPeople(
        self, request: pb.ListEnrichedPeopleRequest, _: ServicerContext
    ) -> pb.ListEnrichedPeopleResponse:
        shown = sa.select(*people.c["id", "row", "person_id", "outcome", "page_ids", "notes", "removal"])
        with self._database.read() as connection:
            theirs = shown.where(people.c.enrichment_id == enrichments.get(connection, request.id).id)
            rows, cursor = paging.rows_of(connection, theirs, people.c.id, request.page)
        removal, found = last_removal(self._clients), pb.ListEnrichedPeopleResponse(next_cursor=cursor)
        members = self._roster.members()
        for row in rows:
            if members is not None and not all(person in members for person in _people_in(row)):
                found.items.add(row=row.row, outcome=row.outcome)
                continue
            found.items.add(
                row=row.row,
                person_id=ids.PERSON.format(row.person_id) if row.person_id else "",
                outcome=row.outcome,
                page_ids=(row.page_ids or "").split(),
                notes=(row.notes or "").splitlines() if row.removal >= removal else [],
            )
        return found

    def CancelEnrichment(self, request: pb.CancelEnrichmentRequest, _: ServicerContext) -> pb.CancelEnrichmentResponse:
        with self._database.write() as connection:
            return pb.CancelEnrichmentResponse(cancelled=_describe(connection, runs.cancel(connection, request.id)))

    def ResumeEnrichment(self, request: pb.ResumeEnrichmentRequest, _: ServicerContext) -> pb.ResumeEnrichmentResponse:
        with self._database.write() as connection:
            resumed = _describe(connection, runs.resume(connection, request.id))
        self.background.wake()
        return pb.ResumeEnrichmentResponse(resumed=resumed)


def _people_in(row: Any) -> list[int]:
    """A page may have gone to a namesake who is outside the roster."""
    named = map(ids.PERSON.parse, re.findall(rf"{ids.PERSON.prefix}\d+", row.notes or ""))
    return list(filter(None, (row.person_id, *named)))


def _describe(connection: sa.Connection, job: Any) -> pb.Enrichment:
    message, counts = enrichments.message(job, "reading pages"), runs.counts(connection, job.id)
    message.progress = 1 - counts.get(Outcome.WAITING, 0) / max(job.people, 1)
    return pb.Enrichment(job=message, people=job.people, **counts)
