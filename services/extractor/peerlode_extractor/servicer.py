"""The extractor's gRPC face."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from grpc import ServicerContext

from peerlode_core import ids
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.jobs import OPEN, JobState
from peerlode_core.settings import Settings
from peerlode_core.stubs.common.v1.common_pb2 import Backlog
from peerlode_core.stubs.disambiguator.v1.network_pb2 import GetImportOutcomeRequest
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
        self._uploads = Uploads(folder / "uploads", settings.max_upload_mb, (job.upload for job in self._waiting()))
        self.worker = Worker(folder / "lease", "peerlode_extractor.importer:Importer", database, self._uploads.folder)
        self.background = Background("extractor", lambda: bool(self._waiting()), self.worker)

    def StartImport(self, requests: Iterator[pb.StartImportRequest], _: ServicerContext) -> pb.StartImportResponse:
        first = next(requests)
        if first.source and not SOURCE_NAME.fullmatch(first.source):
            raise InvalidError("A source's name has at most 64 letters, digits, dots, hyphens and underscores.")
        path = self._uploads.receive(chain([first], requests))
        with self._database.write() as connection:
            job = imports.create(
                connection, filename=first.filename[-255:], source=first.source.lower(), upload=path.name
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
        """An import has ended once the index and a published model have both reached its last network change."""
        outcome = self._clients.network.GetImportOutcome(GetImportOutcomeRequest(import_id=ids.IMPORT.format(job.id)))
        message = imports.message(job, "reading")
        if job.state in OPEN:
            backlog: Backlog | None = self.background.backlog("reading", job.progress)
        elif not outcome.HasField("network_position"):
            backlog = outcome.backlog
        else:
            backlog = self._downstream(outcome.network_position)
        if backlog is not None:
            message.state = JobState.FAILED if backlog.error else job.state if job.state in OPEN else JobState.RUNNING
            message.stage, message.progress, message.error = backlog.stage, backlog.progress, backlog.error
        return pb.Import(
            job=message,
            filename=job.filename,
            read=job.read,
            skipped=job.skipped,
            people=job.people,
            added=outcome.added,
            updated=outcome.updated,
            unchanged=outcome.unchanged,
            undone=outcome.undone,
        )

    def _downstream(self, position: int) -> Backlog | None:
        search = self._clients.search.GetStatus(search_pb2.GetStatusRequest())
        if min(search.network_position, search.model_position) >= position:
            wiki = self._clients.wiki.GetStatus(wiki_mapper_pb2.GetStatusRequest())
            return None if wiki.network_position >= position else wiki.backlog
        topics = self._clients.topics.GetStatus(topic_model_pb2.GetStatusRequest()).backlog
        return topics if search.network_position >= position and topics.pending else search.backlog
