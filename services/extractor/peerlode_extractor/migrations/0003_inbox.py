"""The inbox, and where events came from."""

import sqlalchemy as sa
from alembic import op

from peerlode_core.migrations import inboxes

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    inboxes.upgrade()
    op.add_column("imports", sa.Column("trail", sa.Text(), nullable=False, server_default=""))
