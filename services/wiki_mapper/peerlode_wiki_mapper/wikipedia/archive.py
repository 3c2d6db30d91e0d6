"""A graph from the files that a user sends together in a tar archive: SQL dumps, or tables."""

import tarfile
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, cast

from xopen import xopen

from peerlode_core.decoding import blocks_of, decode, lines_of
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_wiki_mapper.wikipedia import dumps, tables
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.sql import Dump

MOST_FILES = 100
MOST_EXPANSION, ANY_EXPANSION_UP_TO = 100, 100_000_000
Report = Callable[[str, float, int], None]  # the stage, its progress, and the rows or requests so far


def read_archive(path: Path, report: Report) -> tuple[str, Graph]:
    """The kind of source, and the graph."""
    try:
        with tarfile.open(path, "r:") as archive:
            return _Archive(archive, report).read()
    except tarfile.TarError as error:
        raise InvalidError(f"The upload is not a whole, uncompressed tar archive: {error}.") from None


class _Archive:
    def __init__(self, archive: tarfile.TarFile, report: Report) -> None:
        self._archive, self._report, self._rows = archive, report, 0
        self._files: list[tuple[str, tarfile.TarInfo]] = []
        for place, member in enumerate(archive):
            if place == MOST_FILES:
                raise TooLargeError(f"There are more than {MOST_FILES} files.")
            if member.isfile() and not (name := PurePosixPath(member.name).name).startswith("."):
                self._files.append(("".join(c if c.isprintable() else "?" for c in name), member))

    def read(self) -> tuple[str, Graph]:
        is_table = [".tsv" in name.lower() for name, _ in self._files]
        if any(is_table) and not all(is_table):
            names = (self._files[is_table.index(kind)][0] for kind in (False, True))
            raise InvalidError("{} and {} do not go together. Load either SQL dumps or tables.".format(*names))
        return ("tables", self._tables()) if any(is_table) else ("dumps", self._dumps())

    def _dumps(self) -> Graph:
        opened = [Dump(name, self._blocks(name, member)) for name, member in self._files]
        _check([(dump.table, dump.name) for dump in opened], dumps.REQUIRED, "dump")
        return dumps.read_dumps({dump.table: dump for dump in opened}, self._count)

    def _tables(self) -> Graph:
        kinds = [(name.lower().partition(".")[0], name) for name, _ in self._files]
        _check(kinds, tables.REQUIRED, "table")
        found = tables.Tables()
        for (table, name), (_, member) in zip(kinds, self._files, strict=True):
            if table not in tables.REQUIRED + tables.OPTIONAL:
                raise InvalidError(f"{name} is none of the tables: {', '.join(tables.REQUIRED + tables.OPTIONAL)}.")
            setattr(found, table, list(tables.read_pairs(lines_of(decode(self._blocks(name, member))), name, table)))
            self._count(len(getattr(found, table)))
        found.check(*(dict(kinds)[table] for table in tables.REQUIRED))
        return found.graph()

    def _count(self, rows: int) -> None:
        self._rows += rows

    def _blocks(self, name: str, member: tarfile.TarInfo) -> Iterator[bytes]:
        packed, total = cast(IO[bytes], self._archive.extractfile(member)), 0
        for block in _unpacked(name, packed):
            if (total := total + len(block)) > max(ANY_EXPANSION_UP_TO, MOST_EXPANSION * member.size):
                raise TooLargeError(f"{name} expands more than {MOST_EXPANSION} times. Load it uncompressed.")
            done = packed.tell() / member.size
            yield block
            self._report(f"reading {name}", done, self._rows)


def _unpacked(name: str, packed: IO[bytes]) -> Iterator[bytes]:
    try:
        with xopen(packed, "rb", threads=0) as file:
            yield from blocks_of(file)
    except MemoryError:
        raise
    except Exception:  # each decompressor has errors of its own
        raise InvalidError(f"{name} is cut off or damaged. Download it again.") from None


def _check(files: Sequence[tuple[str, str]], required: Collection[str], what: str) -> None:
    seen: dict[str, str] = {}
    for table, name in files:
        if table in seen:
            raise InvalidError(f"{seen[table]} and {name} are both the {table} {what}.")
        seen[table] = name
    if missing := [table for table in required if table not in seen]:
        raise InvalidError(
            f"The {what} of {' and of '.join(missing)} is missing. Load these together: {', '.join(required)}."
        )
