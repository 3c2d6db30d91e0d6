"""Streams the rows of a MediaWiki table's SQL dump. Columns are found by name, and values stay bytes."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from peerlode_core.errors import InvalidError

LONGEST_LINE = 64 << 20  # the dumps' lines have about a megabyte
_CREATE = re.compile(rb"^CREATE TABLE (?:IF NOT EXISTS )?`(\w+)` \((.*?)^\).*?;", re.MULTILINE | re.DOTALL)
_VALUE = rb"'(?:[^'\\]++|\\.)*+'|[^,()'\n]++"
_ESCAPED = re.compile(rb"\\(.)", re.DOTALL)
_ASIDES = b"--", b"/*", b"LOCK ", b"UNLOCK ", b"COMMIT", b"SET "


class Dump:
    def __init__(self, name: str, blocks: Iterable[bytes]) -> None:
        self.name, self._blocks = name, self._whole_lines(blocks)
        first = next(self._blocks, b"")
        if not (create := _CREATE.search(first, 0, 100_000)):
            raise InvalidError(f"{name} is not an SQL dump of a Wikipedia table: it has no CREATE TABLE.")
        self.table, self._rest = create[1].decode(), first[create.end() :]
        self.columns = [column.decode() for column in re.findall(rb"^\s*`(\w+)`", create[2], re.MULTILINE)]
        database = re.search(rb"Database: (\w+)", first[: create.start()])
        self.wiki = database[1].decode() if database else ""

    def read(self, *wanted: str) -> Iterator[list[tuple[bytes, ...]]]:
        """Batches of rows, each batch as the wanted columns. Strings keep their quotes and escapes."""
        if missing := [column for column in wanted if column not in self.columns]:
            raise InvalidError(f"{self.name} has no column {missing[0]}. Download a dump of 2026 or later.")
        found = [column for column in self.columns if column in wanted]
        values = b",".join((b"(%s)" if column in wanted else b"(?:%s)") % _VALUE for column in self.columns)
        # Whatever is not a row falls to the last group, so that nothing is passed over in silence.
        pattern = re.compile(rb"\s*+(?:INSERT INTO `\w+` VALUES\s*+)?(?:\(%s\)[,;]|(\S[^\n]*+))|\s++" % values)
        ending = _Ending()
        for block in chain([self._rest], self._blocks):
            rows = pattern.findall(block)
            for other in filter(None, (row[-1] for row in rows)):
                if not other.startswith(_ASIDES) and not re.fullmatch(rb"INSERT INTO `\w+` VALUES\s*", other):
                    raise InvalidError(f"{self.name} is cut off or damaged, at: {other[:60].decode(errors='replace')}")
            ending.see(block)
            if columns := list(zip(*(row for row in rows if row[0]), strict=True)):
                yield [columns[found.index(column)] for column in wanted]
        if not ending.is_whole():
            raise InvalidError(f"{self.name} is cut off. Download it again.")

    def _whole_lines(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        rest = b""
        for block in blocks:
            lines, newline, rest = (rest + block).rpartition(b"\n")
            if len(rest) > LONGEST_LINE:
                raise InvalidError(f"{self.name} has a line of more than {LONGEST_LINE >> 20} MB.")
            if newline:
                yield lines + newline
        yield rest


class _Ending:
    """A dump that was cut between two lines ends inside a statement, or leaves its keys disabled."""

    def __init__(self) -> None:
        self._first, self._last = b"", b""

    def see(self, block: bytes) -> None:
        self._first, self._last = self._first or block[:2000], (self._last + block[-2000:]).rstrip()[-2000:] + b"\n"

    def is_whole(self) -> bool:
        is_open = self._last.endswith((b",\n", b"VALUES\n"))
        return not is_open and (b"DISABLE KEYS */" not in self._first or b"ENABLE KEYS */" in self._last)


def title(value: bytes) -> str:
    """A quoted title, as people write it."""
    bare = _ESCAPED.sub(rb"\1", value[1:-1]) if b"\\" in value else value[1:-1]
    return bare.decode(errors="replace").replace("_", " ")
