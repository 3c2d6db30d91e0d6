"""What the writer has yet to do."""

from collections.abc import Iterable

import sqlalchemy as sa

from peerlode_core.database import replace_all
from peerlode_core.storage import counter
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.store import has_rows

CONSUMED = "consumed"  # the last extracted batch that is stored
UNRESOLVED = "unresolved"  # papers stored since the last resolution
DUE = "due"  # 1 when they should be resolved now
PROGRESS = "progress"  # of that resolution, in percent


def stage(connection: sa.Connection, last_extracted: int) -> tuple[str, float] | None:
    consumed = counter(connection, CONSUMED)
    if consumed < last_extracted:
        return "storing papers", consumed / last_extracted
    return ("identifying people", counter(connection, PROGRESS) / 100) if counter(connection, DUE) else None


def is_stale(connection: sa.Connection) -> bool:
    return has_rows(connection, t.stale_names) or has_rows(connection, t.stale_papers)


def mark_stale(connection: sa.Connection, table: sa.Table, numbers: Iterable[int]) -> None:
    """For the next resolution to look at."""
    replace_all(connection, table, [{"id": number} for number in sorted(set(numbers))])
