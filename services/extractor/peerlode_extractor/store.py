"""The extractor's tables, and the folder where uploads wait to be read."""

from pathlib import Path

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import Id
from peerlode_core.jobs import Jobs
from peerlode_core.storage import service_metadata

MIGRATIONS = Path(__file__).with_name("migrations")
metadata = service_metadata()

# A job's own state covers the reading. The servicer adds what the other services have made of it.
imports = Jobs(
    "imports",
    metadata,
    ids.IMPORT,
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("upload", sa.Text, nullable=False),
    sa.Column("handled", sa.BigInteger, nullable=False, default=0),  # records and faults: where to resume
    sa.Column("read", sa.BigInteger, nullable=False, default=0),
    sa.Column("skipped", sa.BigInteger, nullable=False, default=0),
    sa.Column("people", sa.BigInteger, nullable=False, default=0),
    sa.Column("noted", sa.BigInteger, nullable=False, default=0),
    sa.Column("trail", sa.Text, nullable=False, server_default=""),  # see `calls.trail`
)
problems = sa.Table(
    "problems",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("import_id", Id, nullable=False, index=True),
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("line", sa.BigInteger, nullable=False),
    sa.Column("cause", sa.Text, nullable=False),
    sa.Column("skipped", sa.Boolean, nullable=False),
)


def problems_of(connection: sa.Connection, job: int) -> list[sa.Row[str, int, str, bool]]:
    columns = problems.c.file, problems.c.line, problems.c.cause, problems.c.skipped
    return list(connection.execute(sa.select(*columns).where(problems.c.import_id == job).order_by(problems.c.id)))
