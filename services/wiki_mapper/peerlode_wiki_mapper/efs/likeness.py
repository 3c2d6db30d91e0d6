"""How alike two concepts are, by the titles that name them, and by Wikipedia."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.efs.concepts import Concept, reading_of
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, word_number
from peerlode_wiki_mapper.efs.reading import Reader

NEAREST_PAPERS, COLLEAGUES_PAPERS = 60, 1500
UNKNOWN = -1  # a word of all the concepts that the corpus lacks


class Place(NamedTuple):
    """Where a concept is: the words that are commoner than usual in its titles, and in its authors' other titles."""

    words: Array
    weights: Array
    solidity: float  # low for a chance phrase of the corpus's everyday words, which should found no field


def place_of(concept: Concept, index: ExpertiseIndex, reader: Reader) -> Place:
    own = np.array(list(map(word_number, reading_of([concept]).words)), np.int64)
    rarities = index.rarity(spread := index.words.sizes(own))
    scores = index.words.spread(own, rarities / (rarities.sum() or 1), index.paper_bound)
    if concept.node is not None:
        scores[index.pages.at(concept.node)] = 1
    known = min(float(scores.max()), 1) ** 2  # 1 if some title has the whole phrase
    papers = _sample(np.flatnonzero(scores > scores.max() * 0.9), NEAREST_PAPERS)
    theirs = _sample(np.unique(index.written.under(np.unique(index.authors.under(papers)[1]))[1]), COLLEAGUES_PAPERS)
    parts = [(words, weights * known) for words, weights in (_telling(index, papers), _telling(index, theirs))]
    parts += [(own, np.full(len(own), 0.3)), (np.array([UNKNOWN]), np.array([1.001 - known]))]
    solidity = max(known * len(papers) / (len(papers) + 2), 0.6 * np.count_nonzero(spread == 0) / max(len(own), 1), 0.2)
    if reader.mapper and concept.node is not None:
        signature, solidity = reader.mapper.signatures.of(concept.node), 1.0
        parts.append((np.array(list(map(word_number, signature)), np.int64), np.array(list(signature.values())) * 0.7))
    words, weights = map(np.concatenate, zip(*parts, strict=True))
    return Place(words, weights, solidity)


def _sample(papers: Array, most: int) -> Array:
    return papers[:: len(papers) // most + 1]


def _telling(index: ExpertiseIndex, papers: Array) -> tuple[Array, Array]:
    words, counts = np.unique(index.wording.under(papers)[1], return_counts=True)
    # Each word's part in the Kullback-Leibler divergence from the whole corpus.
    weights = np.sqrt(
        counts * np.log(counts / max(len(papers), 1) * (index.papers + 1) / index.words.sizes(words)).clip(0)
    )
    return words, weights / (np.linalg.norm(weights) or 1)


def likeness_of(places: Sequence[Place]) -> Array:
    words, columns = np.unique(np.concatenate([place.words for place in places]), return_inverse=True)
    vectors = np.zeros((len(places), len(words)))
    rows = np.repeat(np.arange(len(places)), [len(place.words) for place in places])
    np.add.at(vectors, (rows, columns), np.concatenate([place.weights for place in places]))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors @ vectors.T)
