"""Reads and writes whatever tables a database has, as plain values that mean the same to SQLite and PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import insert_all
from peerlode_core.storage import blobs

REVISIONS = "alembic_version"


def of(connection: sa.Connection) -> dict[str, sa.Table]:
    """As they are stored, which may be by an older migration."""
    inspector, metadata = sa.inspect(connection), sa.MetaData()
    return {
        name: sa.Table(name, metadata, *(sa.Column(c["name"], c["type"]) for c in inspector.get_columns(name)))
        for name in inspector.get_table_names()
        if name != REVISIONS
    }


def rows(connection: sa.Connection, table: sa.Table, condition: Any = True) -> Iterator[tuple[Any, ...]]:
    """JSON stays text."""
    columns = (sa.cast(c, sa.String) if isinstance(c.type, sa.JSON) else c for c in table.c)
    query = sa.select(*columns).where(condition).execution_options(yield_per=8 if table.name == blobs.name else 1000)
    for batch in connection.execute(query).partitions():
        yield from map(tuple, batch)


def insert(connection: sa.Connection, table: str, columns: Sequence[str], values: Iterable[Sequence[Any]]) -> None:
    plain = sa.Table(table, sa.MetaData(), *map(sa.Column, columns))
    insert_all(connection, plain, (dict(zip(columns, row, strict=True)) for row in values))
