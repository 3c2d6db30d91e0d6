"""The index has a new field. Without a generation it counts as lost, and is rebuilt."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("DELETE FROM counters WHERE name = 'generation'")
