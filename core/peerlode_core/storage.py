"""The tables that every service has: named counters, large values in pieces, an outbox and an inbox."""

from collections.abc import Iterator

import sqlalchemy as sa

from peerlode_core.database import Id

PIECE = 1 << 20

_metadata = sa.MetaData()
counters = sa.Table(
    "counters",
    _metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger, nullable=False),
)
blobs = sa.Table(
    "blobs",
    _metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("piece", sa.LargeBinary, nullable=False),
)
outbox = sa.Table(
    "outbox",
    _metadata,
    sa.Column("position", Id, primary_key=True),
    sa.Column("payload", sa.LargeBinary, nullable=False),
    sa.Column("trail", sa.Text, nullable=False, server_default=""),  # see `calls.trail`
    sa.Column("time", sa.Float, nullable=False, server_default="0"),  # seconds since 1970
)
# In the cluster, the events that have come from Kafka. One that has a failure is a dead letter, and stays.
inbox = sa.Table(
    "inbox",
    _metadata,
    sa.Column("stream", sa.Text, primary_key=True),
    sa.Column("position", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("payload", sa.LargeBinary, nullable=False),
    sa.Column("trail", sa.Text, nullable=False),
    sa.Column("failure", sa.Text),
    sa.Column("failed_at", sa.Text),
)
_COUNTER = sa.select(counters.c.value).where(counters.c.name == sa.bindparam("name"))


def service_metadata(has_events: bool = True) -> sa.MetaData:
    metadata = sa.MetaData()
    for table in (counters, blobs, outbox, inbox) if has_events else (counters, blobs):
        table.to_metadata(metadata)
    return metadata


def counter(connection: sa.Connection, name: str) -> int:
    return connection.scalar(_COUNTER, {"name": name}) or 0


def set_counter(connection: sa.Connection, name: str, value: int) -> None:
    if not connection.execute(sa.update(counters).where(counters.c.name == name).values(value=value)).rowcount:
        connection.execute(sa.insert(counters).values(name=name, value=value))


def take_numbers(connection: sa.Connection, name: str, count: int) -> Iterator[int]:
    """Numbers from 1 up that are never given twice, even after their rows are deleted."""
    first = counter(connection, name) + 1
    set_counter(connection, name, first + count - 1)
    return iter(range(first, first + count))


def blob_pieces(connection: sa.Connection, name: str) -> Iterator[bytes]:
    query = sa.select(blobs.c.piece).where(blobs.c.name == name).order_by(blobs.c.number)
    return iter(connection.scalars(query.execution_options(yield_per=8)))


def blob(connection: sa.Connection, name: str) -> bytes:
    """Empty if there is none."""
    return b"".join(blob_pieces(connection, name))


def set_blob(connection: sa.Connection, name: str, value: bytes) -> None:
    connection.execute(sa.delete(blobs).where(blobs.c.name == name))
    for start in range(0, len(value), PIECE):
        connection.execute(
            sa.insert(blobs).values(name=name, number=start // PIECE, piece=value[start : start + PIECE])
        )
