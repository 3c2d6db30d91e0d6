"""Streams a file's records, whatever its format and compression."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO, Protocol

from xopen import xopen

from peerlode_core.errors import InvalidError, PeerlodeError, TooLargeError
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.text import plain
from peerlode_extractor.entries import LONGEST_RECORD, BadRecordError, Entry, Fault, Lines
from peerlode_extractor.formats import bibtex, native
from peerlode_extractor.records import to_record

MOST_EXPANSION = 200  # bibliographies compress 3 to 20 times
_ANY_EXPANSION_UP_TO = 200_000_000
_PREAMBLE_LINES = 1000


class Format(Protocol):
    NAME: str
    SOURCE: str
    IDS_ARE_LOCAL: bool

    def recognises(self, line: str) -> bool: ...

    def read(self, lines: Lines) -> Iterator[Entry | Fault]: ...


FORMATS: tuple[Format, ...] = native, bibtex


@dataclass(slots=True)
class Found:
    line: int
    record: Record
    format: Format

    def key(self) -> str:
        """What makes this the same record when it is imported again.

        An id that counts only inside its file goes with the title and year, so that two files may both have a
        `smith2020`, and a file that has grown since its last import doubles nothing.
        """
        record = self.record
        if record.id and not self.format.IDS_ARE_LOCAL:
            return record.id
        rest = (
            [record.id.lower()] if record.id else [record.venue, record.doi, *(plain(a.name) for a in record.authors)]
        )
        parts = plain(record.title) or record.title, str(record.year), *rest
        return "\t" + hashlib.blake2b("\n".join(parts).encode(), digest_size=12).hexdigest()  # no id holds a tab


def read(file: BinaryIO) -> Iterator[Found | Fault]:
    """Raises InvalidError for a file with nothing readable, and for a damaged one after yielding what is whole."""
    overlong: list[Fault] = []
    form, lines = _recognise(_lines(file, overlong))
    readable = False
    for entry in form.read(lines):
        yield from overlong
        overlong.clear()
        if isinstance(entry, Fault):
            yield entry
            continue
        notes: list[str] = []
        try:
            record = to_record(entry.fields, notes.append)
        except BadRecordError as error:
            yield Fault(entry.line, str(error))
            continue
        readable = True
        yield from (Fault(entry.line, note, skipped=False) for note in notes)
        yield Found(entry.line, record, form)
    yield from overlong
    if not readable:
        raise InvalidError(f"Nothing in it could be read as {form.NAME}.")


def _recognise(lines: Lines) -> tuple[Format, Lines]:
    head: list[tuple[int, str]] = []
    size = 0
    for number, line in lines:
        head.append((number, line))
        size += len(line)
        for form in FORMATS:
            if form.recognises(line):
                return form, chain(head, lines)
        if len(head) == _PREAMBLE_LINES or size > LONGEST_RECORD:
            break
    start = "".join(line for _, line in head[:50]).lstrip()
    if not start:
        raise InvalidError("It is empty.")
    if start.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InvalidError("It is UTF-16. Save it as UTF-8.")
    if start.startswith(("[", "{")):
        raise InvalidError("It is JSON, but not JSON Lines. Put each paper on a line of its own.")
    raise InvalidError(f"It is not in a format that peerlode reads: {' or '.join(form.NAME for form in FORMATS)}.")


def _lines(file: BinaryIO, overlong: list[Fault]) -> Lines:
    number = total = 0
    try:
        text = io.TextIOWrapper(xopen(file, "rb", threads=0), "utf-8-sig", errors="surrogateescape")
        skipping = False
        try:
            while line := text.readline(LONGEST_RECORD):
                total += len(line)
                if total > _ANY_EXPANSION_UP_TO and total > MOST_EXPANSION * file.tell():
                    raise TooLargeError(f"It expands more than {MOST_EXPANSION} times. Import it uncompressed.")
                if not skipping:
                    number += 1
                    if len(line) == LONGEST_RECORD:
                        overlong.append(Fault(number, f"the line is longer than {LONGEST_RECORD:,} characters"))
                    yield number, "\n" if len(line) == LONGEST_RECORD else line.lstrip("\ufeff")
                skipping = not line.endswith("\n")
        finally:
            if not text.closed:
                text.detach()  # the file is the caller's to close
    except PeerlodeError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise InvalidError(f"It is damaged or cut off after line {number:,}: {error}") from None
