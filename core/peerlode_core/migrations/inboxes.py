"""A change to the tables that every service has. Each service's own migration calls it."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("outbox", sa.Column("trail", sa.Text(), nullable=False, server_default=""))
    op.add_column("outbox", sa.Column("time", sa.Float(), nullable=False, server_default="0"))
    op.create_table(
        "inbox",
        sa.Column("stream", sa.Text(), primary_key=True),
        sa.Column("position", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.Column("trail", sa.Text(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("failed_at", sa.Text(), nullable=True),
    )
