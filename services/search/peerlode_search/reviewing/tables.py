"""Reviewer matching's tables, beside search's own."""

import sqlalchemy as sa

from peerlode_core.database import Id
from peerlode_search.store import MIGRATIONS, metadata

__all__ = ["MIGRATIONS", "abstracts", "metadata", "reviews"]

# The network's papers as they are compared. Manuscripts never come here.
abstracts = sa.Table(
    "abstracts",
    metadata,
    sa.Column("id", Id, primary_key=True),  # the paper's
    sa.Column("digest", sa.BigInteger, nullable=False),  # of the text and the encoder's name
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Column("bag", sa.LargeBinary, nullable=False),
)
reviews = sa.Table(
    "reviews",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),  # a hash of the job's id
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("progress", sa.Float, nullable=False),
    sa.Column("error", sa.LargeBinary),  # sealed, like the result, which is the blob of this name
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("touched", sa.Float, nullable=False),  # while it is open, by its process; then when it ended
    sa.Column("owner", sa.Text, nullable=False, server_default=""),
    sa.Column("removal", sa.BigInteger, nullable=False),  # the network's last erasure or hidden name, at the start
)
