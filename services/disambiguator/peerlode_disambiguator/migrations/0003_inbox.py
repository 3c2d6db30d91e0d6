"""The inbox, and where events came from."""

from peerlode_core.migrations import inboxes

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    inboxes.upgrade()
