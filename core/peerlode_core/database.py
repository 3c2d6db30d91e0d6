"""One service's database: opened, migrated, and read and written in bulk."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

from peerlode_core.engines import postgres, sqlite
from peerlode_core.errors import ConflictError, InvalidError, UnavailableError

T = TypeVar("T")
Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself


class Database:
    """A SQLite file, or a schema in PostgreSQL. Can be handed to a child process, where it connects afresh.

    Either has one write transaction at a time. With a `holder`, a child may write only while that one has the lease.
    """

    def __init__(self, url: sa.URL, schema: str = "", holder: int = 0, fenced: bool = False) -> None:
        self._url, self.schema, self.holder, self._fenced = url, schema, holder, fenced
        self.engine = postgres.engine(url, schema) if schema else sqlite.engine(url)
        sa.event.listen(self.engine, "handle_error", self._explain)
        self._writer = self.engine.execution_options(**(postgres if schema else sqlite).WRITING)

    @classmethod
    def at(cls, path: Path) -> "Database":
        return cls(sa.URL.create("sqlite", database=str(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self._url, self.schema, self.holder, bool(self.holder))

    def __str__(self) -> str:
        return f"PostgreSQL (schema {self.schema})" if self.schema else str(self._url.database)

    @property
    def is_shared(self) -> bool:
        """Whether other machines use it too."""
        return bool(self.schema)

    def unfenced(self) -> "Database":
        """For a child process that every replica may run."""
        return Database(self._url, self.schema) if self.holder else self

    def read(self) -> AbstractContextManager[sa.Connection]:
        """One consistent view."""
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A transaction, which rolls back unless the block ends well."""
        with self._writer.begin() as connection:
            if self.schema:
                postgres.take_turn(connection, self.schema, self.holder if self._fenced else 0)
            yield connection

    def is_migrated(self, versions: Path) -> bool:
        """A migration's file name starts with its revision, so that the usual case need not load Alembic."""
        known = sorted(path.name.split("_")[0] for path in versions.glob("[0-9]*.py"))
        with self.read() as connection:
            stamped = sa.inspect(connection).has_table("alembic_version")
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if stamped else None
        if current and current not in known:
            raise ConflictError(f"{self} was written by a newer peerlode. Upgrade peerlode to open it.")
        return bool(current == known[-1])

    def migrate(self, versions: Path) -> None:
        if self.is_migrated(versions):
            return
        from alembic import command

        with self.write() as connection:
            if self.schema and not sa.inspect(connection).has_schema(self.schema):  # ops may have made it
                connection.execute(sa.schema.CreateSchema(self.schema))
            command.upgrade(alembic_config(connection, versions), "head")

    def forget_deleted(self) -> None:
        """Overwrites what is left of deleted rows. PostgreSQL leaves that to its vacuum."""
        if not self.schema:
            sqlite.empty_log(self._url)

    def _explain(self, context: ExceptionContext) -> None:
        """Faults of the database's surroundings are not the program's, and may pass."""
        error, cause = context.sqlalchemy_exception, str(context.original_exception).partition("\n")[0]
        if context.is_pre_ping:
            return
        if isinstance(error, sa.exc.DataError) or isinstance(context.original_exception, OverflowError):
            raise InvalidError(f"A value cannot be stored or looked up: {cause}.")
        if (postgres if self.schema else sqlite).is_outage(context):
            hint = " Perhaps the disk is full." if cause == "disk I/O error" else ""
            raise UnavailableError(f"{self} cannot be used: {cause.rstrip('.')}.{hint}")


def alembic_config(connection: sa.Connection, versions: Path) -> Any:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("path_separator", "newline")
    for option, folder in ("script_location", Path(__file__).with_name("migrations")), ("version_locations", versions):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    return config


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def rows_in(connection: sa.Connection, query: Any, column: Any, values: Iterable[Any]) -> Iterator[Any]:
    """The query's rows whose `column` is any of the values, however many those are."""
    query = query.where(_among(connection, column))
    for batch in batches(sorted(set(values)), 10_000):
        yield from connection.execute(query, {"chosen": batch}).all()


def delete_in(connection: sa.Connection, column: sa.Column[Any], values: Iterable[Any]) -> None:
    for batch in batches(values, 10_000):
        connection.execute(sa.delete(column.table).where(_among(connection, column)), {"chosen": batch})


def _among(connection: sa.Connection, column: Any) -> Any:
    if connection.dialect.name == "postgresql":  # one parameter, however many values
        return column == sa.any_(sa.bindparam("chosen", type_=sa.ARRAY(column.type)))
    return column.in_(sa.bindparam("chosen", expanding=True))


def insert_all(connection: sa.Connection, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
    """Rows that need neither defaults nor encoding go straight to the driver, which is twice as quick."""
    is_plain = not any(column.default is not None or isinstance(column.type, sa.JSON) for column in table.c)
    for batch in batches(rows, 10_000):
        if is_plain:
            (postgres if connection.dialect.name == "postgresql" else sqlite).insert(connection, table, batch)
        else:
            connection.execute(sa.insert(table), batch)


def update_all(connection: sa.Connection, table: sa.Table, rows: Iterable[dict[str, Any]]) -> None:
    """Each row has the id to update as `target`."""
    count = 0
    for batch in batches(rows, 10_000):
        connection.execute(sa.update(table).where(table.c.id == sa.bindparam("target")), batch)
        count += len(batch)
    if count >= postgres.BULK_ROWS and connection.dialect.name == "postgresql":
        postgres.analyse(connection, table)


def replace_all(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    delete_in(connection, table.c.id, [row["id"] for row in rows])
    insert_all(connection, table, rows)
