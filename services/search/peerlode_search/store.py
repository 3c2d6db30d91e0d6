"""Search's tables. Everything here can be rebuilt from the network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from peerlode_core.arrays import Array
from peerlode_core.database import Id, replace_all, rows_in
from peerlode_core.storage import blob, service_metadata, set_blob
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_search.catalogue import Catalogue

MIGRATIONS = Path(__file__).with_name("migrations")
INDEXED = "indexed"  # the last network change in the index
MODELS_SEEN = "models seen"  # the last event of the topic model's log
MODEL_POSITION = "model position"  # the last network change that the stored model reflects
MODEL_BLOB = "model"
CATALOGUE_BLOB = "catalogue"
metadata = service_metadata()

texts = sa.Table(
    "texts",
    metadata,
    sa.Column("id", Id, primary_key=True),  # the paper's
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("abstract", sa.Text, nullable=False),
)
teams = sa.Table(
    "teams",
    metadata,
    sa.Column("id", Id, primary_key=True),  # the paper's
    sa.Column("authors", sa.LargeBinary, nullable=False),  # little-endian int64
)


def catalogue(connection: sa.Connection) -> Catalogue:
    packed = blob(connection, CATALOGUE_BLOB)
    return Catalogue.from_bytes(packed) if packed else Catalogue.empty()


def store_teams(connection: sa.Connection, papers: Sequence[NetworkPaper]) -> None:
    set_blob(connection, CATALOGUE_BLOB, catalogue(connection).changed(papers).to_bytes())
    replace_all(connection, texts, [{"id": p.id, "title": p.title, "abstract": p.abstract} for p in papers])
    replace_all(
        connection, teams, [{"id": paper.id, "authors": np.array(paper.authors, "<i8").tobytes()} for paper in papers]
    )


def authorships(connection: sa.Connection, papers: Array) -> tuple[Array, Array]:
    """A row for each author of each paper: the paper's place in `papers`, and the person."""
    found = dict(rows_in(connection, sa.select(teams), teams.c.id, papers.tolist()))
    packed = [found.get(paper, b"") for paper in papers.tolist()]
    return np.repeat(np.arange(len(papers)), [len(team) // 8 for team in packed]), np.frombuffer(
        b"".join(packed), "<i8"
    )
