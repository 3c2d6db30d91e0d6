"""One service's database: opened, migrated, and read and written in bulk."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from peerlode_core.errors import ConflictError

T = TypeVar("T")
Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself
_LOCK_WAIT_SECONDS = 600


class Database:
    """Can be handed to a child process, where it connects afresh."""

    def __init__(self, url: sa.URL) -> None:
        self._url = url
        self.engine = sa.create_engine(
            url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, max_overflow=-1, hide_parameters=True
        )
        sa.event.listen(self.engine, "connect", _configure)
        sa.event.listen(self.engine, "begin", _begin)
        self._writer = self.engine.execution_options(writes=True)

    @classmethod
    def at(cls, path: Path) -> "Database":
        return cls(sa.URL.create("sqlite", database=str(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self._url,)

    def read(self) -> AbstractContextManager[sa.Connection]:
        """One consistent view."""
        return self.engine.connect()

    def write(self) -> AbstractContextManager[sa.Connection]:
        """A transaction, which rolls back unless the block ends well."""
        return self._writer.begin()

    def migrate(self, versions: Path) -> None:
        """A migration's file name starts with its revision, so that the usual case need not load Alembic."""
        known = sorted(path.name.split("_")[0] for path in versions.glob("[0-9]*.py"))
        with self.read() as connection:
            stamped = sa.inspect(connection).has_table("alembic_version")
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if stamped else None
        if current == known[-1]:
            return
        if current and current not in known:
            raise ConflictError(f"{self._url.database} was written by a newer peerlode. Upgrade peerlode to open it.")
        from alembic import command

        with self.write() as connection:
            command.upgrade(alembic_config(connection, versions), "head")

    def forget_deleted(self) -> None:
        """Empties the write-ahead log, which still holds the pages of deleted rows. Gives up if readers linger."""
        with sqlite3.connect(str(self._url.database), timeout=2) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()


def alembic_config(connection: sa.Connection, versions: Path) -> Any:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("path_separator", "newline")
    for option, folder in ("script_location", Path(__file__).with_name("migrations")), ("version_locations", versions):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    return config


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # transactions begin in `_begin`, for reads too
    for pragma in "journal_mode=WAL", "secure_delete=ON", "cache_size=-32000", "journal_size_limit=64000000":
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: sa.Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def rows_in(connection: sa.Connection, query: Any, column: Any, values: Iterable[Any]) -> Iterator[Any]:
    """The query's rows whose `column` is any of the values, however many those are."""
    query = query.where(column.in_(sa.bindparam("chosen", expanding=True)))
    for batch in batches(sorted(set(values)), 10_000):
        yield from connection.execute(query, {"chosen": batch}).all()


def delete_in(connection: sa.Connection, column: sa.Column[Any], values: Iterable[Any]) -> None:
    for batch in batches(values, 10_000):
        connection.execute(sa.delete(column.table).where(column.in_(batch)))


def insert_all(connection: sa.Connection, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
    """Rows that need neither defaults nor encoding go straight to the driver, which is twice as quick."""
    is_plain = not any(column.default is not None or isinstance(column.type, sa.JSON) for column in table.c)
    for batch in batches(rows, 10_000):
        if not is_plain:
            connection.execute(sa.insert(table), batch)
            continue
        statement = sa.insert(table).inline().compile(connection, column_keys=list(batch[0]))
        order = statement.positiontup
        values: list[Any] = [tuple(map(row.__getitem__, order)) for row in batch] if order else batch
        connection.exec_driver_sql(statement.string, values)


def update_all(connection: sa.Connection, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
    """Each row has the id to update as `target`."""
    for batch in batches(rows, 10_000):
        connection.execute(sa.update(table).where(table.c.id == sa.bindparam("target")), batch)


def replace_all(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    delete_in(connection, table.c.id, [row["id"] for row in rows])
    insert_all(connection, table, rows)
