"""The gRPC face of reviewer matching."""

import time
from collections.abc import Iterator
from pathlib import Path

from grpc import ServicerContext

from peerlode_core import paging
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.rpc import MESSAGE_BYTES
from peerlode_core.settings import Settings
from peerlode_core.storage import PIECE
from peerlode_core.stubs.common.v1.common_pb2 import Job
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import GetLastRemovalRequest
from peerlode_core.stubs.search.v1 import reviews_pb2 as pb
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import ReviewServiceServicer
from peerlode_search.reviewing import calls
from peerlode_search.reviewing.lanes import Lane
from peerlode_search.reviewing.vault import HEARTBEAT_SECONDS, Ticket, Vault

FEW_MANUSCRIPTS = 10  # such a call has a lane of its own, so that it never waits behind a conference
WAIT_SECONDS = 1


class Reviews(ReviewServiceServicer):
    def __init__(self, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self._vault, self._screening, self._tended = Vault(database, settings.result_hours), clients.screening, 0.0
        self._small, self._large = (Lane(name, settings, folder, database, clients) for name in ("small", "large"))
        self.loops = [self._small.loop, self._large.loop]
        self.loops.append(Background("reviews", lambda: time.monotonic() > self._tended + HEARTBEAT_SECONDS, self))
        self.workers = [self._small.worker, self._large.worker]

    def StartReview(self, request: pb.StartReviewRequest, _: ServicerContext) -> pb.StartReviewResponse:
        calls.complete(request.call)
        lane = self._small if len(request.call.manuscripts) <= FEW_MANUSCRIPTS else self._large
        work = lane.add(request.call, self._last_removal())
        work.ended.wait(WAIT_SECONDS)
        return pb.StartReviewResponse(job=self._job(work.ticket))

    def GetReview(self, request: pb.GetReviewRequest, _: ServicerContext) -> pb.GetReviewResponse:
        return pb.GetReviewResponse(job=self._job(Ticket(request.id)))

    def CancelReview(self, request: pb.CancelReviewRequest, _: ServicerContext) -> pb.CancelReviewResponse:
        self._vault.cancel(Ticket(request.id))
        return pb.CancelReviewResponse(job=self._job(Ticket(request.id)))

    def GetResult(self, request: pb.GetResultRequest, _: ServicerContext) -> pb.GetResultResponse:
        result, start = self._result(request.id), paging.place_of(request.page)
        end, room = start, MESSAGE_BYTES // 2
        for outcome in result.items[start : start + paging.limit_of(request.page)]:
            if (room := room - outcome.ByteSize()) < 0 and end > start:
                break
            end += 1
        result.next_cursor = paging.cursor_at(end) if end < len(result.items) else ""
        del result.items[end:], result.items[:start]
        return pb.GetResultResponse(result=result)

    def ExportResult(self, request: pb.ExportResultRequest, _: ServicerContext) -> Iterator[pb.ExportResultResponse]:
        from peerlode_search.reviewing import exports  # with the rules of conflicts, most of this module's import time

        export = exports.export(self._result(request.id), request.format)
        yield pb.ExportResultResponse(media_type=export.media_type, filename=export.filename)
        for chunk in export.chunks:
            yield from (pb.ExportResultResponse(chunk=chunk[at : at + PIECE]) for at in range(0, len(chunk), PIECE))

    def step(self) -> None:
        """Shows other replicas that this one's jobs are alive, and deletes the results whose time has come."""
        if jobs := self._jobs():
            self._vault.touch(jobs)
        if not self._vault.is_empty():
            self._vault.sweep(self._last_removal())
        self._tended = time.monotonic()

    def rest(self) -> None:
        """There is nothing to give back."""

    def _jobs(self) -> list[str]:
        return self._small.jobs() + self._large.jobs()

    def _job(self, ticket: Ticket) -> Job:
        return self._vault.job(ticket, self._last_removal())

    def _result(self, job: str) -> pb.Result:
        return pb.Result.FromString(self._vault.result(Ticket(job), self._last_removal()))

    def _last_removal(self) -> int:
        return self._screening.GetLastRemoval(GetLastRemovalRequest()).correction
