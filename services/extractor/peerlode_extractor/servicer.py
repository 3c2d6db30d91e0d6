"""The extractor's gRPC face."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from grpc import RpcError, ServicerContext

from peerlode_core import calls, ids, rpc
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.jobs import OPEN, JobState
from peerlode_core.settings import Settings
from peerlode_core.stubs.common.v1.common_pb2 import Backlog
from peerlode_core.stubs.disambiguator.v1.network_pb2 import GetImportOutcomeRequest, GetImportOutcomeResponse
from peerlode_core.stubs.extractor.v1 import extractor_pb2 as pb
from peerlode_core.stubs.extractor.v1.extractor_pb2_grpc import ExtractorServiceServicer
from peerlode_core.stubs.search.v1 import search_pb2
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2
from peerlode_core.uploads import Uploads
from peerlode_core.worker import Worker
from peerlode_extractor.identifiers import SOURCE_NAME
from peerlode_extractor.store import imports, problems_of


class Extractor(ExtractorServiceServicer):
    def __init__(self, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self._database, self._clients = database, clients
        self._uploads = Uploads(folder / "uploads", settings.max_upload_mb, database)
        self._uploads.keep_only(job.upload for job in self._waiting())
        self.worker = Worker(folder / "lease", "peerlode_extractor.importer:Importer", database, self._uploads)
        self.background = Background("extractor", lambda: bool(self._waiting()), self.worker)

    def StartImport(self, requests: Iterator[pb.StartImportRequest], _: ServicerContext) -> pb.StartImportResponse:
        first = next(requests)
        if first.source and not SOURCE_NAME.fullmatch(first.source):
            raise InvalidError("A source's name has at most 64 letters, digits, dots, hyphens and underscores.")
        upload = self._uploads.receive(chain([first], requests))
        with self._database.write() as connection:
            job = imports.create(
                connection,
                filename=first.filename[-255:],
                source=first.source.lower(),
                upload=upload,
                trail=calls.trail(),
            )
        self.background.wake()
        return pb.StartImportResponse(started=self._describe(job))

    def GetImport(self, request: pb.GetImportRequest, _: ServicerContext) -> pb.GetImportResponse:
        with self._database.read() as connection:
            job = imports.get(connection, request.id)
            problems = problems_of(connection, job.id)
        found = self._describe(job)
        found.problems.extend(pb.Problem(**row._asdict()) for row in problems)
        return pb.GetImportResponse(found=found)

    def ListImports(self, request: pb.ListImportsRequest, _: ServicerContext) -> pb.ListImportsResponse:
        with self._database.read() as connection:
            jobs, cursor = imports.page(connection, request.page)
        return pb.ListImportsResponse(items=map(self._describe, jobs), next_cursor=cursor)

    def CancelImport(self, request: pb.CancelImportRequest, _: ServicerContext) -> pb.CancelImportResponse:
        with self._database.write() as connection:
            job = imports.cancel(connection, request.id)
        return pb.CancelImportResponse(cancelled=self._describe(job))

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        waiting = self._waiting()
        return pb.GetStatusResponse(backlog=self.background.backlog("reading", waiting[0].progress if waiting else 0))

    def _waiting(self) -> list[Any]:
        with self._database.read() as connection:
            return imports.waiting(connection)

    def _describe(self, job: Any) -> pb.Import:
        found = pb.Import(job=imports.message(job, "reading"), filename=job.filename)
        found.read, found.skipped, found.people = job.read, job.skipped, job.people
        try:
            outcome = self._clients.network.GetImportOutcome(GetImportOutcomeRequest(import_id=found.job.id))
            found.added, found.updated = outcome.added, outcome.updated
            found.unchanged, found.undone = outcome.unchanged, outcome.undone
            backlog = self._unfinished(job, outcome)
        except RpcError as error:
            if not rpc.is_outage(error):
                raise
            backlog = Backlog(stage="waiting for a service that is down")
        if backlog is not None:
            found.job.state = JobState.FAILED if backlog.error else job.state if job.state in OPEN else JobState.RUNNING
            found.job.stage, found.job.progress, found.job.error = backlog.stage, backlog.progress, backlog.error
        return found

    def _unfinished(self, job: Any, outcome: GetImportOutcomeResponse) -> Backlog | None:
        """An import has ended once the indexes and a published model have all reached its last network change."""
        if job.state in OPEN:
            return self.background.backlog("reading", job.progress)
        if not outcome.HasField("network_position"):
            return outcome.backlog if outcome.backlog.pending else self.background.backlog("reading", 1)
        position, name = outcome.network_position, ids.IMPORT.format(job.id)
        search = self._clients.search.GetStatus(search_pb2.GetStatusRequest())
        wiki = self._clients.wiki.GetStatus(wiki_mapper_pb2.GetStatusRequest())
        topics = self._clients.topics.GetStatus(topic_model_pb2.GetStatusRequest()).backlog
        dead = [letter for letter in outcome.backlog.dead_letters if letter.import_id == name]
        later = *search.backlog.dead_letters, *wiki.backlog.dead_letters, *topics.dead_letters
        dead += [letter for letter in later if letter.position <= position and letter.time >= job.created_at]
        if dead:
            return Backlog(error=f"Some papers were set aside; see `peerlode dead-letters`. {dead[0].failure}")
        if min(search.network_position, search.model_position) >= position:
            return None if wiki.network_position >= position else wiki.backlog
        return topics if search.network_position >= position and topics.pending else search.backlog
