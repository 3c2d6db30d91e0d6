"""Puts an unpacked backup into the cluster's database, in one transaction over all its schemas."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import psycopg
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import REGCLASS

from peerlode import databases
from peerlode.backup import tables
from peerlode.cluster import logs
from peerlode.wiring import SERVICES
from peerlode_core.database import Database, batches
from peerlode_core.engines import postgres
from peerlode_core.errors import UnavailableError
from peerlode_core.leases import while_stopped
from peerlode_core.settings import Settings
from peerlode_core.storage import blobs, outbox
from peerlode_gateway import restoring as gateway

_SEARCH_PATH = sa.text("SELECT set_config('search_path', :schema, true)")
_SEQUENCES = sa.text(
    "SELECT table_name, column_name, pg_get_serial_sequence(quote_ident(table_name), column_name)"
    " FROM information_schema.columns WHERE table_schema = current_schema()"
    " AND (column_default LIKE 'nextval%' OR is_identity = 'YES')"
)


@contextmanager
def stopped(settings: Settings) -> Iterator[dict[str, Database]]:
    """Every database, the gateway's last. The gateway may be running, and no service is."""
    with logs.stores(settings) as found, ExitStack() as stack:
        for database in found.values():
            stack.enter_context(while_stopped(database))
        yield found | {"gateway": stack.enter_context(databases.in_cluster(settings, "gateway"))}


def replace(live: Mapping[str, Database], staged: Mapping[str, Database]) -> None:
    logs.start_afresh({name: staged[name] for name in SERVICES})
    with live["disambiguator"].write() as connection:
        for name, database in live.items():
            connection.execute(_SEARCH_PATH, {"schema": database.schema})
            postgres.take_turn(connection, database.schema, holder=0)
            with staged[name].write() as source:
                if name == "gateway":
                    gateway.keep_keys(connection, source)
                for table in tables.of(source).values():
                    _copy(source, connection, table, is_in_use=name == "gateway")
            _advance_sequences(connection)


def _copy(source: sa.Connection, connection: sa.Connection, table: sa.Table, is_in_use: bool) -> None:
    quoted = connection.dialect.identifier_preparer.quote(table.name)
    connection.execute(sa.text(f"{'DELETE FROM' if is_in_use else 'TRUNCATE'} {quoted}"))
    size = 8 if table.name in (blobs.name, outbox.name) else 10_000
    try:
        for batch in batches(map(_without_nul, tables.rows(source, table)), size):
            tables.insert(connection, table.name, table.c.keys(), batch)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise UnavailableError(
            f"PostgreSQL did not take the table {table.name}: {cause}. Nothing was changed."
        ) from None
    connection.execute(sa.text(f"ANALYZE {quoted}"))


def _without_nul(row: tuple[Any, ...]) -> list[Any]:
    """SQLite keeps it in text, and PostgreSQL cannot."""
    return [value.replace("\0", "\ufffd") if type(value) is str else value for value in row]


def _advance_sequences(connection: sa.Connection) -> None:
    """Never backwards: a sequence keeps its value even if the transaction fails."""
    for table, column, sequence in connection.execute(_SEQUENCES).all():
        highest = sa.select(sa.func.max(sa.column(column))).select_from(sa.table(table)).scalar_subquery()
        named = sa.cast(sequence, REGCLASS)
        connection.execute(
            sa.select(sa.func.setval(named, sa.func.greatest(highest, sa.func.pg_sequence_last_value(named))))
        )
