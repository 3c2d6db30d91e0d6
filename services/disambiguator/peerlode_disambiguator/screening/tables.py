"""Screening's tables, beside the network's."""

import sqlalchemy as sa

from peerlode_core.database import Id
from peerlode_disambiguator.tables import MIGRATIONS, mentions, metadata

__all__ = ["MIGRATIONS", "exclusions", "metadata"]

exclusions = sa.Table(
    "exclusions",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("person_id", Id, nullable=False, index=True),
    sa.Column("before", sa.Integer, nullable=False),  # a year, or 0
    sa.Column("paper_ids", sa.JSON, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
)
_HAS_EMAIL = sa.text("email IS NOT NULL")
sa.Index("ix_mentions_email", mentions.c.email, sqlite_where=_HAS_EMAIL, postgresql_where=_HAS_EMAIL)
