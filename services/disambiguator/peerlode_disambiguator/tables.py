"""The network's tables."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import Id
from peerlode_core.storage import service_metadata

MIGRATIONS = Path(__file__).with_name("migrations")
metadata = service_metadata()
_NO_PROFILE = sa.text("profile IS NULL")


def _table(name: str, *columns: Any) -> sa.Table:
    return sa.Table(name, metadata, sa.Column("id", Id, primary_key=True), *columns)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _sparse_index(table: str, column: str) -> sa.Index:
    present = sa.text(f"{column} IS NOT NULL")
    return sa.Index(f"ix_{table}_{column}", column, sqlite_where=present, postgresql_where=present)


def _keyed(name: str, *columns: Any) -> sa.Table:
    """A table that is its own index."""
    return sa.Table(name, metadata, *columns, sqlite_with_rowid=False)


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


imports = _table(
    "imports",
    *(_required(name, sa.BigInteger) for name in ("added", "updated", "unchanged")),
    _required("complete", sa.Boolean),
    _required("undone", sa.Boolean, default=False),
    sa.Column("network_position", sa.BigInteger),
)
# Each source record's newest version, as a `Record` message. A record whose imports were all undone is deleted; if a
# correction speaks of it, it stays without paper and payload, so that the correction holds when it is imported again.
records = _table(
    "records",
    sa.Column("paper_id", Id, index=True),
    _required("first_paper_id", Id),
    _required("source", sa.Text),
    _required("key", sa.Text, index=True),
    sa.Column("source_id", sa.Text, index=True),
    sa.Column("payload", sa.LargeBinary),
)
# What each import said of a record. There is no payload where that is the record's own.
versions = _keyed("versions", _key("record_id", Id), _key("import_id", Id), sa.Column("payload", sa.LargeBinary))
# Hashes of what a record may be known by, and of what a paper cites. See `linkage.sources`.
handles = _keyed("handles", _key("handle", sa.BigInteger), _key("record_id", Id))
citations = _keyed(
    "citations", _key("paper_id", Id), _key("handle", sa.BigInteger), sa.Index("ix_citations_handle", "handle")
)
# What sources say of people apart from papers: an `ExtractedPerson` message under each of its ids.
listings = _table(
    "listings",
    _required("import_id", Id),
    _required("source_id", sa.Text, index=True),
    _required("payload", sa.LargeBinary),
)
# A row for each spelling. `main_id`, `name` and `paper_count` are those of the venue that it is a spelling of.
venues = _table(
    "venues",
    _required("printed", sa.Text, unique=True),
    _required("title", sa.Text),
    _required("key", sa.Text, index=True),
    _required("acronym", sa.Text),
    _required("main_id", Id),
    _required("name", sa.Text),
    _required("paper_count", sa.BigInteger),
)
papers = _table(
    "papers",
    sa.Column("source_id", sa.Text),
    _required("title", sa.Text),
    sa.Column("year", sa.Integer),
    sa.Column("venue_id", Id, index=True),
    sa.Column("doi", sa.Text),
    _required("team_size", sa.Integer),
    _required("clues", sa.LargeBinary),
    _required("abstract", sa.Text),
)
merged_papers = _table("merged_papers", _required("merged_into", Id, index=True))
names = _table("names", _required("printed", sa.Text, unique=True))
name_keys = _table("name_keys", _required("key", sa.Text, index=True), _required("name_id", Id))
# Each record's authors, at their `place` in it. Where several records of a paper name one author, one mention has the
# position in the paper, the person and the best details, and the others are `same_as` it. An author whom the record
# no longer names has no place either, but keeps their corrections.
mentions = _table(
    "mentions",
    _required("record_id", Id, index=True),
    sa.Column("place", sa.Integer),
    _required("paper_id", Id, index=True),
    sa.Column("position", sa.Integer),
    sa.Column("same_as", Id),
    _required("name_id", Id, index=True),
    sa.Column("person_id", Id, index=True),
    sa.Column("former_person_id", Id),  # while it has no place, or until the resolution after a merge
    *(sa.Column(name, sa.Text) for name in ("affiliation", "email", "orcid", "source", "source_id")),
    *(_sparse_index("mentions", column) for column in ("same_as", "former_person_id", "orcid", "source_id")),
)
# `profile` is a `Profile` message. A person without one was merged, removed or erased.
persons = _table(
    "persons",
    _required("version", sa.BigInteger, index=True),  # a narrow index, so that counting them reads no profile
    sa.Column("merged_into", Id),
    sa.Column("profile", sa.LargeBinary),
    _sparse_index("persons", "merged_into"),
    sa.Index("ix_persons_gone", "id", sqlite_where=_NO_PROFILE, postgresql_where=_NO_PROFILE),
)
# Each word of a person's public names, filed so that those with most papers come first. See `directory`.
name_words = _keyed(
    "name_words",
    _key("tier", sa.Integer),
    _key("word", sa.Text),
    _key("person_id", Id),
    _required("papers", sa.Integer),
    _required("words", sa.Text),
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
    _required("made_by", sa.Text, server_default=""),
    sa.Column("undone_by", sa.Text),
)
corrected_mentions = _table(
    "corrected_mentions",
    _required("correction_id", Id, index=True),
    _required("mention_id", Id, index=True),
    _required("moved", sa.Boolean),
    _required("overrules_ids", sa.Boolean),  # the mention's source id and ORCID stayed with the person that it left
)
# A member has the ORCID or source id that they were listed by, or their mentions at that time, or both.
roster = _table("roster", sa.Column("reference", sa.Text))
roster_anchors = _keyed("roster_anchors", _key("mention_id", Id), _required("entry_id", Id))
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
