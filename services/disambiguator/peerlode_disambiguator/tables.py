"""The network's tables."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import Id
from peerlode_core.storage import service_metadata

MIGRATIONS = Path(__file__).with_name("migrations")
metadata = service_metadata()


def _table(name: str, *columns: Any) -> sa.Table:
    return sa.Table(name, metadata, sa.Column("id", Id, primary_key=True), *columns)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _sparse_index(table: str, column: str) -> sa.Index:
    present = sa.text(f"{column} IS NOT NULL")
    return sa.Index(f"ix_{table}_{column}", column, sqlite_where=present, postgresql_where=present)


imports = _table(
    "imports",
    *(_required(name, sa.BigInteger) for name in ("added", "updated", "unchanged")),
    _required("complete", sa.Boolean),
    sa.Column("network_position", sa.BigInteger),
)
# Every version of every source record, as a `Record` message.
records = _table(
    "records",
    _required("paper_id", Id, index=True),
    _required("import_id", Id),
    _required("source", sa.Text),
    _required("key", sa.Text, index=True),
    sa.Column("source_id", sa.Text, index=True),
    _required("is_current", sa.Boolean),
    _required("payload", sa.LargeBinary),
)
venues = _table("venues", _required("key", sa.Text, unique=True), _required("name", sa.Text))
papers = _table(
    "papers",
    _required("title", sa.Text),
    sa.Column("year", sa.Integer),
    sa.Column("venue_id", Id, index=True),
    sa.Column("doi", sa.Text, index=True),
    _required("team_size", sa.Integer),
    _required("clues", sa.LargeBinary),
    _required("abstract", sa.Text),
)
citations = _table(
    "citations", _required("paper_id", Id, index=True), _required("source", sa.Text), _required("key", sa.Text)
)
names = _table("names", _required("printed", sa.Text, unique=True))
name_keys = _table("name_keys", _required("key", sa.Text, index=True), _required("name_id", Id))
# An author whom a newer version of the record leaves out loses position and person, but keeps their corrections.
mentions = _table(
    "mentions",
    _required("paper_id", Id, index=True),
    sa.Column("position", sa.Integer),
    _required("name_id", Id, index=True),
    sa.Column("person_id", Id, index=True),
    *(sa.Column(name, sa.Text) for name in ("affiliation", "email", "orcid", "source", "source_id")),
    _sparse_index("mentions", "orcid"),
    _sparse_index("mentions", "source_id"),
)
# `profile` is a `Profile` message. A person without one was merged, removed or erased.
persons = _table(
    "persons",
    _required("version", sa.BigInteger),
    sa.Column("merged_into", Id),
    sa.Column("profile", sa.LargeBinary),
    _sparse_index("persons", "merged_into"),
)
profile_events = _table(
    "profile_events",
    _required("person_id", Id, index=True),
    _required("time", sa.Text),
    _required("payload", sa.LargeBinary),
)

# What the next resolution must look at. Ids are those of names, papers and persons.
stale_names, stale_papers, stale_persons = _table("stale_names"), _table("stale_papers"), _table("stale_persons")

corrections = _table(
    "corrections",
    _required("kind", sa.Text),
    _required("person_id", Id, index=True),
    sa.Column("other_id", Id),
    sa.Column("name_id", Id, index=True),
    sa.Column("hidden_names", sa.JSON),
    _required("created_at", sa.Text),
    sa.Column("undone_at", sa.Text),
)
corrected_mentions = _table(
    "corrected_mentions",
    _required("correction_id", Id, index=True),
    _required("mention_id", Id, index=True),
    _required("moved", sa.Boolean),
    _required("overrules_ids", sa.Boolean),  # the mention's source id and ORCID stayed with the person that it left
)
name_methods = _table("name_methods", _required("key", sa.Text, unique=True), sa.Column("k", sa.Integer))
erasures = sa.Table("erasures", metadata, sa.Column("hash", sa.LargeBinary, primary_key=True))
doubts = _table(
    "doubts",
    _required("person_id", Id, index=True),
    _required("other_id", Id, index=True),  # the same person, if the doubt is about a join
    _required("mention_ids", sa.JSON),
    _required("probability", sa.Float),
    _required("stake", sa.Float, index=True),
)
