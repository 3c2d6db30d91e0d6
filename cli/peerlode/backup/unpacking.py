"""Loads a backup into new SQLite files, by the schema that it was taken with, and migrates those."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO

import sqlalchemy as sa
from alembic import command

from peerlode import databases
from peerlode.backup import archive, tables
from peerlode.wiring import SERVICES
from peerlode_core.database import Database, alembic_config
from peerlode_core.errors import ConflictError

EVERY_DATABASE = *SERVICES, "gateway"
_INDEXES = sa.text("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")


@contextmanager
def unpacked(file: IO[bytes], folder: Path) -> Iterator[tuple[archive.Header, dict[str, Database]]]:
    """The folder is laid out like a data folder."""
    header, frames = archive.read(file)
    versions = {name: databases.wiring_of(name).MIGRATIONS for name in EVERY_DATABASE}
    for name, revision in header.revisions.items():
        if name not in versions or revision not in {path.name.split("_")[0] for path in versions[name].glob("*.py")}:
            raise ConflictError(archive.NEWER)
    folder.mkdir(mode=0o700)
    with ExitStack() as stack:
        staged = {}
        for name in EVERY_DATABASE:
            (folder / name).mkdir()
            staged[name] = Database.at(folder / name / databases.FILE)
            stack.callback(staged[name].engine.dispose)
        for name, own in groupby(frames, lambda frame: frame.database):
            if name not in header.revisions:
                raise archive.damaged(f"its header lacks {name!r}")
            with staged[name].write() as connection:
                command.upgrade(alembic_config(connection, versions[name]), header.revisions[name])
                _load(connection, own, tables.of(connection))
        for name, database in staged.items():
            database.migrate(versions[name])
        yield header, staged


def _load(connection: sa.Connection, frames: Iterator[archive.Rows], known: Mapping[str, sa.Table]) -> None:
    indexes = connection.execute(_INDEXES).all()  # quicker to make afterwards
    for name, _ in indexes:
        connection.exec_driver_sql(f'DROP INDEX "{name}"')
    for table in known.values():
        connection.execute(sa.delete(table))
    for _, name, columns, rows in frames:
        if name not in known or set(columns) != set(known[name].c.keys()):
            raise ConflictError(f"The backup's table {name!r} is not one that this peerlode has. Nothing was changed.")
        tables.insert(connection, name, columns, rows)
    for _, statement in indexes:
        connection.exec_driver_sql(statement)
