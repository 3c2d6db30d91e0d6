"""The facts' tables, beside the network's. `anchors` are the mentions that a row goes with. See `following`."""

import sqlalchemy as sa

from peerlode_core.database import Id
from peerlode_disambiguator.tables import MIGRATIONS, metadata

__all__ = ["ATTACHED", "MIGRATIONS", "REJECTED", "WAITING", "edits", "metadata", "pages"]

ATTACHED, WAITING, REJECTED = "attached", "waiting", "rejected"

# Of a rejected page only the key is kept, so that it is not proposed again.
pages = sa.Table(
    "pages",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("key", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("person_id", Id, index=True),
    sa.Column("asked_id", Id),  # while it waits: the person for whom it was given or found
    sa.Column("anchors", sa.JSON, nullable=False),
    sa.Column("listed", sa.JSON, nullable=False),  # namesakes' mentions whose papers it lists
    sa.Column("payload", sa.LargeBinary, nullable=False),  # a `ReadPage` message
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("decided_by", sa.Text),  # set, if only to "", once someone has accepted or rejected it
    sa.Column("read_at", sa.Text, nullable=False),
)
edits = sa.Table(
    "edits",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("person_id", Id, nullable=False, index=True),
    sa.Column("anchors", sa.JSON, nullable=False),
    sa.Column("field", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("texts", sa.JSON, nullable=False),
    sa.Column("in_force", sa.Boolean, nullable=False),  # the newest that is decides its field
    sa.Column("made_by", sa.Text, nullable=False),
    sa.Column("made_at", sa.Text, nullable=False),
)
