"""The calls that start, watch and cancel the making of a graph."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import ids
from peerlode_core.background import Background
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, InvalidError
from peerlode_core.jobs import OPEN, JobState
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as pb
from peerlode_core.uploads import Uploads
from peerlode_core.worker import Worker
from peerlode_wiki_mapper import store
from peerlode_wiki_mapper.store import graph_jobs

DEFAULT_TERMS = 10_000


class GraphJobs:
    """A fetch may take an hour, so graphs have a worker of their own, and imports never wait for it."""

    def __init__(self, settings: Settings, folder: Path, database: Database) -> None:
        self._database, job = database, _open_job(database)
        self._uploads = Uploads(folder / "uploads", settings.max_upload_mb, database)
        self._uploads.keep_only([job.upload] if job and job.upload else [])
        self._builder = Worker(
            folder / "builder-lease", "peerlode_wiki_mapper.builder:Builder", settings, database, self._uploads
        )
        self._building = Background("wiki_mapper", self._is_building, self._builder)

    def StartLoad(self, requests: Iterator[pb.StartLoadRequest], _: ServicerContext) -> pb.StartLoadResponse:
        upload = self._uploads.receive(requests)
        with self._database.write() as connection:
            other = store.open_job(connection)
            job = other or graph_jobs.create(connection, upload=upload)
        if other:
            self._uploads.discard(upload)
            raise _busy(other)
        self._building.wake()
        return pb.StartLoadResponse(started=self._describe(job))

    def StartFetch(self, request: pb.StartFetchRequest, _: ServicerContext) -> pb.StartFetchResponse:
        if request.terms < 0:
            raise InvalidError("The number of terms cannot be negative.")
        with self._database.write() as connection:
            job, loaded = store.open_job(connection), store.loading_job(connection)
            if job and (job.upload or request.refresh or request.terms not in (0, job.terms)):
                raise _busy(job)
            if not job:
                if not counter(connection, store.CONSUMED):
                    raise ConflictError("The network is empty, so there is nothing to look up. Import papers first.")
                if loaded and loaded.upload and not request.replace:
                    raise ConflictError(
                        "A fetch would replace the graph that was loaded from files. Allow it with --replace."
                    )
                if request.refresh:
                    connection.execute(sa.delete(store.fetched))
                job = graph_jobs.create(connection, terms=request.terms or DEFAULT_TERMS)
        self._building.wake()
        return pb.StartFetchResponse(started=self._describe(job))

    def GetGraphJob(self, request: pb.GetGraphJobRequest, _: ServicerContext) -> pb.GetGraphJobResponse:
        with self._database.read() as connection:
            return pb.GetGraphJobResponse(found=self._describe(graph_jobs.get(connection, request.id)))

    def ListGraphJobs(self, request: pb.ListGraphJobsRequest, _: ServicerContext) -> pb.ListGraphJobsResponse:
        with self._database.read() as connection:
            jobs, cursor = graph_jobs.page(connection, request.page)
        return pb.ListGraphJobsResponse(items=map(self._describe, jobs), next_cursor=cursor)

    def CancelGraphJob(self, request: pb.CancelGraphJobRequest, _: ServicerContext) -> pb.CancelGraphJobResponse:
        with self._database.write() as connection:
            job = graph_jobs.cancel(connection, request.id)
        return pb.CancelGraphJobResponse(cancelled=self._describe(job))

    def _is_building(self) -> bool:
        job = _open_job(self._database)
        return bool(job and not job.graph)

    def _failure(self) -> str:
        """Why the open job is stuck, if it is."""
        return self._building.backlog("").error

    def _describe(self, job: Any) -> pb.GraphJob:
        message = graph_jobs.message(job, job.stage)
        if job.state in OPEN and (error := self._failure()):
            message.state, message.error = JobState.FAILED, error
        made = describe_graph(job) if job.state == JobState.DONE else None
        return pb.GraphJob(job=message, kind="load" if job.upload else "fetch", handled=job.handled, graph=made)


def describe_graph(job: Any) -> pb.Graph:
    return pb.Graph(**{name: getattr(job, name) for name in pb.Graph.DESCRIPTOR.fields_by_name})


def _open_job(database: Database) -> Any:
    with database.read() as connection:
        return store.open_job(connection)


def _busy(job: Any) -> ConflictError:
    name = ids.WIKI_JOB.format(job.id)
    return ConflictError(f"{name} is still making a graph. Wait for it, or end it with `peerlode cancel {name}`.")
