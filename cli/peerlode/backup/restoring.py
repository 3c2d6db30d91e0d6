"""A restore changes nothing until the whole backup has been read, checked and made ready."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import sqlalchemy as sa
from google.protobuf.message import DecodeError

from peerlode import databases
from peerlode.backup import clusters, swapping
from peerlode.backup.unpacking import unpacked
from peerlode.folder import DataFolder
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, UnavailableError
from peerlode_core.events import OutboxLog
from peerlode_core.kafka.broker import Broker
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import PapersExtracted
from peerlode_disambiguator.restoring import network, witnesses
from peerlode_extractor import restoring as extractor
from peerlode_gateway import restoring as gateway
from peerlode_wiki_mapper import restoring as wiki_mapper

_UNREADABLE = ConflictError, UnavailableError, DecodeError, sa.exc.DatabaseError


@dataclass
class Outcome:
    time: str = ""  # of the backup
    papers: int = 0
    erased: list[str] = field(default_factory=list)
    failed_imports: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # why replaced databases could not be read


def restore(settings: Settings, file: IO[bytes], replaces: bool) -> Outcome:
    return (_into_cluster if settings.database_url else _into_folder)(settings, file, replaces)


def _into_folder(settings: Settings, file: IO[bytes], replaces: bool) -> Outcome:
    folder, outcome, data = DataFolder(settings.data), Outcome(), settings.data.absolute()
    if url := folder.claim():
        raise ConflictError(f"{settings.data} is being served, at {url}. Stop that server first.")
    with closing(folder), swapping.settled(data), _scratch(data / swapping.UNPACKED) as scratch:
        seen, is_occupied = [], False
        with _replaced(settings, "disambiguator", outcome) as connection:
            if connection:
                seen, is_occupied = [witnesses.of_database(connection)], not network.is_empty(connection)
        with _replaced(settings, "wiki_mapper", outcome) as connection:
            is_occupied |= bool(connection and wiki_mapper.has_graph(connection))
        if not replaces and outcome.unread:
            raise ConflictError(f"{outcome.unread[0]} To replace it all the same, pass --replace.")
        if not replaces and is_occupied:
            raise _occupied(str(settings.data))
        seen += _topic(settings, replaces) if settings.kafka_servers else []
        with unpacked(file, scratch) as (header, staged):
            _make_ready(settings, staged, seen, outcome)
            with staged["gateway"].write() as new, _replaced(settings, "gateway", outcome) as connection:
                if connection:
                    gateway.keep_keys(connection, new)
        swapping.swap(data)
    outcome.time = header.time
    return outcome


def _into_cluster(settings: Settings, file: IO[bytes], replaces: bool) -> Outcome:
    outcome = Outcome()
    with clusters.stopped(settings) as live:
        with live["disambiguator"].read() as connection, live["wiki_mapper"].read() as wiki:
            if not replaces and (not network.is_empty(connection) or wiki_mapper.has_graph(wiki)):
                raise _occupied("The cluster's database")
            seen = [witnesses.of_database(connection)]
        seen += _topic(settings, replaces)
        folder = settings.data.absolute() / f"{swapping.UNPACKED}-{settings.database_prefix}"
        with _scratch(folder) as scratch, unpacked(file, scratch) as (header, staged):
            _make_ready(settings, staged, seen, outcome)
            clusters.replace(live, staged)
    outcome.time = header.time
    return outcome


def _make_ready(
    settings: Settings, staged: Mapping[str, Database], seen: list[witnesses.Witness], outcome: Outcome
) -> None:
    restored = network.Restored(settings, staged["disambiguator"], OutboxLog(staged["extractor"], PapersExtracted))
    with staged["extractor"].write() as connection:
        outcome.failed_imports = extractor.ready(connection, restored.end_imports(extractor.import_numbers(connection)))
    with staged["wiki_mapper"].write() as connection:
        wiki_mapper.ready(connection)
    outcome.erased = restored.follow(seen)
    with staged["disambiguator"].read() as connection:
        outcome.papers = network.paper_count(connection)


def _topic(settings: Settings, replaces: bool) -> list[witnesses.Witness]:
    witness = witnesses.of_topic(Broker(settings))
    if not replaces and any(seen.change in witnesses.LIVING for seen in witness.people.values()):
        raise ConflictError(
            "The profile topic has people in it. To bring it and its consumers to the backup's state, pass --replace."
        )
    return [witness]


def _occupied(place: str) -> ConflictError:
    return ConflictError(
        f"{place} holds a network or a Wikipedia graph. To lose what the backup lacks, pass --replace."
    )


@contextmanager
def _replaced(settings: Settings, name: str, outcome: Outcome) -> Iterator[sa.Connection | None]:
    """A data folder's database, if it has one. Damage may be the very reason for the restore."""
    with ExitStack() as stack:
        connection = None
        try:
            if database := databases.located(settings, name):
                stack.callback(database.engine.dispose)
                database.migrate(databases.wiring_of(name).MIGRATIONS)
                connection = stack.enter_context(database.read())
        except _UNREADABLE as error:
            outcome.unread.append(str(error))
        try:
            yield connection
        except _UNREADABLE as error:
            outcome.unread.append(str(error))


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """It holds people's details, so it goes, as does one that a killed restore left."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
