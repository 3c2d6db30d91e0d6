"""What a page is about, as weighted words, and how well that suits a text or a whole corpus."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from peerlode_core.text import terms
from peerlode_wiki_mapper.wikipedia.graph import Graph

Vector = dict[str, float]
SIGNATURE_WORDS = 32
MOST_LINKS = 12
SUMMARY_WEIGHT, PARENT_WEIGHT = 0.5, 0.4
IDENTITY_WEIGHT = 7.0  # about that of a rare word


class Signatures:
    """A node's signature has the words of its title and summary, of its categories, and of their parents."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.of = lru_cache(1 << 16)(self._signature)
        self.rarity = lru_cache(1 << 17)(graph.rarity)
        self._around = lru_cache(1 << 16)(self._category_words)

    def _signature(self, node: int) -> Vector:
        graph = self._graph
        categories = [node] if graph.is_category[node] else graph.parents.at(node)[:MOST_LINKS].tolist()
        parts = [(self._words(graph.title(node)), 1.0), (self._words(graph.summary(node)), SUMMARY_WEIGHT)]
        parts += [(self._around(category), len(categories) ** -0.5) for category in categories]
        return unit(summed(parts), SIGNATURE_WORDS)

    def _category_words(self, category: int) -> Vector:
        parents = self._graph.parents.at(category)[:MOST_LINKS].tolist()
        parts = [(self._category(parent), PARENT_WEIGHT / len(parents) ** 0.5) for parent in parents]
        return summed([(self._category(category), 1.0), *parts])

    def _category(self, category: int) -> Vector:
        """The category itself is a word too, or programming languages would be much like natural ones."""
        return self._words(self._graph.title(category)) | {identity(category): IDENTITY_WEIGHT}

    def _words(self, text: str) -> Vector:
        return {stem: self.rarity(stem) for stem in terms(text)}


def identity(category: int) -> str:
    return f"#{category}"


def summed(parts: Iterable[tuple[Vector, float]]) -> Vector:
    total: Vector = defaultdict(float)
    for vector, weight in parts:
        for word, value in vector.items():
            total[word] += weight * value
    return total


def unit(vector: Vector, most: int | None = None) -> Vector:
    """The heaviest words, scaled to length 1."""
    if most:
        vector = {word: vector[word] for word in sorted(vector, key=vector.__getitem__, reverse=True)[:most]}
    length = math.hypot(*vector.values()) or 1
    return {word: weight / length for word, weight in vector.items()}


def dot(a: Vector, b: Vector) -> float:
    return math.fsum([a[word] * b[word] for word in a.keys() & b.keys()])
