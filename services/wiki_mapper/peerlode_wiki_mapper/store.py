"""The wiki mapper's tables. The graph and the index are blobs, so a backup holds them and any replica reads them."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import Id, replace_all, rows_in
from peerlode_core.jobs import Jobs, JobState
from peerlode_core.storage import counter, service_metadata
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_wiki_mapper.efs.index import Paper

MIGRATIONS = Path(__file__).with_name("migrations")
CONSUMED = "consumed"  # the last network change in `papers`
UNFINISHED = "unfinished"  # 1 if that change promises more
INDEXED = "indexed"  # the last network change in the index
GRAPH = "graph"  # the graph that the index uses, or 0
COUNTED = "counted"  # how many papers the corpus's statistics were taken from
CHANGED = "changed"  # papers that have changed since
STATISTICS, INDEX = "statistics", "index"  # each is a blob, and a counter with its version
metadata = service_metadata()

papers = sa.Table(
    "papers",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("position", sa.BigInteger, nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),  # empty once the paper is removed
    sa.Column("authors", sa.LargeBinary, nullable=False),  # little-endian int64
)
graph_jobs = Jobs(
    "graph_jobs",
    metadata,
    ids.WIKI_JOB,
    sa.Column("upload", sa.Text),  # of a load
    sa.Column("terms", sa.Integer),  # of a fetch
    sa.Column("stage", sa.Text, nullable=False, default="waiting"),
    sa.Column("handled", sa.BigInteger, nullable=False, default=0),
    sa.Column("graph", sa.BigInteger),  # its version, once it is stored; the job is done when the index uses it
    sa.Column("source", sa.Text),
    *(sa.Column(name, sa.BigInteger) for name in ("pages", "categories", "redirects", "mapped_papers")),
)
fetched = sa.Table(
    "fetched",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # the site and the question
    sa.Column("answer", sa.LargeBinary, nullable=False),  # JSON
)


def new_version() -> int:
    """Random, so that after a restore nothing that a replica has kept is taken for what is stored."""
    return 1 + secrets.randbits(62)


def graph_blob(version: int) -> str:
    return f"graph {version}"


def store_papers(connection: sa.Connection, changed: Sequence[NetworkPaper], position: int) -> None:
    rows = {
        paper.id: {
            "id": paper.id,
            "position": position,
            "title": paper.title,
            "authors": np.array(paper.authors, "<i8").tobytes(),
        }
        for paper in changed
    }
    replace_all(connection, papers, list(rows.values()))


def is_index_behind(connection: sa.Connection) -> bool:
    return counter(connection, INDEXED) < counter(connection, CONSUMED) and not counter(connection, UNFINISHED)


def papers_after(connection: sa.Connection, position: int) -> Iterator[Paper]:
    for row in connection.execute(sa.select(papers).where(papers.c.position > position)):
        yield Paper(row.id, row.title, np.frombuffer(row.authors, "<i8").tolist())


def count_after(connection: sa.Connection, position: int) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(papers.c.position > position)) or 0


def all_titles(connection: sa.Connection) -> Iterator[str]:
    return iter(connection.scalars(sa.select(papers.c.title).order_by(papers.c.id)))


def titles(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, str]:
    return dict(rows_in(connection, sa.select(papers.c.id, papers.c.title), papers.c.id, numbers))


def open_job(connection: sa.Connection) -> Any:
    """There is at most one."""
    return next(iter(graph_jobs.waiting(connection)), None)


def loading_job(connection: sa.Connection) -> Any:
    """The job that made the graph in use, or None."""
    table = graph_jobs.table
    return connection.execute(
        sa.select(table).where(table.c.state == JobState.DONE).order_by(table.c.id.desc())
    ).first()
