"""Spreadsheets, whose header tells the format."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

from peerlode_core import sheets
from peerlode_core.decoding import lines_of
from peerlode_core.text import plain
from peerlode_extractor.entries import Fault, Format, Piece, cut_off

_NOTHING = frozenset(("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "-"))
_ROWS_IN_A_FINGERPRINT = 20


@dataclass(frozen=True)
class TableFormat(Format):
    columns: sheets.Columns


class Cells(dict[str, str]):
    """A row. A field without a column is empty."""

    fingerprint = ""  # of the sheet's first titles: the same however the sheet is saved, and as it grows
    worksheet = ""

    def __missing__(self, field: str) -> str:
        return ""


def read(head: str, blocks: Iterator[str], formats: Sequence[TableFormat]) -> Iterator[Piece | Fault] | None:
    """None if the text has the header of none of the formats."""
    layouts = [form.columns for form in formats]
    header = sheets.find_header(head.split("\n", sheets.MOST_TITLE_LINES + 1), *layouts)
    if not header:
        return None
    if header.line > 1:  # any text may list a paper's fields somewhere, but only a sheet goes on to fill them
        rows = list(islice(sheets.text_rows(lines_of([head]), *layouts), 10))
        if sum(sum(map(bool, row.cells.values())) > 1 for row in rows) * 2 <= len(rows):
            return None
    return _pieces(sheets.text_rows(lines_of(blocks), *layouts), formats)


def read_workbook(file: IO[bytes], formats: Sequence[TableFormat]) -> Iterator[Piece | Fault]:
    return _pieces(sheets.workbook_rows(file, *(form.columns for form in formats)), formats)


def _pieces(rows: Iterator[sheets.Row], formats: Sequence[TableFormat]) -> Iterator[Piece | Fault]:
    head = list(islice(rows, _ROWS_IN_A_FINGERPRINT))
    titles = "\n".join(plain(row.cells.get("title", "")) for row in head)
    fingerprint = hashlib.blake2b(titles.encode(), digest_size=5).hexdigest()
    for row in chain(head, rows):
        if row.fault == sheets.CUT_OFF:
            raise cut_off(row.line)
        if row.fault:
            yield Fault(row.line, row.fault)
        else:
            cells = Cells({field: "" if text in _NOTHING else text for field, text in row.cells.items()})
            cells.fingerprint, cells.worksheet = fingerprint, row.sheet
            yield row.line, next(form for form in formats if form.columns.accepts(cells)), cells
