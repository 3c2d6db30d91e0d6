"""Search's tables. Everything here can be rebuilt from the network."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import sqlalchemy as sa

from peerlode_core.arrays import Array
from peerlode_core.database import Id, rows_in
from peerlode_core.ids import REINDEXING
from peerlode_core.jobs import Jobs
from peerlode_core.storage import blob, counter, counters, service_metadata
from peerlode_search.acronyms import LONGEST
from peerlode_search.catalogue import Catalogue
from peerlode_search.encoder import NONE

MIGRATIONS = Path(__file__).with_name("migrations")
INDEXED = "indexed"  # the last network change in the index and the catalogue
GENERATION = "generation"  # of the index that answers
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
reindexings = Jobs(
    "reindexings",
    metadata,
    REINDEXING,
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("generation", sa.BigInteger, nullable=False, default=0),  # of the new index, once it is begun
    sa.Column("last_paper", sa.BigInteger, nullable=False, default=0),  # papers are copied in the order of their ids
    sa.Column("papers", sa.BigInteger, nullable=False, default=0),
)
_COUNTERS = sa.select(counters)
VECTORS = sa.select(vectors.c.id, vectors.c.vector)


class Stamp(NamedTuple):
    """Names a state of the tables. Positions repeat after a restore, but the index is then of a new generation."""

    generation: int
    position: int

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        return cls(counts.get(GENERATION, 0), counts.get(INDEXED, 0))


def all_counters(connection: sa.Connection) -> dict[str, int]:
    return dict(connection.execute(_COUNTERS).all())


def stamp(connection: sa.Connection) -> Stamp:
    return Stamp.of(all_counters(connection))


def model_blob(kind: str) -> str:
    """Also the name of the counter that marks it."""
    return f"model {kind}"


def catalogue(connection: sa.Connection) -> Catalogue:
    packed = blob(connection, CATALOGUE_BLOB)
    return Catalogue.from_bytes(packed) if packed else Catalogue.empty()


def texts_of(connection: sa.Connection, papers: Iterable[int]) -> dict[int, tuple[str, str]]:
    """Titles and abstracts."""
    return {row.id: (row.title, row.abstract) for row in rows_in(connection, sa.select(texts), texts.c.id, papers)}


def vectors_of(connection: sa.Connection, papers: Iterable[int]) -> dict[int, bytes]:
    return dict(rows_in(connection, VECTORS, vectors.c.id, papers))


def unpacked(rows: Collection[Any]) -> tuple[Array, Array]:
    """Pairs of an id and a stored vector, as two arrays."""
    ids, packed = zip(*rows, strict=True) if rows else ((), ())
    return np.array(ids, np.int64), np.frombuffer(b"".join(packed), np.int8).reshape(len(ids), -1 if ids else 0)


def is_encoded_by(connection: sa.Connection, encoder: str) -> bool:
    return blob(connection, ENCODER_BLOB) == encoder.encode()


def titles_wait(connection: sa.Connection, encoder: str) -> bool:
    """Whether some title has no vector from this encoder."""
    if encoder == NONE or not counter(connection, INDEXED):
        return False
    queued = connection.scalar(sa.select(unembedded).limit(1))
    return queued is not None or not is_encoded_by(connection, encoder)


def embedded_share(connection: sa.Connection) -> float:
    """The span of the waiting ids stands for their number, which would take a scan at every look."""
    first, last = (connection.scalar(sa.select(end(unembedded.c.id))) or 0 for end in (sa.func.min, sa.func.max))
    made = counter(connection, EMBEDDED)
    return float(made / (made + last - first + 1))


def definitions(connection: sa.Connection, letter: str) -> list[tuple[str, str, int]]:
    """Each acronym of this initial with each long form that papers give it, and how many do."""
    pair = acronyms.c.short, acronyms.c.long
    wanted = acronyms.c.short.between(letter, letter + "z" * LONGEST)
    return list(connection.execute(sa.select(*pair, sa.func.count()).where(wanted).group_by(*pair)))
