"""EFS's ranking: experts score for each match between their papers' Wikipedia elements and a proposal's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array, places
from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, word_number
from peerlode_wiki_mapper.efs.reading import Reading
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.wikipedia.graph import Graph

MOST_PAPERS = 5000
SMALL_CATEGORY = 20  # pages; one that has more counts for that much less
LENDING_PAPERS, LENT = 20, 0.5
TEAM_DAMPING = 0.25  # each of n authors gets n^-0.25 of a paper
SHARPNESS = 2.0  # a paper that matches half as well counts a quarter as much


class Weights(NamedTuple):
    """What each level adds to the one beneath it, as a part of what the matched phrase is worth."""

    page: float = 0.2
    category: float = 0.2
    neighbour: float = 0.2
    term: float = 0.3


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


def page_scores(index: ExpertiseIndex, graph: Graph, nodes: Array, worth: Array, weights: Weights) -> Array:
    """How well each of the index's pages matches these. A match at one level is also a match at those below it."""
    size = len(index.pages.keys)
    which, categories = graph.categories(nodes)
    shares = _shares(which, graph.page_counts[categories], SMALL_CATEGORY)
    scores = index.categories.spread(categories, weights.category * worth[which] * shares, size)
    which, near = graph.neighbourhood(nodes)
    shares = _shares(which, graph.subcategory_counts[near], 1)
    scores += index.neighbours.spread(near, weights.neighbour * worth[which] * shares, size)
    found, present = places(index.pages.keys, nodes)
    np.add.at(scores, found, weights.page * worth[present])
    return scores


def element_scores(index: ExpertiseIndex, graph: Graph, nodes: Array, worth: Array, weights: Weights) -> Array:
    """The same by paper id."""
    pages = page_scores(index, graph, nodes, worth, weights)
    matched = np.flatnonzero(pages)
    return index.pages.spread(index.pages.keys[matched], pages[matched], index.paper_bound)


def paper_scores(index: ExpertiseIndex, graph: Graph | None, reading: Reading, weights: Weights = WEIGHTS) -> Array:
    """By paper id. Terms and words match beneath the three levels, since many have no page.

    A phrase is worth the rarity of its words. Its page takes its part out of that, or the phrases that happen to have
    pages would drown the rest.
    """
    uses = Counter(reading.words)
    numbers = np.array(list(map(word_number, uses)), np.int64)
    each = index.rarity(index.words.sizes(numbers)) / np.sqrt(list(uses.values()))  # a repeat counts less
    worth = dict(zip(uses, each.tolist(), strict=True))
    left: dict[str, float] = dict(uses)
    scores = np.zeros(index.paper_bound)
    if graph and reading.pages:
        phrases = [[stem for stem in terms(key) if stem in worth] for _, key in reading.pages]
        for stem in chain(*phrases):
            left[stem] -= weights.page
        nodes, which = np.unique([node for node, _ in reading.pages], return_inverse=True)
        totals = np.bincount(which, [sum(map(worth.__getitem__, stems)) for stems in phrases])
        scores += element_scores(index, graph, nodes, totals, weights)
    scores += index.words.spread(numbers, each * np.array(list(left.values())).clip(0), len(scores))
    if reading.terms:
        numbers, counts = np.unique(list(map(number, reading.terms)), return_counts=True)
        scores += index.terms.spread(
            numbers, weights.term * counts**0.5 * index.rarity(index.terms.sizes(numbers)), len(scores)
        )
    if graph and not reading.pages:  # the paper's web search always found a page; here the best papers lend theirs
        best = best_papers(scores, np.flatnonzero(scores > 0), LENDING_PAPERS)
        lenders, lent = index.mapped.under(best)
        nodes, which = np.unique(lent, return_inverse=True)
        scores += element_scores(
            index, graph, nodes, np.bincount(which, LENT * scores[best][lenders] / len(best)), weights
        )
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


def _shares(which: Array, sizes: Array, small: int) -> Array:
    """The inverse of each category's size. A node's shares add up to 1 at most, so each level stays below the last."""
    inverse = small / sizes.clip(small)
    return np.asarray(inverse / np.bincount(which, inverse)[which].clip(1))
