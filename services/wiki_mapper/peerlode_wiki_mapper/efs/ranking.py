"""EFS's ranking: experts score for each match between their papers' Wikipedia elements and a proposal's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array, places
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, word_number
from peerlode_wiki_mapper.efs.reading import Reading
from peerlode_wiki_mapper.postings import Postings
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.wikipedia.graph import Graph

MOST_PAPERS = 5000
TEAM_DAMPING = 0.5  # each of n authors gets n^-0.5 of a paper
SHARPNESS = 2.0  # a paper that matches half as well counts a quarter as much


class Weights(NamedTuple):
    page: float = 1.0
    category: float = 0.8  # divided by the category's number of pages
    neighbour: float = 0.2  # divided by its number of subcategories
    term: float = 0.5
    word: float = 1.0


WEIGHTS = Weights()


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


def page_scores(index: ExpertiseIndex, graph: Graph, nodes: Sequence[int], weights: Weights) -> Array:
    """How well each of the index's pages matches these. A match at one level is also a match at those below it."""
    distinct, uses = _counted(nodes)
    strengths, size = uses * index.rarity(index.pages.sizes(distinct)), len(index.pages.keys)
    which, near = graph.neighbourhood(distinct)
    scores = index.neighbours.spread(
        near, weights.neighbour * strengths[which] / (1 + graph.subcategory_counts[near]), size
    )
    which, categories = graph.categories(distinct)
    scores += index.categories.spread(
        categories, weights.category * strengths[which] / (1 + graph.page_counts[categories]), size
    )
    found, present = places(index.pages.keys, distinct)
    scores[found] += weights.page * strengths[present]
    return scores


def paper_scores(index: ExpertiseIndex, graph: Graph | None, reading: Reading, weights: Weights = WEIGHTS) -> Array:
    """By paper id. Terms and words match beneath the three levels, since many have no page."""
    scores = _matches(index, index.words, list(map(word_number, reading.words)), weights.word)
    if reading.terms:
        scores += _matches(index, index.terms, list(map(number, reading.terms)), weights.term)
    if graph and reading.pages:
        pages = page_scores(index, graph, reading.pages, weights)
        matched = np.flatnonzero(pages)
        scores += index.pages.spread(index.pages.keys[matched], pages[matched], len(scores))
    return scores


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


def _matches(index: ExpertiseIndex, postings: Postings, keys: Sequence[int], weight: float) -> Array:
    distinct, uses = _counted(keys)
    return postings.spread(distinct, weight * uses * index.rarity(postings.sizes(distinct)), index.paper_bound)


def _counted(keys: Sequence[int]) -> tuple[Array, Array]:
    """A repeat counts less than the first use."""
    uses = Counter(keys)
    return np.array(list(uses), np.int64), np.sqrt(list(uses.values()))
