"""EFS's three levels: a paper scores for each match between its Wikipedia elements and a proposal's."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array, places
from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, word_number
from peerlode_wiki_mapper.efs.ranking import best_papers
from peerlode_wiki_mapper.efs.reading import Reading
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.wikipedia.graph import Graph

SMALL_CATEGORY = 20  # pages; one that has more counts for that much less
TERM_WEIGHT = 0.3
LENDING_PAPERS, LENT = 20, 0.5


class Weights(NamedTuple):
    """What each level adds to the one beneath it, as a part of what the matched phrase is worth."""

    page: float = 0.2
    category: float = 0.2
    neighbour: float = 0.2


WEIGHTS = Weights()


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


def element_scores(index: ExpertiseIndex, graph: Graph, nodes: Array, worth: Array) -> Array:
    """The same by paper id."""
    pages = page_scores(index, graph, nodes, worth, WEIGHTS)
    matched = np.flatnonzero(pages)
    return index.pages.spread(index.pages.keys[matched], pages[matched], index.paper_bound)


def paper_scores(index: ExpertiseIndex, graph: Graph | None, reading: Reading) -> Array:
    """By paper id. Terms and words match beneath the three levels, since many have no page.

    A phrase is worth the rarity of its words. Its page takes its part out of that, or the phrases that happen to have
    pages would drown the rest.
    """
    uses = Counter(reading.words)
    numbers = np.array(list(map(word_number, uses)), np.int64)
    each = index.rarity(index.words.sizes(numbers)) / np.sqrt(list(uses.values()))  # a repeat counts less
    worth = dict(zip(uses, each.tolist(), strict=True))
    phrases = [[stem for stem in terms(key) if stem in worth] for _, key in reading.pages]
    mapped = Counter(chain(*phrases))
    left = np.array([max(count - WEIGHTS.page * mapped[stem], 0) for stem, count in uses.items()])
    scores = index.words.spread(numbers, each * left, index.paper_bound)
    if reading.terms:
        numbers, counts = np.unique(list(map(number, reading.terms)), return_counts=True)
        weights = TERM_WEIGHT * counts**0.5 * index.rarity(index.terms.sizes(numbers))
        scores += index.terms.spread(numbers, weights, len(scores))
    if not graph:
        return scores
    if reading.pages:
        nodes = np.array([node for node, _ in reading.pages])
        weights = np.array([sum(map(worth.__getitem__, stems)) for stems in phrases])
    else:  # the paper's web search always found a page; here the best papers lend theirs
        best = best_papers(scores, np.flatnonzero(scores > 0), LENDING_PAPERS)
        lenders, nodes = index.mapped.under(best)
        weights = LENT * scores[best][lenders] / len(best)
    nodes, which = np.unique(nodes, return_inverse=True)
    scores += element_scores(index, graph, nodes, np.bincount(which, weights))
    return scores


def _shares(which: Array, sizes: Array, small: int) -> Array:
    """The inverse of each category's size. A node's shares add up to 1 at most, so each level stays below the last."""
    inverse = small / sizes.clip(small)
    return np.asarray(inverse / np.bincount(which, inverse)[which].clip(1))
