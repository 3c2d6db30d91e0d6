"""Enrichments' tables, beside the extractor's."""

from enum import StrEnum

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import Id
from peerlode_core.jobs import Jobs
from peerlode_extractor.store import MIGRATIONS, metadata

__all__ = ["MIGRATIONS", "Outcome", "enrichments", "metadata", "people"]


class Outcome(StrEnum):
    """Of a row with several pages, the first that applies."""

    ATTACHED = "attached"
    REVIEW = "review"
    NAMESAKE = "namesake"
    NONE = "none"
    FAILED = "failed"
    WAITING = "waiting"


enrichments = Jobs("enrichments", metadata, ids.ENRICHMENT, sa.Column("people", sa.BigInteger, nullable=False))
# People are numbers here. Only `wanted` and `notes` say anything of them, and not for long: see `forgetting`.
people = sa.Table(
    "enriched_people",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("enrichment_id", Id, nullable=False),
    sa.Column("row", sa.Integer, nullable=False),
    sa.Column("person_id", Id),
    sa.Column("wanted", sa.LargeBinary),  # a `WantedProfile` message, where a page was given and is still needed
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),  # that killed the worker or met a fault
    sa.Column("page_ids", sa.Text),
    sa.Column("notes", sa.Text),  # a line each
    sa.Column("removal", Id, nullable=False),  # the last erasure or hiding that `wanted` and `notes` are newer than
    sa.Column("written_at", sa.Text),  # while there is either
    sa.Index("ix_enriched_people_outcome", "enrichment_id", "outcome", "id"),
    sa.Index("ix_enriched_people_written_at", "written_at"),
)
