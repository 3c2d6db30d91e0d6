"""The roster, and who made each correction."""

import sqlalchemy as sa
from alembic import op

from peerlode_core.database import Id

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table("roster", sa.Column("id", Id, primary_key=True), sa.Column("reference", sa.Text()))
    op.create_table(
        "roster_anchors",
        sa.Column("mention_id", Id, primary_key=True, autoincrement=False),
        sa.Column("entry_id", Id, nullable=False),
        sqlite_with_rowid=False,
    )
    op.add_column("corrections", sa.Column("made_by", sa.Text(), nullable=False, server_default=""))
    op.add_column("corrections", sa.Column("undone_by", sa.Text()))
