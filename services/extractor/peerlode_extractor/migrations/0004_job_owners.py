"""Job owners."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("imports", sa.Column("owner", sa.Text(), nullable=False, server_default=""))
    op.add_column("harvests", sa.Column("owner", sa.Text(), nullable=False, server_default=""))
