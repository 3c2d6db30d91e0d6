"""The cluster's database, made to behave as the services expect: one writer at a time, and text ordered by bytes."""

from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.ext.compiler import compiles

from peerlode_core.errors import InvalidError, UnavailableError

WRITING: dict[str, Any] = {"isolation_level": "READ COMMITTED"}  # to see the writer that it waited for
BULK_ROWS = 2000
HOLDER = "lease holder"  # a counter
# Either end gives up on a silent peer in about 20 s, which frees its locks and its lease.
_CLIENT = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 5, "tcp_user_timeout": 20_000}
_SESSION: dict[str, Any] = {"tcp_keepalives_idle": 5, "tcp_keepalives_interval": 5, "tcp_user_timeout": 20_000}
_SESSION |= {"jit": "off", "plan_cache_mode": "force_custom_plan"}  # a plan kept from when a table was small stays slow
_TURN = sa.text("SELECT pg_advisory_xact_lock(hashtextextended(:schema, 0))")
_HOLDER = sa.text("SELECT value FROM counters WHERE name = :name")


@compiles(sa.Text, "postgresql")
def _text(*_: Any, **__: Any) -> str:
    return 'TEXT COLLATE "C"'


def url_of(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InvalidError("PEERLODE_DATABASE_URL must look like postgresql://user:password@host/database.")
    return url.set(drivername="postgresql+psycopg")


def engine(url: sa.URL, schema: str) -> sa.Engine:
    options = [f"-c {name}={value}" for name, value in (_SESSION | {"search_path": schema}).items()]
    arguments = {
        name: value for name, value in (_CLIENT | {"application_name": schema}).items() if name not in url.query
    }
    return sa.create_engine(
        url,
        connect_args=arguments | {"options": " ".join([*options, *url.normalized_query.get("options", ())])},
        isolation_level="REPEATABLE READ",
        pool_pre_ping=True,
        pool_size=5,
        max_overflow=15,
        pool_use_lifo=True,
        hide_parameters=True,
    )


def take_turn(connection: sa.Connection, schema: str, holder: int) -> None:
    connection.execute(_TURN, {"schema": schema})
    if holder and connection.scalar(_HOLDER, {"name": HOLDER}) != holder:
        raise UnavailableError("Another replica has taken over this work.")


def insert(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    quote, names = connection.dialect.identifier_preparer.quote, list(rows[0])
    values = map(itemgetter(*names), rows) if len(names) > 1 else ((row[names[0]],) for row in rows)
    cursor: Any = connection.connection.cursor()
    try:
        with cursor, cursor.copy(f"COPY {quote(table.name)} ({', '.join(map(quote, names))}) FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)
    except connection.dialect.loaded_dbapi.OperationalError as error:  # SQLAlchemy does not see a COPY fail
        if _is_too_large(error):
            raise
        raise UnavailableError(f"PostgreSQL cannot be used: {str(error).partition(chr(10))[0]}.") from None


def analyse(connection: sa.Connection, table: sa.Table) -> None:
    """After a bulk update, the transaction's own queries would be planned as if a column were still empty."""
    connection.exec_driver_sql(f"ANALYZE {connection.dialect.identifier_preparer.quote(table.name)}")


def is_outage(context: ExceptionContext) -> bool:
    is_operational = isinstance(context.sqlalchemy_exception, sa.exc.OperationalError)
    lacks_a_right = getattr(context.original_exception, "sqlstate", "") == "42501"
    return context.is_disconnect or lacks_a_right or (is_operational and not _is_too_large(context.original_exception))


def _is_too_large(error: BaseException) -> bool:
    return str(getattr(error, "sqlstate", "")).startswith("54")
