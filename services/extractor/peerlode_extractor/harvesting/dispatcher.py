"""The loop behind harvests. Its worker fetches; it hands what was fetched to imports itself, having the channel."""

import time
from collections.abc import Iterator

import sqlalchemy as sa

from peerlode_core import callers, ids
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.jobs import OPEN
from peerlode_core.stubs.extractor.v1.extractor_pb2 import StartImportRequest
from peerlode_core.worker import Worker
from peerlode_extractor.harvesting.forgetting import Forgetting
from peerlode_extractor.harvesting.store import harvests, held, works

WORKS_AN_IMPORT = 50_000
UPLOAD_SECONDS = 3600
FORGET_EVERY = 1  # seconds


class Dispatcher:
    def __init__(self, database: Database, clients: Clients, worker: Worker, forgetting: Forgetting) -> None:
        self._database, self._clients, self._worker, self._forgetting = database, clients, worker, forgetting
        self._forgot_at = 0.0

    def is_pending(self) -> bool:
        with self._database.read() as connection:
            return bool(harvests.waiting(connection) or connection.scalar(sa.select(works.c.id).limit(1)))

    def step(self) -> None:
        jobs = harvests.table
        query = sa.select(jobs.c.id).join(works, works.c.harvest_id == jobs.c.id).group_by(jobs.c.id, jobs.c.state)
        with self._database.read() as connection:
            due = connection.scalar(query.having(jobs.c.state.not_in(OPEN) | (sa.func.count() >= WORKS_AN_IMPORT)))
        if due:
            self._hand_over(due)
        else:
            self._worker.step()

    def rest(self) -> None:
        self._worker.rest()
        if time.monotonic() - self._forgot_at > FORGET_EVERY:
            self._forgetting.run()
            self._forgot_at = time.monotonic()

    def _hand_over(self, harvest: int) -> None:
        """If this is cut short and done again, the second import finds its papers unchanged."""
        with self._database.read() as connection:
            owner = harvests.get(connection, ids.HARVEST.format(harvest)).owner
        with callers.acting_for(owner, "", "write"):
            started = self._clients.extractor.StartImport(self._upload(harvest), UPLOAD_SECONDS).started
        with self._database.write() as connection:
            connection.execute(sa.delete(works).where(works.c.harvest_id == harvest))
            earlier = harvests.get(connection, ids.HARVEST.format(harvest)).imports
            harvests.update(connection, harvest, imports=[*earlier, started.job.id])
        self._database.forget_deleted()

    def _upload(self, harvest: int) -> Iterator[StartImportRequest]:
        yield StartImportRequest(filename=f"harvest {ids.HARVEST.format(harvest)}")
        with self._database.read() as connection:
            yield from (StartImportRequest(chunk=chunk) for chunk in held(connection, harvest))
        yield StartImportRequest(end=True)
