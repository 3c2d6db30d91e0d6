"""The disambiguator's gRPC face for reading the network."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.background import Background
from peerlode_core.database import Database, batches
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.common.v1.common_pb2 import Backlog, Page
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as pb
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceServicer
from peerlode_core.stubs.events.v1.internal_pb2 import PapersExtracted
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_core.worker import Worker
from peerlode_disambiguator import backlog, directory, erasures, lookups, store, views
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.roster import confinement, feed

_LIVING = t.persons.c.profile.is_not(None)
_GONE = sa.select(t.persons.c.id).where(t.persons.c.profile.is_(None))
_VENUES = sa.select(t.venues.c.id).where(t.venues.c.id == t.venues.c.main_id, t.venues.c.paper_count > 0)


class Network(NetworkServiceServicer):
    def __init__(
        self, settings: Settings, folder: Path, database: Database, extracted: EventLog[PapersExtracted]
    ) -> None:
        self._database, self._extracted = database, extracted
        self.worker = Worker(
            folder / "lease", "peerlode_disambiguator.consumer:Consumer", settings, database, extracted
        )
        self.background = Background("disambiguator", lambda: self._stage() is not None, self.worker)

    def consumed(self) -> int:
        with self._database.read() as connection:
            return counter(connection, backlog.CONSUMED)

    def GetPerson(self, request: pb.GetPersonRequest, _: ServicerContext) -> pb.GetPersonResponse:
        with self._database.read() as connection:
            number = store.find_person(connection, request.person)
            row = connection.execute(sa.select(t.persons).where(t.persons.c.id == number)).one()
        moved = ids.PERSON.parse(request.person) not in (None, number)
        return pb.GetPersonResponse(profile=Profile.FromString(row.profile), version=row.version, moved=moved)

    def ListPeople(self, request: pb.ListPeopleRequest, _: ServicerContext) -> pb.ListPeopleResponse:
        with self._database.read() as connection:
            if request.name.strip():
                numbers, cursor = paging.slice_of(
                    views.people_named(connection, store.parsed(request.name)), request.page
                )
            elif (audience := confinement.of(connection)).is_confined:
                numbers, cursor = paging.slice_of(audience.in_order, request.page)
            else:
                rows, cursor = paging.rows_of(
                    connection, sa.select(t.persons.c.id).where(_LIVING), t.persons.c.id, request.page
                )
                numbers = [row.id for row in rows]
            found = views.people(connection, numbers)
        return pb.ListPeopleResponse(items=[found[number] for number in numbers], next_cursor=cursor)

    def CompleteName(self, request: pb.CompleteNameRequest, _: ServicerContext) -> pb.CompleteNameResponse:
        with self._database.read() as connection:
            numbers = list(islice(directory.starting_with(connection, request.text), _few(request.limit)))
            found = views.summaries(connection, people=numbers).people
        return pb.CompleteNameResponse(people=[found[number] for number in numbers])

    def RecogniseName(self, request: pb.RecogniseNameRequest, _: ServicerContext) -> pb.RecogniseNameResponse:
        with self._database.read() as connection:
            numbers = views.bearers(connection, request.text, _few(request.limit))
            found = views.summaries(connection, people=numbers).people
        is_full = bool(numbers and store.parsed(request.text).given)
        return pb.RecogniseNameResponse(people=[found[number] for number in numbers], is_full_name=is_full)

    def IdentifyPeople(self, request: pb.IdentifyPeopleRequest, _: ServicerContext) -> pb.IdentifyPeopleResponse:
        with self._database.read() as connection:
            return pb.IdentifyPeopleResponse(numbers=store.find_people(connection, request.people))

    def GetPaper(self, request: pb.GetPaperRequest, _: ServicerContext) -> pb.GetPaperResponse:
        with self._database.read() as connection:
            return pb.GetPaperResponse(paper=views.papers(connection, [store.find_paper(connection, request.paper)])[0])

    def ListPapers(self, request: pb.ListPapersRequest, _: ServicerContext) -> pb.ListPapersResponse:
        with self._database.read() as connection:
            key = t.mentions.c.paper_id if request.person else t.papers.c.id
            query = sa.select(key)
            if request.person:
                query = query.where(t.mentions.c.person_id == store.find_person(connection, request.person))
            rows, cursor = paging.rows_of(connection, query, key, request.page)
            return pb.ListPapersResponse(items=views.papers(connection, [row[0] for row in rows]), next_cursor=cursor)

    def GetVenue(self, request: pb.GetVenueRequest, _: ServicerContext) -> pb.GetVenueResponse:
        with self._database.read() as connection:
            number = store.find_venue(connection, request.venue)
            return pb.GetVenueResponse(venue=views.venues(connection, [number])[number])

    def ListVenues(self, request: pb.ListVenuesRequest, _: ServicerContext) -> pb.ListVenuesResponse:
        with self._database.read() as connection:
            rows, cursor = paging.rows_of(connection, _VENUES, t.venues.c.id, request.page)
            found = views.venues(connection, (row.id for row in rows))
        return pb.ListVenuesResponse(items=[found[row.id] for row in rows], next_cursor=cursor)

    def LookUp(self, request: pb.LookUpRequest, _: ServicerContext) -> pb.LookUpResponse:
        with self._database.read() as connection:
            return lookups.look_up(connection, request)

    def Summarize(self, request: pb.SummarizeRequest, _: ServicerContext) -> pb.SummarizeResponse:
        with self._database.read() as connection:
            return views.summaries(connection, request.people, request.papers, request.venues)

    def ExportAuthorships(
        self, request: pb.ExportAuthorshipsRequest, _: ServicerContext
    ) -> Iterator[pb.ExportAuthorshipsResponse]:
        """A paper appears under each of its records' ids, in that record's order, or else under its own id."""
        lead, mention = store.LEAD.c, t.mentions.c
        by_record = (
            sa.select(t.records.c.source_id, mention.paper_id, mention.place, lead.person_id)
            .join_from(t.records, t.mentions, mention.record_id == t.records.c.id)
            .join(store.LEAD, store.ON_LEAD)
            .where(t.records.c.source_id.is_not(None), lead.person_id.is_not(None))
            .order_by(t.records.c.id, mention.place)
        )
        by_paper = (
            sa.select(t.papers.c.source_id, mention.paper_id, mention.position, mention.person_id)
            .join_from(t.papers, t.mentions, mention.paper_id == t.papers.c.id)
            .where(t.papers.c.source_id.is_(None), mention.person_id.is_not(None))
            .order_by(t.papers.c.id, mention.position)
        )
        with self._database.read() as connection:
            audience = confinement.of(connection)
            for query in by_record, by_paper:
                for rows in batches((row for row in connection.execute(query) if audience.shows(row[3])), 10_000):
                    yield pb.ExportAuthorshipsResponse(
                        papers=[source_id or ids.PAPER.format(paper) for source_id, paper, _, _ in rows],
                        positions=[row[2] for row in rows],
                        people=[ids.PERSON.format(row[3]) for row in rows],
                    )

    def FindErased(self, request: pb.FindErasedRequest, _: ServicerContext) -> pb.FindErasedResponse:
        with self._database.read() as connection:
            return pb.FindErasedResponse(erased=erasures.among(connection, request.people))

    def ListChanges(self, request: pb.ListChangesRequest, _: ServicerContext) -> pb.ListChangesResponse:
        with self._database.read() as connection:
            items, cursor = feed.changes(connection, request.page)
        return pb.ListChangesResponse(items=items, next_cursor=cursor)

    def GetImportOutcome(self, request: pb.GetImportOutcomeRequest, _: ServicerContext) -> pb.GetImportOutcomeResponse:
        columns = t.imports.c["added", "updated", "unchanged", "undone", "network_position"]
        waiting = self._backlog()
        with self._database.read() as connection:
            row = connection.execute(
                sa.select(*columns).where(t.imports.c.id == ids.IMPORT.parse(request.import_id))
            ).first()
        return pb.GetImportOutcomeResponse(backlog=waiting, **row._asdict() if row else {})

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        waiting = self._backlog()
        with self._database.read() as connection:
            audience = confinement.of(connection)
            papers, persons, gone, venues = (
                connection.scalar(sa.select(sa.func.count()).select_from(rows)) or 0
                for rows in (t.papers, t.persons, _GONE.subquery(), _VENUES.subquery())
            )
            people = len(audience.in_order) if audience.is_confined else persons - gone
        return pb.GetStatusResponse(backlog=waiting, papers=papers, people=people, venues=venues)

    def _stage(self) -> tuple[str, float] | None:
        last = self._extracted.last()
        with self._database.read() as connection:
            return backlog.stage(connection, last)

    def _backlog(self) -> Backlog:
        return self.background.backlog(*self._stage() or ("storing papers", 0))


def _few(limit: int) -> int:
    return min(paging.limit_of(Page(limit=limit or 10)), 100)
