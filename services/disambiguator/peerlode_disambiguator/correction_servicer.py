"""The disambiguator's gRPC face for corrections, which the network's writer carries out."""

from itertools import islice
from typing import Any

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import paging
from peerlode_core.database import Database
from peerlode_core.stubs.disambiguator.v1 import corrections_pb2 as pb
from peerlode_core.stubs.disambiguator.v1.corrections_pb2_grpc import CorrectionServiceServicer
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_core.worker import Worker
from peerlode_disambiguator import doubts, store, views
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.roster import confinement


class Corrections(CorrectionServiceServicer):
    def __init__(self, database: Database, writer: Worker) -> None:
        self._database, self._writer = database, writer

    def Correct(self, request: pb.CorrectRequest, _: ServicerContext) -> pb.CorrectResponse:
        correction, people = self._writer.call("correct", request)
        return pb.CorrectResponse(correction=self._correction(correction), people=self._profiles(people))

    def Undo(self, request: pb.UndoRequest, _: ServicerContext) -> pb.UndoResponse:
        correction, people = self._writer.call("undo", request.id)
        return pb.UndoResponse(correction=self._correction(correction), people=self._profiles(people))

    def UndoImport(self, request: pb.UndoImportRequest, _: ServicerContext) -> pb.UndoImportResponse:
        return pb.UndoImportResponse(**self._writer.call("undo_import", request.id))

    def ResolveName(self, request: pb.ResolveNameRequest, _: ServicerContext) -> pb.ResolveNameResponse:
        people = self._writer.call("choose_method", request.name, request.method, request.k)
        return pb.ResolveNameResponse(people=self._profiles(people))

    def ListCorrections(self, request: pb.ListCorrectionsRequest, _: ServicerContext) -> pb.ListCorrectionsResponse:
        with self._database.read() as connection:
            audience, query = confinement.of(connection), sa.select(t.corrections)

            def keep(row: Any) -> bool:
                return audience.shows(store.heir(connection, row.person_id))

            rows, cursor = audience.rows_of(
                connection, query, t.corrections.c.id, request.page, keep, newest_first=True
            )
            return pb.ListCorrectionsResponse(items=views.corrections(connection, rows), next_cursor=cursor)

    def ListDoubts(self, request: pb.ListDoubtsRequest, _: ServicerContext) -> pb.ListDoubtsResponse:
        start, limit = paging.place_of(request.page), min(paging.limit_of(request.page), 100)
        query = sa.select(t.doubts).order_by(t.doubts.c.stake.desc(), t.doubts.c.id.desc())
        with self._database.read() as connection:
            audience = confinement.of(connection)
            with connection.execute(query if audience.is_confined else query.limit(start + limit + 1)) as found:
                shown = (row for row in found if audience.shows(row.person_id) and audience.shows(row.other_id))
                rows = list(islice(shown, start, start + limit + 1))
            items = [doubts.explain(connection, row) for row in rows[:limit]]
        return pb.ListDoubtsResponse(
            items=items, next_cursor=paging.cursor_at(start + limit) if len(rows) > limit else ""
        )

    def _correction(self, number: int) -> pb.Correction:
        with self._database.read() as connection:
            row = connection.execute(sa.select(t.corrections).where(t.corrections.c.id == number)).one()
            return views.corrections(connection, [row])[0]

    def _profiles(self, people: list[int]) -> list[Profile]:
        with self._database.read() as connection:
            return list(store.profiles(connection, confinement.of(connection).among(people)).values())
