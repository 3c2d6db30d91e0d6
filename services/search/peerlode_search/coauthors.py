"""Who has written with whom, and a person's figures."""

from typing import NamedTuple

import numpy as np

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_search.catalogue import Catalogue, Lists

LARGEST_TEAM = 50  # the authors of a larger paper need never have met


class Links(NamedTuple):
    """Each pair comes both ways, sorted."""

    people: Array
    others: Array
    papers: Array  # how many they share


def links(catalogue: Catalogue, rows: Array, among: Array | None = None) -> Links:
    teams = catalogue.authors.take(rows[catalogue.team_sizes[rows] <= LARGEST_TEAM])
    if among is not None:
        kept = np.isin(teams.values, among)
        teams = Lists.of(np.bincount(teams.owners[kept], minlength=len(teams.lengths)), teams.values[kept])
    sizes = teams.lengths[teams.owners]
    people = np.repeat(teams.values, sizes).astype(np.int64)
    others = teams.values[arrays.ranges(teams.starts[teams.owners], sizes)]
    pairs, papers = np.unique((people << 32 | others)[people != others], return_counts=True)
    return Links((pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32), papers)


def closest(catalogue: Catalogue, person: int) -> tuple[Array, Array]:
    """The person's co-authors, those with most shared papers first, and those counts."""
    rows = catalogue.papers_of(person)
    authors = catalogue.authors.take(rows[catalogue.team_sizes[rows] <= LARGEST_TEAM]).values
    others, papers = np.unique(authors[authors != person], return_counts=True)
    order = np.argsort(-papers, kind="stable")
    return others[order], papers[order]


def shared_papers(catalogue: Catalogue, person: int, other: int) -> Array:
    """Rows, newest first."""
    rows = np.intersect1d(catalogue.papers_of(person), catalogue.papers_of(other), assume_unique=True)
    rows = rows[catalogue.team_sizes[rows] <= LARGEST_TEAM]
    return np.asarray(rows[np.argsort(-catalogue.years[rows], kind="stable")])


def h_index(citations: Array) -> int:
    return int(np.sum(np.sort(citations)[::-1] > np.arange(len(citations))))
