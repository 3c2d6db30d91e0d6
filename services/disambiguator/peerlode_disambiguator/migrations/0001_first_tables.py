"""First tables."""

import sqlalchemy as sa
from alembic import op

from peerlode_core.database import Id

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "blobs",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("piece", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name", "number"),
    )
    op.create_table(
        "citations",
        sa.Column("id", Id, nullable=False),
        sa.Column("paper_id", Id, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_citations_paper_id"), "citations", ["paper_id"], unique=False)
    op.create_table(
        "corrected_mentions",
        sa.Column("id", Id, nullable=False),
        sa.Column("correction_id", Id, nullable=False),
        sa.Column("mention_id", Id, nullable=False),
        sa.Column("moved", sa.Boolean(), nullable=False),
        sa.Column("overrules_ids", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_corrected_mentions_correction_id"), "corrected_mentions", ["correction_id"], unique=False)
    op.create_index(op.f("ix_corrected_mentions_mention_id"), "corrected_mentions", ["mention_id"], unique=False)
    op.create_table(
        "corrections",
        sa.Column("id", Id, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("person_id", Id, nullable=False),
        sa.Column("other_id", Id, nullable=True),
        sa.Column("name_id", Id, nullable=True),
        sa.Column("hidden_names", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.Text(), nullable=False),
        sa.Column("undone_at", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_corrections_name_id"), "corrections", ["name_id"], unique=False)
    op.create_index(op.f("ix_corrections_person_id"), "corrections", ["person_id"], unique=False)
    op.create_table(
        "counters",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "doubts",
        sa.Column("id", Id, nullable=False),
        sa.Column("person_id", Id, nullable=False),
        sa.Column("other_id", Id, nullable=False),
        sa.Column("mention_ids", sa.JSON(), nullable=False),
        sa.Column("probability", sa.Float(), nullable=False),
        sa.Column("stake", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_doubts_other_id"), "doubts", ["other_id"], unique=False)
    op.create_index(op.f("ix_doubts_person_id"), "doubts", ["person_id"], unique=False)
    op.create_index(op.f("ix_doubts_stake"), "doubts", ["stake"], unique=False)
    op.create_table("erasures", sa.Column("hash", sa.LargeBinary(), nullable=False), sa.PrimaryKeyConstraint("hash"))
    op.create_table(
        "imports",
        sa.Column("id", Id, nullable=False),
        sa.Column("added", sa.BigInteger(), nullable=False),
        sa.Column("updated", sa.BigInteger(), nullable=False),
        sa.Column("unchanged", sa.BigInteger(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("network_position", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "mentions",
        sa.Column("id", Id, nullable=False),
        sa.Column("paper_id", Id, nullable=False),
        sa.Column("position", sa.Integer(), nullable=True),
        sa.Column("name_id", Id, nullable=False),
        sa.Column("person_id", Id, nullable=True),
        sa.Column("affiliation", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("orcid", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("source_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_mentions_name_id"), "mentions", ["name_id"], unique=False)
    op.create_index(
        "ix_mentions_orcid",
        "mentions",
        ["orcid"],
        unique=False,
        sqlite_where=sa.text("orcid IS NOT NULL"),
        postgresql_where=sa.text("orcid IS NOT NULL"),
    )
    op.create_index(op.f("ix_mentions_paper_id"), "mentions", ["paper_id"], unique=False)
    op.create_index(op.f("ix_mentions_person_id"), "mentions", ["person_id"], unique=False)
    op.create_index(
        "ix_mentions_source_id",
        "mentions",
        ["source_id"],
        unique=False,
        sqlite_where=sa.text("source_id IS NOT NULL"),
        postgresql_where=sa.text("source_id IS NOT NULL"),
    )
    op.create_table(
        "name_keys",
        sa.Column("id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name_id", Id, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_name_keys_key"), "name_keys", ["key"], unique=False)
    op.create_table(
        "name_methods",
        sa.Column("id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("k", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
    )
    op.create_table(
        "names",
        sa.Column("id", Id, nullable=False),
        sa.Column("printed", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("printed"),
    )
    op.create_table(
        "outbox",
        sa.Column("position", Id, nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_table(
        "papers",
        sa.Column("id", Id, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("venue_id", Id, nullable=True),
        sa.Column("doi", sa.Text(), nullable=True),
        sa.Column("team_size", sa.Integer(), nullable=False),
        sa.Column("clues", sa.LargeBinary(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_papers_doi"), "papers", ["doi"], unique=False)
    op.create_index(op.f("ix_papers_venue_id"), "papers", ["venue_id"], unique=False)
    op.create_table(
        "persons",
        sa.Column("id", Id, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("merged_into", Id, nullable=True),
        sa.Column("profile", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "ix_persons_merged_into",
        "persons",
        ["merged_into"],
        unique=False,
        sqlite_where=sa.text("merged_into IS NOT NULL"),
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    )
    op.create_table(
        "profile_events",
        sa.Column("id", Id, nullable=False),
        sa.Column("person_id", Id, nullable=False),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_profile_events_person_id"), "profile_events", ["person_id"], unique=False)
    op.create_table(
        "records",
        sa.Column("id", Id, nullable=False),
        sa.Column("paper_id", Id, nullable=False),
        sa.Column("import_id", Id, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=True),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_records_key"), "records", ["key"], unique=False)
    op.create_index(op.f("ix_records_paper_id"), "records", ["paper_id"], unique=False)
    op.create_index(op.f("ix_records_source_id"), "records", ["source_id"], unique=False)
    op.create_table("stale_names", sa.Column("id", Id, nullable=False), sa.PrimaryKeyConstraint("id"))
    op.create_table("stale_papers", sa.Column("id", Id, nullable=False), sa.PrimaryKeyConstraint("id"))
    op.create_table("stale_persons", sa.Column("id", Id, nullable=False), sa.PrimaryKeyConstraint("id"))
    op.create_table(
        "venues",
        sa.Column("id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
    )
