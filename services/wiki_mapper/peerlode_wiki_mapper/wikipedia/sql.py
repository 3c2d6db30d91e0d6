"""Streams the rows of a MediaWiki table's SQL dump. Columns are found by name, and values stay bytes."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from peerlode_core.errors import InvalidError

LONGEST_LINE = 64 << 20  # the dumps' lines have about a megabyte
_CREATE = re.compile(rb"^CREATE TABLE (?:IF NOT EXISTS )?`(\w+)` \((.*?)^\).*?;", re.MULTILINE | re.DOTALL)
_VALUE = rb"'[^'\\]*+(?:\\.[^'\\]*+)*+'|[^,()'\n]++"
_ESCAPED = re.compile(rb"\\(.)", re.DOTALL)
_ASIDE = re.compile(rb"\s*(?:(?:--|/\*|(?:UN)?LOCK |COMMIT|SET ).*|INSERT INTO `\w+` VALUES\s*)?", re.IGNORECASE)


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
        self._disables_keys = bool(database) and b"DISABLE KEYS */" in self._rest[:2000]  # as mysqldump wrote it

    def read(self, *wanted: str) -> Iterator[list[list[bytes]]]:
        """Batches of rows, each batch as the wanted columns. Strings keep their quotes and escapes."""
        if missing := [column for column in wanted if column not in self.columns]:
            raise InvalidError(f"{self.name} has no column {missing[0]}. Download a dump of 2026 or later.")
        found = [column for column in self.columns if column in wanted]
        values = b",".join((b"(%s)" if column in wanted else b"(?:%s)") % _VALUE for column in self.columns)
        row, tail = re.compile(rb"\(%s\)[,;]" % values), b""
        for block in chain([self._rest], self._blocks):
            # What is between rows, and then the captured columns, over and over.
            parts, step = row.split(block), len(found) + 1
            for line in b"\n".join(set(parts[::step])).split(b"\n"):
                if not _ASIDE.fullmatch(line):  # so that nothing is passed over in silence
                    raise InvalidError(f"{self.name} is cut off or damaged, at: {line[:60].decode(errors='replace')}")
            tail = (tail + block[-2000:]).rstrip()[-2000:] + b"\n"
            if len(parts) > 1:
                yield [parts[1 + found.index(column) :: step] for column in wanted]
        # Cut between two lines, a dump ends inside a statement, or leaves its keys disabled.
        if tail.endswith((b",\n", b"VALUES\n")) or (self._disables_keys and b"ENABLE KEYS */" not in tail):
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


def title(value: bytes) -> str:
    """A quoted title, as people write it."""
    bare = _ESCAPED.sub(rb"\1", value[1:-1]) if b"\\" in value else value[1:-1]
    return bare.decode(errors="replace").replace("_", " ")
