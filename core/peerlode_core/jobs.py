"""Long work that a user can watch and cancel. A service's job table has these columns, and its own."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from peerlode_core import callers, paging
from peerlode_core.database import Id
from peerlode_core.errors import NotFoundError
from peerlode_core.ids import IdKind
from peerlode_core.stubs.common.v1.common_pb2 import Job, Page


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN = JobState.QUEUED, JobState.RUNNING


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Jobs:
    def __init__(self, name: str, metadata: sa.MetaData, ids: IdKind, *columns: sa.Column[Any]) -> None:
        self._ids = ids
        self.table = sa.Table(
            name,
            metadata,
            sa.Column("id", Id, primary_key=True),
            sa.Column("state", sa.Text, nullable=False, default=JobState.QUEUED, index=True),
            sa.Column("progress", sa.Float, nullable=False, default=0),
            sa.Column("error", sa.Text, nullable=False, default=""),
            sa.Column("cancelling", sa.Boolean, nullable=False, default=False),
            sa.Column("created_at", sa.Text, nullable=False, default=now),
            sa.Column("owner", sa.Text, nullable=False, default=callers.current, server_default=""),
            *columns,
        )

    def visible(self) -> sa.Select[Any]:
        """The caller's own jobs, or for an admin everyone's."""
        query = sa.select(self.table)
        return query if callers.may("admin") else query.where(self.table.c.owner == callers.current())

    def create(self, connection: sa.Connection, **values: Any) -> Any:
        return connection.execute(sa.insert(self.table).values(**values).returning(self.table)).one()

    def get(self, connection: sa.Connection, public_id: str) -> Any:
        found = connection.execute(self.visible().where(self.table.c.id == self._ids.parse(public_id))).first()
        if not found:
            raise NotFoundError(f"There is no job {public_id!r}.")
        return found

    def update(self, connection: sa.Connection, number: int, **values: Any) -> Any:
        query = sa.update(self.table).where(self.table.c.id == number).values(**values).returning(self.table)
        return connection.execute(query).one()

    def cancel(self, connection: sa.Connection, public_id: str) -> Any:
        job = self.get(connection, public_id)
        return self.update(connection, job.id, cancelling=job.cancelling or job.state in OPEN)

    def waiting(self, connection: sa.Connection) -> list[Any]:
        """Oldest first; one that was running when its process died is among them."""
        return list(
            connection.execute(sa.select(self.table).where(self.table.c.state.in_(OPEN)).order_by(self.table.c.id))
        )

    def page(self, connection: sa.Connection, page: Page) -> tuple[list[Any], str]:
        return paging.rows_of(connection, self.visible(), self.table.c.id, page, newest_first=True)

    def message(self, job: Any, stage: str) -> Job:
        return Job(
            id=self._ids.format(job.id),
            state=job.state,
            stage=stage if job.state in OPEN else "",
            progress=job.progress,
            error=job.error,
            created_at=job.created_at,
        )
