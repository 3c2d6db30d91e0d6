"""Indexes by which the living are counted: everyone, less those who are no more."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    gone = sa.text("profile IS NULL")
    op.create_index("ix_persons_gone", "persons", ["id"], sqlite_where=gone, postgresql_where=gone)
    op.create_index("ix_persons_version", "persons", ["version"])
