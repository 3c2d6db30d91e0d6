"""The loaded graph. Pages and categories are nodes, and its arrays may be files that are mapped into memory."""

import math
import zlib
from bisect import bisect_left
from collections.abc import Mapping
from urllib.parse import quote

import numpy as np
from numpy.typing import ArrayLike

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.postings import Postings
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.wikipedia.names import KIND_BITS, Kind

WORD_SLOTS = 1 << 20
SIEVE_SHIFT = 60


def word_slot(stem: str) -> int:
    return zlib.crc32(stem.encode()) % WORD_SLOTS


def sieve(numbers: Array) -> Array:
    """A Bloom filter. Most phrases are no name, and it says so ten times as fast as a search of the names."""
    bits = np.zeros(2 * len(numbers) + 1, np.uint8)
    for part in np.array_split(numbers, 16):  # to save memory
        np.bitwise_or.at(bits, part % len(bits), (1 << (part >> SIEVE_SHIFT)).astype(np.uint8))
    return bits


def category_number(title: str) -> int:
    return number("Category:" + " ".join(title.replace("_", " ").casefold().split()))


class Graph:
    """Categories have cycles, so nothing here or elsewhere walks them without a bound."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self.is_category = arrays["is_category"]
        self.page_counts, self.subcategory_counts = arrays["page_counts"], arrays["subcategory_counts"]
        self.parents = Postings.named("parents", arrays)  # of a page, its categories
        self.children = Postings.named("children", arrays)  # subcategories only
        self.names = Postings.named("names", arrays)  # a node and a kind of name, in one number
        self._sieve, self._numbers = arrays["sieve"].data, self.names.keys.data  # plain numbers are quicker, one by one

    def title(self, node: int) -> str:
        return self._line(node).partition("\t")[0]

    def summary(self, node: int) -> str:
        """A page's first sentence, if the graph's source had it."""
        return self._line(node).partition("\t")[2]

    def url(self, node: int) -> str:
        path = "Category:" * bool(self.is_category[node]) + self.title(node).replace(" ", "_")
        return f"{self.arrays['site'].item()}/wiki/{quote(path, safe=':(),')}"

    def has_name(self, key: str) -> bool:
        hashed = number(key)
        if not self._sieve[hashed % len(self._sieve)] >> (hashed >> SIEVE_SHIFT) & 1:
            return False
        place = bisect_left(self._numbers, hashed)
        return place < len(self._numbers) and self._numbers[place] == hashed

    def senses(self, key: str) -> list[tuple[int, Kind]]:
        return [(value >> KIND_BITS, Kind(value % (1 << KIND_BITS))) for value in self.names.at(number(key)).tolist()]

    def category(self, title: str) -> int | None:
        found = (self.names.at(category_number(title)) >> KIND_BITS).tolist()
        return max(found, key=lambda node: self.title(node) == title, default=None)

    def rarity(self, stem: str) -> float:
        """The inverse document frequency, among category names and summaries."""
        return math.log(1 + self.arrays["texts"].item() / (1 + int(self.arrays["word_counts"][word_slot(stem)])))

    def categories(self, nodes: ArrayLike) -> tuple[Array, Array]:
        """The second level of the nodes' Wikipedia elements, with places in `nodes`. A category is its own."""
        nodes = np.asarray(nodes, np.int32)
        own, pages = np.flatnonzero(self.is_category[nodes]), np.flatnonzero(~self.is_category[nodes])
        which, categories = self.parents.under(nodes[pages])
        return np.concatenate([own, pages[which]]), np.concatenate([nodes[own], categories])

    def neighbourhood(self, nodes: ArrayLike) -> tuple[Array, Array]:
        """The third level: those categories with their parents and children, each once for a node."""
        which, categories = self.categories(nodes)
        steps = (np.arange(len(which)), categories), self.parents.under(categories), self.children.under(categories)
        pairs = np.unique(np.concatenate([which[places] << 32 | reached for places, reached in steps]))
        return pairs >> 32, (pairs & 0xFFFFFFFF).astype(np.int32)

    def _line(self, node: int) -> str:
        starts = self.arrays["line_starts"]
        return self.arrays["lines"][starts[node] : starts[node + 1]].tobytes().decode()
