"""The cluster's event log: what Kafka has brought, in the consumer's own database."""

from typing import Any, Generic

import sqlalchemy as sa

from peerlode_core import calls
from peerlode_core.database import Database
from peerlode_core.events import Event
from peerlode_core.jobs import now
from peerlode_core.storage import counter, inbox, set_counter
from peerlode_core.stubs.common.v1.common_pb2 import DeadLetter

_KEPT = "import_id", "last", "drained"  # of a dead letter, so that its import still ends


class InboxLog(Generic[Event]):
    def __init__(self, database: Database, stream: str, kind: type[Event]) -> None:
        self._database, self.stream, self.kind = database, stream, kind
        self._received, self._suspected, self._handed = (f"{stream} {n}" for n in ("received", "suspected", "handed"))

    def last(self) -> int:
        with self._database.read() as connection:
            return self.last_in(connection)

    def after(self, position: int, limit: int) -> list[tuple[int, Event]]:
        query = sa.select(inbox).where(inbox.c.stream == self.stream, inbox.c.position > position)
        with self._database.read() as connection:
            is_suspected = position < counter(connection, self._suspected)
            rows = connection.execute(query.order_by(inbox.c.position).limit(1 if is_suspected else limit)).all()
        if is_suspected:
            with self._database.write() as connection:
                set_counter(connection, self._handed, position + 1)
        if rows:
            calls.follow(rows[-1].trail)
        return [(row.position, self._event(row)) for row in rows]

    def last_in(self, connection: sa.Connection) -> int:
        return counter(connection, self._received)

    def add(self, connection: sa.Connection, position: int, payload: bytes, trail: str) -> None:
        self.kind.FromString(payload)
        connection.execute(sa.insert(inbox).values(stream=self.stream, position=position, payload=payload, trail=trail))
        set_counter(connection, self._received, position)

    def expire(self, connection: sa.Connection, up_to: int) -> None:
        applied = inbox.c.stream == self.stream, inbox.c.position <= up_to, inbox.c.failure.is_(None)
        connection.execute(sa.delete(inbox).where(*applied))

    def clear(self, connection: sa.Connection) -> None:
        connection.execute(sa.delete(inbox).where(inbox.c.stream == self.stream))
        for name in self._received, self._suspected, self._handed:
            set_counter(connection, name, 0)

    def suspect(self, position: int) -> bytes | None:
        """Hands out the waiting events one by one from now on. Returns this one if it has been handed out alone."""
        with self._database.write() as connection:
            set_counter(connection, self._suspected, self.last_in(connection))
            if counter(connection, self._handed) != position:
                return None
            set_counter(connection, self._handed, 0)
            alive = sa.select(inbox.c.payload).where(self._at(position), inbox.c.failure.is_(None))
            payload: bytes | None = connection.scalar(alive)
            return payload

    def set_aside(self, position: int, failure: str) -> None:
        with self._database.write() as connection:
            connection.execute(sa.update(inbox).where(self._at(position)).values(failure=failure, failed_at=now()))

    def dead(self, connection: sa.Connection) -> list[DeadLetter]:
        query = sa.select(inbox).where(inbox.c.stream == self.stream, inbox.c.failure.is_not(None))
        return [
            DeadLetter(
                stream=self.stream,
                position=row.position,
                failure=row.failure,
                time=row.failed_at,
                import_id=getattr(self._event(row), "import_id", ""),
            )
            for row in connection.execute(query.order_by(inbox.c.position))
        ]

    def original(self, connection: sa.Connection, position: int) -> Event:
        return self.kind.FromString(
            connection.execute(sa.select(inbox.c.payload).where(self._at(position))).scalar_one()
        )

    def forget(self, position: int) -> None:
        with self._database.write() as connection:
            connection.execute(sa.delete(inbox).where(self._at(position)))

    def _at(self, position: int) -> sa.ColumnElement[bool]:
        return (inbox.c.stream == self.stream) & (inbox.c.position == position)

    def _event(self, row: Any) -> Event:
        event = self.kind.FromString(row.payload)
        if row.failure is None:
            return event
        return self.kind(**{field.name: value for field, value in event.ListFields() if field.name in _KEPT})
