"""Jobs and their results. Whoever lacks a job's id can read nothing of it, even from the database or a backup."""

import hashlib
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from peerlode_core import callers
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, NotFoundError
from peerlode_core.ids import REVIEW_PREFIX
from peerlode_core.jobs import OPEN, JobState, now
from peerlode_core.sealing import seal, unseal
from peerlode_core.storage import blob, set_blob
from peerlode_core.stubs.common.v1.common_pb2 import Job
from peerlode_search.reviewing.tables import reviews

HEARTBEAT_SECONDS, SILENCE_SECONDS = 5, 60
_INTERRUPTED = "The server stopped before the job ended. Manuscripts are not stored, so send the call again."


@dataclass(frozen=True)
class Ticket:
    """A job's id. It is the key to the result, and is stored nowhere."""

    id: str = field(default_factory=lambda: REVIEW_PREFIX + secrets.token_hex(20), repr=False)

    @property
    def name(self) -> str:
        return self._derived("name").hex()

    def seal(self, content: bytes) -> bytes:
        return seal(self._derived("key"), content)

    def open(self, sealed: bytes) -> bytes:
        return unseal(self._derived("key"), sealed)

    def _derived(self, purpose: str) -> bytes:
        return hashlib.sha256(f"{purpose} {self.id}".encode()).digest()


class Vault:
    def __init__(self, database: Database, hours: float) -> None:
        self._database, self._lifetime = database, hours * 3600

    def create(self, removal: int) -> Ticket:
        ticket, start = Ticket(), {"state": JobState.QUEUED, "stage": "waiting", "progress": 0, "created_at": now()}
        with self._database.write() as connection:
            facts = {"name": ticket.name, "owner": callers.current(), "touched": time.time(), "removal": removal}
            connection.execute(sa.insert(reviews).values(**facts, **start))
        return ticket

    def report(self, name: str, stage: str, progress: float) -> None:
        """Raises ConflictError once the job is cancelled, which ends the work."""
        with self._database.write() as connection:
            if not _change_open(connection, name, state=JobState.RUNNING, stage=stage, progress=progress):
                raise ConflictError("The job was cancelled.")

    def touch(self, names: list[str]) -> None:
        with self._database.write() as connection:
            for name in names:
                _change_open(connection, name)

    def finish(self, ticket: Ticket, result: bytes) -> None:
        sealed = ticket.seal(result)
        with self._database.write() as connection:
            if _change_open(connection, ticket.name, state=JobState.DONE, stage="", progress=1):
                set_blob(connection, ticket.name, sealed)

    def fail(self, ticket: Ticket, error: str) -> None:
        with self._database.write() as connection:
            _change_open(connection, ticket.name, state=JobState.FAILED, stage="", error=ticket.seal(error.encode()))

    def cancel(self, ticket: Ticket) -> None:
        self.job(ticket, removal=0)  # is it the caller's?
        change = sa.update(reviews).where(reviews.c.name == ticket.name)
        with self._database.write() as connection:
            connection.execute(change.values(state=JobState.CANCELLED, stage="", error=None, touched=time.time()))
            set_blob(connection, ticket.name, b"")

    def job(self, ticket: Ticket, removal: int) -> Job:
        with self._database.read() as connection:
            row = connection.execute(
                sa.select(reviews).where(reviews.c.name == ticket.name, ~self._void(removal))
            ).first()
        if not row or not callers.may_see_job_of(row.owner):
            raise NotFoundError("There is no such job. A result goes when it expires, or when anyone is erased.")
        if row.state in OPEN and time.time() - row.touched > SILENCE_SECONDS:
            return Job(id=ticket.id, state=JobState.FAILED, error=_INTERRUPTED, created_at=row.created_at)
        error = ticket.open(row.error).decode() if row.error else ""
        facts = {name: row._mapping[name] for name in ("state", "stage", "progress", "created_at")}
        return Job(id=ticket.id, error=error, **facts)

    def result(self, ticket: Ticket, removal: int) -> bytes:
        job = self.job(ticket, removal)
        with self._database.read() as connection:
            sealed = blob(connection, ticket.name)
        if not sealed:
            raise ConflictError(job.error or f"The job has no result: it is {job.state}.")
        return ticket.open(sealed)

    def is_empty(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(sa.select(reviews.c.name).limit(1)) is None

    def sweep(self, removal: int) -> None:
        """Deletes what has expired, and what may name someone who has since been erased."""
        with self._database.read() as connection:
            names = list(connection.scalars(sa.select(reviews.c.name).where(self._void(removal))))
        for name in names:
            with self._database.write() as connection:
                connection.execute(sa.delete(reviews).where(reviews.c.name == name))
                set_blob(connection, name, b"")
        if names:
            self._database.forget_deleted()

    def _void(self, removal: int) -> sa.ColumnElement[bool]:
        kept_for = sa.case((reviews.c.state.in_(OPEN), self._lifetime + SILENCE_SECONDS), else_=self._lifetime)
        return (reviews.c.touched + kept_for < time.time()) | (reviews.c.removal < removal)


def has_open_jobs(connection: sa.Connection) -> bool:
    """In any replica."""
    alive = reviews.c.state.in_(OPEN), reviews.c.touched > time.time() - SILENCE_SECONDS
    return connection.scalar(sa.select(reviews.c.name).where(*alive).limit(1)) is not None


def _change_open(connection: sa.Connection, name: str, **values: Any) -> bool:
    query = sa.update(reviews).where(reviews.c.name == name, reviews.c.state.in_(OPEN))
    return bool(connection.execute(query.values(touched=time.time(), **values)).rowcount)
