"""The part of search's gRPC face that is about its index."""

from typing import Any

from grpc import ServicerContext

from peerlode_core.database import Database
from peerlode_core.errors import ConflictError
from peerlode_core.jobs import OPEN
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.stubs.search.v1.search_pb2_grpc import SearchServiceServicer
from peerlode_search import reindexing
from peerlode_search.store import reindexings
from peerlode_search.upkeep import REBUILDING, Upkeep


class IndexServicer(SearchServiceServicer):
    def __init__(self, database: Database, upkeep: Upkeep) -> None:
        self._database, self._upkeep, self._loop = database, upkeep, upkeep.background

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        return self._upkeep.status()

    def StartReindexing(self, request: pb.StartReindexingRequest, _: ServicerContext) -> pb.StartReindexingResponse:
        with self._database.write() as connection:
            job = reindexing.request(connection, reindexing.ASKED)
        self._loop.wake()
        return pb.StartReindexingResponse(reindexing=self._message(job))

    def GetReindexing(self, request: pb.GetReindexingRequest, _: ServicerContext) -> pb.GetReindexingResponse:
        with self._database.read() as connection:
            job = reindexings.get(connection, request.id)
        return pb.GetReindexingResponse(reindexing=self._message(job))

    def ListReindexings(self, request: pb.ListReindexingsRequest, _: ServicerContext) -> pb.ListReindexingsResponse:
        with self._database.read() as connection:
            jobs, cursor = reindexings.page(connection, request.page)
        return pb.ListReindexingsResponse(items=map(self._message, jobs), next_cursor=cursor)

    def CancelReindexing(self, request: pb.CancelReindexingRequest, _: ServicerContext) -> pb.CancelReindexingResponse:
        with self._database.write() as connection:
            job = reindexings.cancel(connection, request.id)
            if job.state in OPEN and job.reason != reindexing.ASKED:
                raise ConflictError("This rebuild replaces a lost index or ends an erasure, so it must finish.")
        return pb.CancelReindexingResponse(reindexing=self._message(job))

    def _message(self, row: Any) -> pb.Reindexing:
        job = reindexings.message(row, REBUILDING)
        if row.state in OPEN:  # the work is tried again until it succeeds
            job.error = self._loop.backlog(REBUILDING).error
        return pb.Reindexing(job=job, reason=row.reason, papers=row.papers)
