"""Event logs. A producer writes an event, and a consumer its position, in the transaction that changes its state."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Protocol, TypeVar

import sqlalchemy as sa
from google.protobuf.message import Message

from peerlode_core import calls
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError
from peerlode_core.storage import counter, outbox, take_numbers

Event = TypeVar("Event", bound=Message)
Item = TypeVar("Item")
BATCH_BYTES = 900_000  # under a Kafka broker's default limit


class EventLog(Protocol[Event]):
    def last(self) -> int:
        """The newest event's position, or 0."""

    def after(self, position: int, limit: int) -> list[tuple[int, Event]]:
        """The next events, with their positions."""


def publish(connection: sa.Connection, event: Message) -> int:
    position = next(take_numbers(connection, "outbox", 1))
    row = {"position": position, "payload": event.SerializeToString(), "trail": calls.trail(), "time": time.time()}
    connection.execute(sa.insert(outbox), row)
    return position


def last_published(connection: sa.Connection) -> int:
    return counter(connection, "outbox")


def by_size(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Batches that each fit one event."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if total + (added := size(item) + 4) > BATCH_BYTES and batch:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += added
    if batch:
        yield batch


class OutboxLog(Generic[Event]):
    """The embedded deployment's log: the producer's outbox table itself."""

    def __init__(self, database: Database, kind: type[Event]) -> None:
        self._database, self._kind = database, kind

    def last(self) -> int:
        with self._database.read() as connection:
            return last_published(connection)

    def after(self, position: int, limit: int) -> list[tuple[int, Event]]:
        query = sa.select(outbox).where(outbox.c.position > position).order_by(outbox.c.position).limit(limit)
        with self._database.read() as connection:
            rows, last = connection.execute(query).all(), last_published(connection)
        if position != last and (not rows or rows[0].position != position + 1):
            raise ConflictError("The data folder's files are not from the same moment. Restore the folder as a whole.")
        if rows:
            calls.follow(rows[-1].trail)
        return [(row.position, self._kind.FromString(row.payload)) for row in rows]

    def holds_any(self, up_to: int) -> bool:
        with self._database.read() as connection:
            return (
                connection.scalar(sa.select(outbox.c.position).where(outbox.c.position <= up_to).limit(1)) is not None
            )

    def expire(self, up_to: int) -> None:
        with self._database.write() as connection:
            connection.execute(sa.delete(outbox).where(outbox.c.position <= up_to))
        self._database.forget_deleted()
