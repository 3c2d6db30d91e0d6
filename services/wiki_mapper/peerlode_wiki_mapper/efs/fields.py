"""Splits a multi-disciplinary proposal into fields: groups of concepts that turn up in the same kind of titles."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.efs.concepts import Concept, reading_of
from peerlode_wiki_mapper.efs.index import ExpertiseIndex, word_number
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.wikipedia.graph import Graph

MOST_FIELDS, MOST_CONCEPTS = 5, 24
NEAREST_PAPERS, COLLEAGUES_PAPERS = 60, 1500
# Two groups are one field if their mean cosine passes ALIKE / n^LOOSENING: the more concepts, the more are incidental.
ALIKE, LOOSENING = 0.14, 0.28
LEAST_SHARE = 0.2
UNKNOWN = -1  # a word of all the concepts that the corpus lacks


class Field(NamedTuple):
    concepts: list[Concept]  # heaviest first
    share: float
    category: int | None  # one that names it better than its first concept does


def split_fields(concepts: Sequence[Concept], index: ExpertiseIndex, reader: Reader) -> list[Field]:
    """Largest first. Concepts of which neither the corpus nor Wikipedia knows anything are one field together."""
    if not (concepts := concepts[:MOST_CONCEPTS]):
        return []
    weights, likeness = np.array([concept.weight for concept in concepts]), _likeness(concepts, index, reader)
    groups = np.diag(weights / weights.sum())  # a row is a group, with its concepts' shares
    while len(groups) > 1:
        shares = groups.sum(1)
        links = groups @ likeness @ groups.T / np.outer(shares, shares)  # the mean likeness of two groups' concepts
        np.fill_diagonal(links, -1)
        first, second = np.unravel_index(links.argmax(), links.shape)
        if links[first, second] < ALIKE / len(concepts) ** LOOSENING:
            if shares.min() >= LEAST_SHARE and len(groups) <= MOST_FIELDS:
                break
            second = shares.argmin()  # too small for a field, so it joins the nearest
            first = (links[second] + 1e-6 * shares).argmax()
        groups[first] += groups[second]
        groups = np.delete(groups, second, 0)
    members = [[concepts[place] for place in np.flatnonzero(group).tolist()] for group in groups]
    fields = [
        Field(own, float(group.sum()), _category(own, reader.graph)) for own, group in zip(members, groups, strict=True)
    ]
    return sorted(fields, key=lambda field: -field.share)


def _likeness(concepts: Sequence[Concept], index: ExpertiseIndex, reader: Reader) -> Array:
    surroundings = [_surroundings(concept, index, reader) for concept in concepts]
    words, columns = np.unique(np.concatenate([found for found, _ in surroundings]), return_inverse=True)
    vectors = np.zeros((len(concepts), len(words)))
    rows = np.repeat(np.arange(len(concepts)), [len(found) for found, _ in surroundings])
    np.add.at(vectors, (rows, columns), np.concatenate([weights for _, weights in surroundings]))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors @ vectors.T)


def _surroundings(concept: Concept, index: ExpertiseIndex, reader: Reader) -> tuple[Array, Array]:
    """The words, with weights, that are commoner than usual in the titles of those who write on the concept."""
    own = np.array(list(map(word_number, reading_of([concept]).words)), np.int64)
    rarities = index.rarity(index.words.sizes(own))
    scores = index.words.spread(own, rarities / (rarities.sum() or 1), index.paper_bound)
    scores[index.pages.at(-1 if concept.node is None else concept.node)] = 1
    known = float(scores.max()) ** 2  # 1 if some title has the whole phrase
    papers = _sample(np.flatnonzero(scores > scores.max() * 0.9), NEAREST_PAPERS)
    theirs = _sample(np.unique(index.written.under(np.unique(index.authors.under(papers)[1]))[1]), COLLEAGUES_PAPERS)
    parts = [(words, weights * known) for words, weights in (_telling(index, papers), _telling(index, theirs))]
    parts += [(own, np.full(len(own), 0.3)), (np.array([UNKNOWN]), np.array([1.001 - known]))]
    if reader.mapper and concept.node is not None:
        signature = reader.mapper.signatures.of(concept.node)
        parts.append((np.array(list(map(word_number, signature)), np.int64), np.array(list(signature.values())) * 0.7))
    return np.concatenate([words for words, _ in parts]), np.concatenate([weights for _, weights in parts])


def _sample(papers: Array, most: int) -> Array:
    return papers[:: len(papers) // most + 1]


def _telling(index: ExpertiseIndex, papers: Array) -> tuple[Array, Array]:
    words, counts = np.unique(index.wording.under(papers)[1], return_counts=True)
    # Each word's part in the Kullback-Leibler divergence from the whole corpus.
    weights = np.sqrt(
        counts * np.log(counts / max(len(papers), 1) * (index.papers + 1) / index.words.sizes(words)).clip(0)
    )
    return words, weights / (np.linalg.norm(weights) or 1)


def _category(concepts: Sequence[Concept], graph: Graph | None) -> int | None:
    """The category that holds most of the field, if that is well more than its first concept alone."""
    if not graph:
        return None
    weights = {concept.node: concept.weight for concept in concepts if concept.node is not None}
    which, categories = graph.categories(list(weights))
    held = Counter[int]()
    for category, weight in zip(categories.tolist(), np.array(list(weights.values()))[which], strict=True):
        held[category] += weight
    best = max(held, key=lambda category: (held[category], -graph.page_counts[category]), default=None)
    return best if best is not None and held[best] > 1.5 * concepts[0].weight else None
