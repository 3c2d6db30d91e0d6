"""Tables for people and data for programs, on standard output. Everything else goes to standard error."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer
from rich.console import Console

from peerlode_core.tabular import csv_chunks

if TYPE_CHECKING:  # imported where it is used, like the tables, so that --help need not load it
    from rich.progress import Progress

# Titles and names are users' text, never markup.
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
results = Console(markup=False, highlight=False, emoji=False)


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="json and csv put only data on standard output.")
]
LimitOption = Annotated[int, typer.Option(min=1, help="How many to show.")]


def progress_bar() -> "Progress":
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=messages, transient=True, redirect_stdout=False, disable=not messages.is_terminal)


def show(form: Format, data: Any, columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """`data` as JSON, or else the rows."""
    if form is Format.JSON:
        write_json(data)
    elif form is Format.CSV:
        write_csv(columns, rows)
    else:
        write_table(columns, rows, title)


def show_items(form: Format, items: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> None:
    show(form, {"items": items}, columns, ([item[column] for column in columns] for item in items))


def write_json(data: Any) -> None:
    sys.stdout.buffer.write(orjson.dumps(data, option=orjson.OPT_APPEND_NEWLINE))


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    sys.stdout.buffer.writelines(csv_chunks(chain([columns], rows)))


def write_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    from rich import box
    from rich.table import Table

    def cell(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(value)
        return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)

    table = Table(box=box.SIMPLE_HEAD, title=title or None, title_justify="left", title_style="bold")
    for column in columns:
        table.add_column(column.replace("_", " "), overflow="fold", no_wrap=column == "id")
    for row in rows:
        table.add_row(*map(cell, row))
    if table.row_count:
        results.print(table)
