"""A backup holds no uploads and no waiting events, so an import that was under way cannot go on."""

from collections.abc import Collection

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.jobs import OPEN, JobState
from peerlode_core.storage import set_counter
from peerlode_extractor.harvesting import runs
from peerlode_extractor.harvesting.store import harvests
from peerlode_extractor.store import imports

_CAUSE = "It had not ended when the backup that was restored was taken."


def import_numbers(connection: sa.Connection) -> list[int]:
    return list(connection.scalars(sa.select(imports.table.c.id)))


def ready(connection: sa.Connection, unfinished: Collection[int]) -> list[str]:
    """Fails the imports that the network lacks any of, and their harvests. Returns those imports' ids."""
    set_counter(connection, "outbox", 0)
    cut = {*unfinished, *(job.id for job in imports.waiting(connection))}
    for number in cut:
        imports.update(connection, number, state=JobState.FAILED, error=f"{_CAUSE} Import the file again.")
    failed = [ids.IMPORT.format(number) for number in sorted(cut)]
    for job in connection.execute(sa.select(harvests.table)).all():
        if set(job.imports).intersection(failed):
            runs.take_back(connection, job)
            ended = {} if job.state in OPEN else {"state": JobState.FAILED, "error": f"{_CAUSE} Refresh it."}
            harvests.update(connection, job.id, saved=job.saved, **ended)
    return failed
