"""The inbox, and where events came from."""

from peerlode_core.migrations import inboxes

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    inboxes.upgrade()
