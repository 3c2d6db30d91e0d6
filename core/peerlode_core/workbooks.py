"""An xlsx workbook's cells as text, a row at a time."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

from peerlode_core.errors import InvalidError, PeerlodeError, TooLargeError

MOST_COLUMNS = 1000
MOST_ROWS = 1 << 20  # of a worksheet, as in Excel
LARGEST_WORKBOOK = 500_000_000  # bytes, unpacked


def worksheets(file: IO[bytes]) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible worksheet's name and rows, the empty ones too."""
    import openpyxl

    too_large = TooLargeError(f"The workbook unpacks to more than {LARGEST_WORKBOOK // 10**6} MB. Save it as CSV.")
    if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > LARGEST_WORKBOOK:
        raise too_large
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    size = 0

    def visible() -> Iterator[Any]:
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        yield from (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")

    def rows(sheet: Any) -> Iterator[list[str]]:
        nonlocal size
        sheet.reset_dimensions()  # many programs state them wrongly
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = list(map(_text, values[:MOST_COLUMNS]))
            if (size := size + len(values) + sum(map(len, cells))) > LARGEST_WORKBOOK:  # cells may share one text
                raise too_large
            if number > MOST_ROWS:
                raise TooLargeError(f"A worksheet has more than {MOST_ROWS:,} rows.")
            yield cells

    for sheet in _unless_damaged(visible()):
        yield sheet.title, _unless_damaged(rows(sheet))


def _unless_damaged(items: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from items
    except PeerlodeError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile and its XML parser raise
        raise InvalidError(f"The workbook is damaged: {str(error)[:200]}") from None


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    return "" if value is None else str(value)
