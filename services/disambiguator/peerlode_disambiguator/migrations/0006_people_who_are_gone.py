"""An index of the people who are no more, so that the rest are quickly counted."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    gone = sa.text("profile IS NULL")
    op.create_index("ix_persons_gone", "persons", ["id"], sqlite_where=gone, postgresql_where=gone)
