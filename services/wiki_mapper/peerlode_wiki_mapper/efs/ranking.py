"""Ranks experts by how well their papers match."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.efs.index import ExpertiseIndex

MOST_PAPERS = 5000
TEAM_DAMPING = 0.25  # each of n authors gets n^-0.25 of a paper
SHARPNESS = 2.0  # a paper that matches half as well counts a quarter as much


@dataclass(frozen=True)
class Ranking:
    people: Array  # best first
    scores: Array
    _papers: Array  # for each authorship
    _authors: Array
    _credits: Array

    def papers_of(self, person: int) -> tuple[Array, Array]:
        """The person's matching papers, best first, and their shares of the score."""
        own = np.flatnonzero(self._authors == person)
        own = own[np.lexsort((self._papers[own], -self._credits[own]))]
        return self._papers[own], self._credits[own] / self._credits[own].sum()


def best_papers(scores: Array, papers: Array, most: int) -> Array:
    """Unordered. Ties stay together, so that the order of imports does not matter."""
    own = scores[papers]
    return papers[own >= np.partition(own, -most)[-most]] if len(papers) > most else papers


def rank(index: ExpertiseIndex, scores: Array, pool: Sequence[int] = ()) -> Ranking:
    """People by the papers' scores. An empty pool admits everyone."""
    papers = np.unique(index.written.under(pool)[1]) if len(pool) else None
    papers = np.flatnonzero(scores > 0) if papers is None else papers[scores[papers] > 0]
    papers = best_papers(scores, papers, MOST_PAPERS)
    which, authors = index.authors.under(papers)
    credits = (scores[papers] / scores.max())[which] ** SHARPNESS / np.bincount(which)[which] ** TEAM_DAMPING
    if len(pool):
        admitted = np.isin(authors, pool)
        which, authors, credits = which[admitted], authors[admitted], credits[admitted]
    totals = np.bincount(authors, credits)
    people = np.flatnonzero(totals > 0)
    people = people[np.argsort(-totals[people], kind="stable")]
    return Ranking(people, totals[people], papers[which], authors, credits)
