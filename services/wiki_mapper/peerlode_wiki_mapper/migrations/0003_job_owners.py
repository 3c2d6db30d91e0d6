"""Job owners."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("graph_jobs", sa.Column("owner", sa.Text(), nullable=False, server_default=""))
