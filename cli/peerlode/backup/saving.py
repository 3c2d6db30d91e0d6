"""What a backup holds, and how it is taken while the product runs."""

import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from peerlode import databases
from peerlode.backup import archive, swapping, tables
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.jobs import now
from peerlode_core.settings import Settings

# The network comes first, so that the extractor's snapshot has every import that it speaks of.
HELD = "disambiguator", "extractor", "wiki_mapper", "gateway"
# Every row of every table is held, but for these. A condition takes the table's columns, and picks the rows to hold.
_NONE: Callable[[Any], Any] = lambda _: sa.false()  # noqa: E731
_EVERYWHERE: dict[str, Callable[[Any], Any]] = {
    "outbox": _NONE,
    "inbox": _NONE,
    "blobs": lambda c: ~c.name.like("upload %") & ~c.name.like("trouble %"),
    "counters": lambda c: c.name.not_in(("lease holder", "epoch", "relayed")) & ~c.name.like("extracted %"),
}
_ONLY: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("disambiguator", "inbox"): lambda c: c.failure.is_not(None),  # an import with a dead letter is not complete
    ("wiki_mapper", "papers"): _NONE,
    ("wiki_mapper", "blobs"): lambda c: c.name.like("graph %"),
    ("gateway", "idempotency_keys"): _NONE,
}


def save(settings: Settings, file: IO[bytes]) -> tuple[int, list[int]]:
    """Returns how many papers it holds, and the imports that had not ended."""
    with ExitStack() as stack:
        with nullcontext() if settings.database_url else swapping.steady(settings.data):
            opened = {name: found for name in HELD if (found := stack.enter_context(_snapshot(settings, name)))}
        if HELD[0] not in opened:
            raise _no_network(settings)
        if "extractor" not in opened:  # without its imports, a restored network would number new ones as old ones
            place = f"{settings.database_prefix}extractor" if settings.database_url else f"extractor/{databases.FILE}"
            raise NotFoundError(f"The network's imports are missing ({place}), so a backup would not be whole.")
        header = archive.Header(now(), {name: revision for name, (_, revision) in opened.items()})
        archive.write(file, header, (rows for name, (view, _) in opened.items() for rows in _held(name, view)))
        network, extractor = opened["disambiguator"][0], opened["extractor"][0]
        ended = set(network.scalars(sa.text("SELECT id FROM imports WHERE complete")))
        unfinished = sorted(set(extractor.scalars(sa.text("SELECT id FROM imports"))) - ended)
        return network.scalar(sa.text("SELECT count(*) FROM papers")), unfinished


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """It appears whole or not at all, and takes the place of nothing but an earlier backup."""
    if path.exists() and not path.is_file():  # a named pipe, say
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise NotFoundError(f"There is no folder {path.parent}.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file, suppress(ConflictError):
            try:
                archive.read(file)
            except InvalidError:
                raise InvalidError(f"{path} exists, and is not a backup. Choose another name.") from None
    handle, partial = tempfile.mkstemp(prefix=f"{path.name}.", suffix=".partial", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            os.fsync(handle)
        Path(partial).replace(path)
        swapping.sync(path.parent)
    finally:
        Path(partial).unlink(missing_ok=True)


def make_private(file: IO[bytes]) -> None:
    """For a file that the shell has made."""
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fchmod(file.fileno(), 0o600)


@contextmanager
def _snapshot(settings: Settings, name: str) -> Iterator[tuple[sa.Connection, str] | None]:
    """Nothing is migrated, so that a new version can back up before it upgrades."""
    if not (database := databases.located(settings, name)):
        yield None
        return
    try:
        database.is_migrated(databases.wiring_of(name).MIGRATIONS)  # refuses a newer version's
        with database.read() as connection:
            yield _begun(database, connection)
    finally:
        database.engine.dispose()


def _begun(database: Database, connection: sa.Connection) -> tuple[sa.Connection, str] | None:
    names = sa.inspect(connection).get_table_names()
    if tables.REVISIONS not in names:
        return None
    if database.is_shared:  # a restore or a migration would show through the snapshot, and now waits
        quoted = map(connection.dialect.identifier_preparer.quote, names)
        connection.execute(sa.text(f"LOCK TABLE {', '.join(quoted)} IN ACCESS SHARE MODE"))
    return connection, connection.scalar(sa.text(f"SELECT version_num FROM {tables.REVISIONS}"))


def _held(database: str, connection: sa.Connection) -> Iterator[archive.Rows]:
    for name, table in tables.of(connection).items():
        condition = _ONLY.get((database, name)) or _EVERYWHERE.get(name)
        found = tables.rows(connection, table, condition(table.c) if condition else sa.true())
        yield archive.Rows(database, name, table.c.keys(), found)


def _no_network(settings: Settings) -> NotFoundError:
    if settings.database_url:
        return NotFoundError(f"The database has no schema {settings.database_prefix}{HELD[0]} to back up.")
    return NotFoundError(f"{settings.data} is not a peerlode data folder. Name one with --data.")
