"""The embedded deployment's database."""

import sqlite3
from contextlib import closing
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

WRITING: dict[str, Any] = {"writes": True}
_LOCK_WAIT_SECONDS = 600
_OUTAGES = "BUSY", "CANTOPEN", "CORRUPT", "FULL", "IOERR", "NOTADB", "PERM", "READONLY"


def engine(url: sa.URL) -> sa.Engine:
    made = sa.create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, max_overflow=-1, hide_parameters=True)
    sa.event.listen(made, "connect", _configure)
    sa.event.listen(made, "begin", _begin)
    return made


def insert(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    statement = sa.insert(table).inline().compile(connection, column_keys=list(rows[0]))
    order = statement.positiontup or ()
    connection.exec_driver_sql(statement.string, [tuple(map(row.__getitem__, order)) for row in rows])


def is_outage(context: ExceptionContext) -> bool:
    return getattr(context.original_exception, "sqlite_errorname", "_").split("_")[1] in _OUTAGES


def empty_log(url: sa.URL) -> None:
    """The write-ahead log still holds the pages of deleted rows. Gives up if readers linger."""
    with closing(sqlite3.connect(str(url.database), timeout=2)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # transactions begin in `_begin`, for reads too
    for pragma in "journal_mode=WAL", "secure_delete=ON", "cache_size=-64000", "journal_size_limit=64000000":
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: sa.Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
