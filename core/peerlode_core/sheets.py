"""A spreadsheet as people save it, CSV or xlsx, as rows under the caller's own field names."""

import csv
import math
import re
import zipfile
from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, NamedTuple

from peerlode_core.decoding import LONGEST_LINE, blocks_of, decode, lines_of
from peerlode_core.errors import InvalidError
from peerlode_core.text import fold
from peerlode_core.workbooks import MOST_COLUMNS, worksheets

MOST_TITLE_LINES = 50  # above the header
CUT_OFF = "the file is cut off"

_SEPARATORS = ",;\t|"
_MOST_LINES_REREAD = 100_000
_NO_LETTER = re.compile(r"[\W_]+")
_FLOAT = re.compile(r"([0-9]+)[.,]00?")
_TEXT_FORMULA = re.compile(r"'([=+@-].*)|=\"([^\"]*)\"", re.DOTALL)  # two ways to keep a cell text

csv.field_size_limit(LONGEST_LINE)


class NoHeaderError(InvalidError):
    """No line names the columns that are needed."""


@dataclass(slots=True)
class Row:
    line: int
    cells: dict[str, str]  # every field that has a column, perhaps empty
    sheet: str = ""
    fault: str = ""  # why the row cannot be trusted

    @property
    def place(self) -> str:
        return f"row {self.line} of {self.sheet!r}" if self.sheet else f"line {self.line}"


class Columns:
    """The headers that each field may have, best first. Case, accents, spaces and punctuation do not count.

    A header line has every field in `required`; a tuple there asks for any one of its fields.
    """

    def __init__(self, headers: Mapping[str, Sequence[str]], required: Iterable[str | tuple[str, ...]]) -> None:
        self._headers = headers
        self._keys = {field: [_key(header) for header in spellings] for field, spellings in headers.items()}
        self._required = [(fields,) if isinstance(fields, str) else fields for fields in required]

    def places(self, columns: Mapping[str, int]) -> dict[str, int]:
        """Each field's column, given each header's key's."""
        found = {field: [columns[key] for key in keys if key in columns] for field, keys in self._keys.items()}
        return {field: choices[0] for field, choices in found.items() if choices}

    def accepts(self, present: Container[str]) -> bool:
        return all(any(field in present for field in fields) for fields in self._required)

    def missing(self) -> NoHeaderError:
        needs = (" or ".join(repr(self._headers[field][0]) for field in fields) for fields in self._required)
        return NoHeaderError(f"It needs a header line with a column named {', and one named '.join(needs)}.")


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    places: dict[str, int]


def read(file: IO[bytes], columns: Columns) -> Iterator[Row]:
    """The rows that are not empty. Raises InvalidError, naming the line, at a broken one. The file must seek."""
    rows = workbook_rows(file, columns) if is_workbook(file) else text_rows(lines_of(decode(blocks_of(file))), columns)
    for row in rows:
        if row.fault:
            raise InvalidError(f"In {row.place}, {row.fault}.")
        yield row


def has_header(file: IO[bytes], columns: Columns) -> bool:
    """False for text that may be a plain list. Leaves the file at its start."""
    if is_workbook(file):
        return True
    head = list(islice(lines_of(decode(blocks_of(file))), MOST_TITLE_LINES + 1))
    file.seek(0)
    return find_header(head, columns) is not None


def is_workbook(file: IO[bytes]) -> bool:
    file.seek(0)
    start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InvalidError("It is an old or password-protected Office file. Save a spreadsheet as xlsx or CSV.")
    try:
        names = zipfile.ZipFile(file).namelist() if start == b"PK\3\4" else []
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise InvalidError("It is a damaged or cut-off zip archive or workbook.") from None
    file.seek(0)
    return "xl/workbook.xml" in names


def find_header(lines: Sequence[str], *layouts: Columns) -> Header | None:
    """The line, and the separator, that name the most fields. A title above the header may name one too."""
    best = None
    for number, line in enumerate(lines[: MOST_TITLE_LINES + 1], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            is_comment = len(cells) == 1 and cells[0].startswith("#")  # in a plain list: "# Reviewers"
            if not is_comment and len(places := _places(cells, layouts)) > (len(best.places) if best else 0):
                best = Header(number, separator, cells, places)
    return best


def text_rows(lines: Iterator[str], *layouts: Columns) -> Iterator[Row]:
    """In the first layout that the header fits. A broken row comes with its fault."""
    head = list(islice(lines, MOST_TITLE_LINES + 1))
    if not (header := find_header(head, *layouts)):
        raise layouts[-1].missing()
    width = len(header.cells)
    for number, cells, fault in _split(chain(head[header.line :], lines), header):
        if not fault and any(map(str.strip, cells[width:])):
            fault = f"there are more cells than headers: quote a cell that holds {header.separator!r}"
        if fault:
            yield Row(number, {}, fault=fault)
        elif not _is_header_again(cells, header.cells) and (row := _row(number, cells, header.places)):
            yield row


def workbook_rows(file: IO[bytes], *layouts: Columns) -> Iterator[Row]:
    """From every visible worksheet that has the header."""
    headed = False
    for name, rows in worksheets(file):
        head = list(islice(rows, MOST_TITLE_LINES + 1))
        headers = (_places(cells, layouts) for cells in head)
        start, places = max(enumerate(headers, 1), key=lambda found: len(found[1]), default=(0, {}))
        if places:
            headed = True
            for number, cells in enumerate(chain(head[start:], rows), start + 1):
                if cells != head[start - 1] and (row := _row(number, cells, places, name)):
                    yield row
    if not headed:
        raise layouts[-1].missing()


def cell_text(text: str) -> str:
    """Without what a spreadsheet adds: the ".0" of a whole number, and the marks that keep a cell text."""
    text = text.strip()
    found = _FLOAT.fullmatch(text) or _TEXT_FORMULA.fullmatch(text)
    return found[found.lastindex or 0] if found else text


def _places(cells: Sequence[str], layouts: Sequence[Columns]) -> dict[str, int]:
    """Each field's column, or nothing if these cells are no header."""
    numbered = [(place, cell) for place, cell in enumerate(cells[:MOST_COLUMNS]) if 0 < len(cell) < 100][::-1]
    columns = {_key(cell.partition("(")[0].partition("[")[0]): place for place, cell in numbered}
    columns |= {_key(cell): place for place, cell in numbered}
    return next((places for layout in layouts if layout.accepts(places := layout.places(columns))), {})


def _split(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str], str]]:
    """Each row's first line, cells and fault. The lines that a stray quote swallowed are read again."""
    again, taken = deque[str](), list[str]()
    number, reread, separator = header.line + 1, 0, header.separator
    full = 0.0  # rows so far, while none is short

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, ""):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > LONGEST_LINE:
                raise csv.Error
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                # Typed rows may leave their last cells out. Among rows that never do, a short last one was cut.
                short = len(cells) < len(header.cells) and any(cells)
                yield number, cells, CUT_OFF if short and full >= 2 and not taken[-1].endswith("\n") else ""
                full = -math.inf if short else full + 1
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, *_loosely(taken[0], header)
            if (reread := reread + len(taken) - 1) > _MOST_LINES_REREAD + number:
                raise InvalidError(f"From line {number:,} on, too many quotes are never closed.") from None
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()


def _is_header_again(cells: list[str], header: list[str]) -> bool:
    """Files joined end to end repeat it, each with its byte order mark."""
    return cells[1:] == header[1:] and bool(cells) and cells[0].strip('\ufeff"') == header[0]


def _loosely(line: str, header: Header) -> tuple[list[str], str]:
    """A line whose quotes break the rules counts if it still has a cell for each header."""
    if len(line) > LONGEST_LINE:
        return [], f"the line is longer than {LONGEST_LINE:,} characters"
    if header.separator == "\t":
        cells = line.split("\t")
    else:
        cells = [] if line.count('"') % 2 else next(csv.reader([line], delimiter=header.separator))
    if len(cells) == len(header.cells):
        return cells, ""
    return [], "a quote is never closed" if line.endswith("\n") else CUT_OFF


def _row(number: int, cells: Sequence[str], places: Mapping[str, int], sheet: str = "") -> Row | None:
    values = {field: cell_text(cells[place]) if place < len(cells) else "" for field, place in places.items()}
    return Row(number, values, sheet) if any(values.values()) else None


def _key(header: str) -> str:
    """A header of punctuation alone, such as "#", keeps it."""
    return _NO_LETTER.sub("", header.lower() if header.isascii() else fold(header)) or header.strip()
