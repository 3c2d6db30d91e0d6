"""Rows as CSV in which users' text stays text."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

_FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r"


def cell(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula, so such text gets an apostrophe."""
    value = "; ".join(value) if isinstance(value, list) else value
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def csv_chunks(rows: Iterable[Sequence[Any]], guard: Callable[[Any], Any] = cell) -> Iterator[bytes]:
    remaining = iter(rows)
    while batch := list(islice(remaining, 2000)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(guard, row) for row in batch)
        yield text.getvalue().encode()
