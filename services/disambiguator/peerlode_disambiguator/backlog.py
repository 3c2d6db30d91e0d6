"""The counters that say what the writer has yet to do."""

import sqlalchemy as sa

from peerlode_core.storage import counter

CONSUMED = "consumed"  # the last extracted batch that is stored
UNRESOLVED = "unresolved"  # papers stored since the last resolution
DUE = "due"  # 1 when they should be resolved now
PROGRESS = "progress"  # of that resolution, in percent


def stage(connection: sa.Connection, last_extracted: int) -> tuple[str, float] | None:
    consumed = counter(connection, CONSUMED)
    if consumed < last_extracted:
        return "storing papers", consumed / last_extracted
    return ("identifying people", counter(connection, PROGRESS) / 100) if counter(connection, DUE) else None
