"""A result as a file: for people, for spreadsheets, and for the conference systems to import."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from peerlode_core.errors import InvalidError
from peerlode_core.stubs.search.v1.reviews_pb2 import Result
from peerlode_core.tabular import csv_chunks
from peerlode_search.reviewing.exports import report, sheets, systems

_CSV, _JSON = "text/csv; charset=utf-8", "application/json"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_Format = tuple[str, str, Callable[[Result], Iterable[bytes]]]
_FORMATS: dict[str, _Format] = {
    "csv": (_CSV, "csv", lambda result: csv_chunks(sheets.pairs(result))),
    "xlsx": (_XLSX, "xlsx", sheets.workbook),
    "html": ("text/html; charset=utf-8", "html", report.page),
    "hotcrp": (_CSV, "csv", systems.hotcrp),
    "openreview": (_JSON, "json", systems.openreview),
    "openreview-alternates": (_JSON, "json", systems.openreview_alternates),
    "cmt": ("application/xml", "xml", systems.cmt),
    "easychair": (_CSV, "csv", systems.easychair),
}
_OF_AFFINITY = {name: _FORMATS[name] for name in ("csv", "xlsx", "html")} | {
    "openreview": (_CSV, "csv", systems.openreview_scores)
}


class Export(NamedTuple):
    media_type: str
    filename: str
    chunks: Iterable[bytes]


def export(result: Result, name: str) -> Export:
    """Raises at once, and not in the middle of the chunks, if the result lacks what the format needs."""
    formats = _OF_AFFINITY if result.task == "affinity" else _FORMATS
    if name not in formats:
        raise InvalidError(f"The format of this result is one of {', '.join(formats)}.")
    media_type, suffix, write = formats[name]
    return Export(media_type, f"{result.task}{f'-{name}' * (name != suffix)}.{suffix}", write(result))
