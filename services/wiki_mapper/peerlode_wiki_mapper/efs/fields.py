"""Splits a multi-disciplinary proposal into fields: groups of concepts that turn up in the same kind of titles."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.efs.concepts import Concept
from peerlode_wiki_mapper.efs.index import ExpertiseIndex
from peerlode_wiki_mapper.efs.likeness import likeness_of, place_of
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.wikipedia.graph import Graph

MOST_CONCEPTS = 24
TYPICAL_LIKENESS = 0.3  # of two concepts of one field
ALIKE = 0.28  # two groups are one field if they are this much as alike as each is within itself
LEAST_SHARE = 0.2  # so there are at most five fields


class Field(NamedTuple):
    concepts: list[Concept]  # heaviest first
    share: float
    category: int | None  # one that names it better than its first concept does


def split_fields(concepts: Sequence[Concept], index: ExpertiseIndex, reader: Reader) -> list[Field]:
    """Largest first. Concepts of which neither the corpus nor Wikipedia knows anything are one field together."""
    if not (concepts := concepts[:MOST_CONCEPTS]):
        return []
    places = [place_of(concept, index, reader) for concept in concepts]
    weights = np.array([concept.weight * place.solidity for concept, place in zip(concepts, places, strict=True)])
    fields = []
    for group in _groups(weights / weights.sum(), likeness_of(places)):
        members = [concepts[member] for member in np.argsort(-group, kind="stable")[: np.count_nonzero(group)].tolist()]
        fields.append(Field(members, float(group.sum()), _category(members, reader.graph)))
    return sorted(fields, key=lambda field: -field.share)


def _groups(shares: Array, likeness: Array) -> Array:
    """Agglomerative clustering. A row is a group, with its concepts' shares."""
    groups = np.diag(shares)
    np.fill_diagonal(likeness, TYPICAL_LIKENESS)  # or a lone concept would seem the tightest of groups
    while True:
        products = groups @ likeness @ groups.T
        cosines = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
        first, second = np.unravel_index(np.triu(cosines, 1).argmax(), cosines.shape)
        if first == second or cosines[first, second] < ALIKE:
            break
        groups[first] += groups[second]
        groups = np.delete(groups, second, 0)
    sizes = groups.sum(1)
    large = np.flatnonzero(sizes >= min(LEAST_SHARE, sizes.max()))[: int(1 / LEAST_SHARE)]
    nearest = (cosines + 2 * np.eye(len(groups)))[large].argmax(0)  # a group too small for a field joins one
    return np.array([groups[nearest == field].sum(0) for field in range(len(large))])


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
