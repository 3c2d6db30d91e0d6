"""The gRPC face of facts. The network's writer makes every change."""

from collections.abc import Iterator
from functools import partial

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import paging
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.stubs.disambiguator.v1 import facts_pb2 as pb
from peerlode_core.stubs.disambiguator.v1.facts_pb2_grpc import FactServiceServicer
from peerlode_core.worker import Worker
from peerlode_disambiguator import store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts import attaching, exports, veils, views
from peerlode_disambiguator.facts.tables import ATTACHED, REJECTED, WAITING, edits, pages
from peerlode_disambiguator.roster import confinement

MOST_PAGES = 100  # in one answer; each that waits is compared with its namesakes


class Facts(FactServiceServicer):
    def __init__(self, database: Database, writer: Worker) -> None:
        self._database, self._writer = database, writer

    def GetFacts(self, request: pb.GetFactsRequest, _: ServicerContext) -> pb.GetFactsResponse:
        with self._database.read() as connection:
            person = store.find_person(connection, request.person)
            return pb.GetFactsResponse(found=views.person_facts(connection, person))

    def EditFact(self, request: pb.EditFactRequest, _: ServicerContext) -> pb.EditFactResponse:
        edited = pb.GetFactsRequest(person=self._writer.call("edit_fact", request))
        return pb.EditFactResponse(found=self.GetFacts(edited, _).found)

    def ListEdits(self, request: pb.ListEditsRequest, _: ServicerContext) -> pb.ListEditsResponse:
        with self._database.read() as connection:
            person = store.find_person(connection, request.person)
            theirs = sa.select(edits).where(edits.c.person_id == person)
            rows, cursor = paging.rows_of(connection, theirs, edits.c.id, request.page, newest_first=True)
            veil = veils.of(connection, [person]).get(person)
        return pb.ListEditsResponse(items=[views.edit(row, veil) for row in rows], next_cursor=cursor)

    def SubmitPage(self, request: pb.SubmitPageRequest, _: ServicerContext) -> pb.SubmitPageResponse:
        outcome: pb.SubmitPageResponse = self._writer.call("submit_page", request)
        return outcome

    def ListPages(self, request: pb.ListPagesRequest, _: ServicerContext) -> pb.ListPagesResponse:
        if request.state not in ("", ATTACHED, WAITING, REJECTED):
            raise InvalidError(f"A page is {ATTACHED}, {WAITING} or {REJECTED}.")
        query = sa.select(pages).where(pages.c.state == request.state) if request.state else sa.select(pages)
        request.page.limit = min(request.page.limit, MOST_PAGES)
        with self._database.read() as connection:
            if request.person:
                query = query.where(pages.c.person_id == store.find_person(connection, request.person))
            is_shown = partial(attaching.is_shown, connection)
            rows, cursor = confinement.of(connection).rows_of(connection, query, pages.c.id, request.page, is_shown)
            return pb.ListPagesResponse(items=views.profile_pages(connection, rows), next_cursor=cursor)

    def DecidePage(self, request: pb.DecidePageRequest, _: ServicerContext) -> pb.DecidePageResponse:
        number = self._writer.call("decide_page", request)
        with self._database.read() as connection:
            rows = connection.execute(sa.select(pages).where(pages.c.id == number)).all()
            return pb.DecidePageResponse(decided=next(iter(views.profile_pages(connection, rows)), None))

    def GetSubjects(self, request: pb.GetSubjectsRequest, _: ServicerContext) -> pb.GetSubjectsResponse:
        with self._database.read() as connection:
            return pb.GetSubjectsResponse(subjects=views.subjects(connection, request.people))

    def ChoosePeople(self, request: pb.ChoosePeopleRequest, _: ServicerContext) -> pb.ChoosePeopleResponse:
        person, papers = t.mentions.c.person_id, sa.func.count()
        query = sa.select(person).where(person.is_not(None)).group_by(person).having(papers >= request.min_papers)
        with self._database.read() as connection:
            chosen = connection.scalars(query.order_by(papers.desc(), person)).all()
            return pb.ChoosePeopleResponse(people=confinement.of(connection).among(chosen))

    def ExportProfiles(
        self, request: pb.ExportProfilesRequest, _: ServicerContext
    ) -> Iterator[pb.ExportProfilesResponse]:
        with self._database.read() as connection:
            for text in exports.export(connection, request.format, request.people):
                yield pb.ExportProfilesResponse(chunk=text.encode())
