"""The gRPC face of harvests."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError
from peerlode_core.jobs import OPEN, JobState
from peerlode_core.settings import Settings
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import UndoImportRequest
from peerlode_core.stubs.extractor.v1 import harvests_pb2 as pb
from peerlode_core.stubs.extractor.v1.extractor_pb2 import GetImportRequest, Import
from peerlode_core.stubs.extractor.v1.harvests_pb2_grpc import HarvestServiceServicer
from peerlode_core.worker import Worker
from peerlode_extractor.harvesting import runs
from peerlode_extractor.harvesting.dispatcher import Dispatcher
from peerlode_extractor.harvesting.forgetting import Forgetting
from peerlode_extractor.harvesting.store import Place, harvests, people, works

UNDO_SECONDS = 1800  # an undoing waits its turn behind an import


class Harvests(HarvestServiceServicer):
    def __init__(self, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self._database, self._clients = database, clients
        worker = Worker(
            folder / "harvest-lease", "peerlode_extractor.harvesting.harvester:Harvester", settings, database
        )
        self.forgetting = Forgetting(database, clients, settings.result_hours)
        dispatcher = Dispatcher(database, clients, worker, self.forgetting)
        self._background = Background("harvests", dispatcher.is_pending, dispatcher)
        self.loops, self.workers = [self._background], [worker]

    def StartHarvest(self, request: pb.StartHarvestRequest, _: ServicerContext) -> pb.StartHarvestResponse:
        with self._database.write() as connection:
            job = runs.start(connection, request)
        self._background.wake()
        return pb.StartHarvestResponse(started=self._describe(ids.HARVEST.format(job.id)))

    def GetHarvest(self, request: pb.GetHarvestRequest, _: ServicerContext) -> pb.GetHarvestResponse:
        return pb.GetHarvestResponse(found=self._describe(request.id))

    def ListHarvests(self, request: pb.ListHarvestsRequest, _: ServicerContext) -> pb.ListHarvestsResponse:
        with self._database.read() as connection:
            jobs, cursor = harvests.page(connection, request.page)
        return pb.ListHarvestsResponse(items=self._describe_all(jobs), next_cursor=cursor)

    def ListHarvestedPeople(
        self, request: pb.ListHarvestedPeopleRequest, _: ServicerContext
    ) -> pb.ListHarvestedPeopleResponse:
        with self._database.read() as connection:
            theirs = sa.select(people).where(people.c.harvest_id == harvests.get(connection, request.id).id)
            rows, cursor = paging.rows_of(connection, theirs, people.c.id, request.page)
        found = pb.ListHarvestedPeopleResponse(next_cursor=cursor)
        for row in rows:
            found.items.add(row=row.row, state="waiting").MergeFromString(row.finding or b"")
        return found

    def RefreshHarvests(self, request: pb.RefreshHarvestsRequest, _: ServicerContext) -> pb.RefreshHarvestsResponse:
        saved = harvests.visible().where(harvests.table.c.saved).order_by(harvests.table.c.id)
        with self._database.write() as connection:
            chosen = [harvests.get(connection, key) for key in dict.fromkeys(request.ids)]
            chosen = chosen or list(connection.execute(saved))
            for job in chosen:
                runs.refresh(connection, job, request.full)
        self._background.wake()
        return pb.RefreshHarvestsResponse(items=self._describe_all(chosen))

    def CancelHarvest(self, request: pb.CancelHarvestRequest, _: ServicerContext) -> pb.CancelHarvestResponse:
        with self._database.write() as connection:
            harvests.update(connection, harvests.cancel(connection, request.id).id, saved=False)
        return pb.CancelHarvestResponse(cancelled=self._describe(request.id))

    def UndoHarvest(self, request: pb.UndoHarvestRequest, _: ServicerContext) -> pb.UndoHarvestResponse:
        with self._database.write() as connection:
            job = harvests.get(connection, request.id)
            if job.state in OPEN or _holds_works(connection, job):
                raise ConflictError(f"{request.id} is still running. Cancel it, or wait for its end.")
            runs.take_back(connection, job)
        total = pb.UndoHarvestResponse()
        for found in map(self._import, reversed(job.imports)):
            if not found.undone:
                counts = self._clients.corrections.UndoImport(UndoImportRequest(id=found.job.id), UNDO_SECONDS)
                total.removed += counts.removed
                total.restored += counts.restored
                total.kept += counts.kept
        return total

    def _import(self, key: str) -> Import:
        found: Import = self._clients.extractor.GetImport(GetImportRequest(id=key)).found
        return found

    def _describe_all(self, jobs: list[Any]) -> list[pb.Harvest]:
        return [self._describe(ids.HARVEST.format(job.id)) for job in jobs]

    def _describe(self, key: str) -> pb.Harvest:
        """A harvest has ended once its imports have."""
        with self._database.read() as connection:
            job = harvests.get(connection, key)
            is_handing_over = job.state not in OPEN and _holds_works(connection, job)
        imports, place = list(map(self._import, job.imports[job.earlier_imports :])), Place(*job.place)
        message = harvests.message(job, "looking up" if job.targets is None else "fetching")
        if job.state in OPEN or is_handing_over:
            if is_handing_over:
                message.state, message.stage = JobState.RUNNING, "reading"
            if error := self._background.backlog("").error:
                message.state, message.error = JobState.FAILED, error
        elif running := next((found.job for found in imports if found.job.state in OPEN), None):
            message.state, message.stage, message.progress = JobState.RUNNING, running.stage, running.progress
        elif failed := next((found.job for found in imports if found.job.state == JobState.FAILED), None):
            message.state, message.error = JobState.FAILED, message.error or f"{failed.id}: {failed.error}"
        return pb.Harvest(
            job=message,
            **{name: getattr(job, name) for name in ("provider", "kind", "query", "label", "saved", "refreshed_at")},
            fetched=place.fetched,
            available=job.available,
            import_ids=[found.job.id for found in imports],
            added=sum(found.added for found in imports),
            updated=sum(found.updated for found in imports),
            unchanged=sum(found.unchanged for found in imports),
            skipped=sum(found.skipped for found in imports),
        )


def _holds_works(connection: sa.Connection, job: Any) -> bool:
    return bool(connection.scalar(sa.select(works.c.id).where(works.c.harvest_id == job.id).limit(1)))
