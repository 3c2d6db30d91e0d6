"""Search's tables. Everything here can be rebuilt from the network."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import Id, rows_in
from peerlode_core.storage import blob, counter, service_metadata
from peerlode_search.catalogue import Catalogue
from peerlode_search.encoder import NONE

MIGRATIONS = Path(__file__).with_name("migrations")
INDEXED = "indexed"  # the last network change in the index and the catalogue
SEARCHABLE = "searchable"  # the last whose titles are embedded too
EMBEDDED = "embedded"  # the last serial number of a vector
MODELS_SEEN = "models seen"  # the last event of the topic model's log
MODEL_POSITION = "model position"  # the last network change that the stored ACT1 model reflects
CATALOGUE_BLOB = "catalogue"
ENCODER_BLOB = "encoder"  # the name of the one that made the vectors
metadata = service_metadata()


def _by_paper(name: str, *columns: sa.Column[Any]) -> sa.Table:
    return sa.Table(name, metadata, sa.Column("id", Id, primary_key=True), *columns)


texts = _by_paper("texts", sa.Column("title", sa.Text, nullable=False), sa.Column("abstract", sa.Text, nullable=False))
tokens = _by_paper("tokens", sa.Column("codes", sa.LargeBinary, nullable=False))  # see `language_model.coded`
unembedded = _by_paper("unembedded")
vectors = _by_paper(
    "vectors",
    sa.Column("serial", sa.BigInteger, nullable=False, index=True),
    sa.Column("vector", sa.LargeBinary, nullable=False),  # see `vectors.quantised`
)
acronyms = sa.Table(
    "acronyms",
    metadata,
    sa.Column("paper_id", Id, nullable=False, index=True),
    sa.Column("short", sa.Text, nullable=False),
    sa.Column("long", sa.Text, nullable=False),
    sa.Index("ix_acronyms_short_long", "short", "long"),
)


def model_blob(kind: str) -> str:
    return f"model {kind}"


def catalogue(connection: sa.Connection) -> Catalogue:
    packed = blob(connection, CATALOGUE_BLOB)
    return Catalogue.from_bytes(packed) if packed else Catalogue.empty()


def texts_of(connection: sa.Connection, papers: Iterable[int]) -> dict[int, tuple[str, str]]:
    """Titles and abstracts."""
    return {row.id: (row.title, row.abstract) for row in rows_in(connection, sa.select(texts), texts.c.id, papers)}


def titles_wait(connection: sa.Connection, encoder: str) -> bool:
    """Whether some title has no vector from this encoder."""
    if encoder == NONE or not counter(connection, INDEXED):
        return False
    queued = connection.scalar(sa.select(unembedded).limit(1))
    return queued is not None or blob(connection, ENCODER_BLOB) != encoder.encode()


def embedded_share(connection: sa.Connection) -> float:
    waiting, made = (
        connection.scalar(sa.select(sa.func.count()).select_from(unembedded)) or 0,
        counter(connection, EMBEDDED),
    )
    return made / (made + waiting or 1)


def definitions(connection: sa.Connection) -> list[tuple[str, str, int]]:
    """Each acronym with each long form that papers give it, and how many do."""
    pair = acronyms.c.short, acronyms.c.long
    return list(connection.execute(sa.select(*pair, sa.func.count()).group_by(*pair)))
