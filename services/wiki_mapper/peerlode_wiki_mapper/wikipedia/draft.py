"""A graph in the making. It holds compact arrays only, so that the whole English edition fits in memory."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from peerlode_core.arrays import Array
from peerlode_core.errors import InvalidError
from peerlode_core.text import terms
from peerlode_wiki_mapper.postings import Postings
from peerlode_wiki_mapper.terms.spelling import initials, number
from peerlode_wiki_mapper.wikipedia.graph import WORD_SLOTS, Graph, category_number, sieve, word_slot
from peerlode_wiki_mapper.wikipedia.names import KIND_BITS, Kind, names
from peerlode_wiki_mapper.wikipedia.noise import is_noise

ENGLISH = "https://en.wikipedia.org"
NONE = -1


class Draft:
    def __init__(self, site: str = ENGLISH) -> None:
        self.site = site
        self.sizes: dict[int, tuple[int, int]] = {}  # pages and subcategories, where the links are only some of them
        self._lines, self._line_starts = bytearray(), array("q", [0])
        self._is_category, self._dropped = bytearray(), array("i")
        self._keys, self._named = array("q"), array("i")
        self._children, self._parents = array("i"), array("i")
        self._word_counts, self._texts = array("i", bytes(4 * WORD_SLOTS)), 0
        self._redirected = array("i")

    def add(self, title: str, is_category: bool, summary: str = "") -> int:
        """The new node, or NONE for a title that is only Wikipedia's upkeep."""
        if is_noise(title, is_category):
            return NONE
        node = len(self._is_category)
        self._is_category.append(is_category)
        self._lines += (f"{title}\t{summary}" if summary else title).encode()
        self._line_starts.append(len(self._lines))
        self._name(node, names(title, Kind.CATEGORY if is_category else Kind.TITLE))
        if summary and len(short := initials(title)) > 1 and f"({short.upper()})" in summary:
            self._name(node, [(short, Kind.ACRONYM)])
        if is_category:
            self._keys.append(category_number(title))
            self._named.append(node << KIND_BITS | Kind.CATEGORY)
        if is_category or summary:
            self._texts += 1
            for stem in set(terms(summary or title)):
                self._word_counts[word_slot(stem)] += 1
        return node

    def redirect(self, title: str, node: int) -> None:
        self._redirected.append(node)
        self._name(node, names(title, Kind.REDIRECT))

    def link(self, children: ArrayLike, parents: ArrayLike) -> None:
        children, parents = np.asarray(children, np.int32), np.asarray(parents, np.int32)
        kept = (children != NONE) & (parents != NONE) & (children != parents)
        self._children.frombytes(children[kept].tobytes())
        self._parents.frombytes(parents[kept].tobytes())

    def drop(self, nodes: ArrayLike) -> None:
        nodes = np.asarray(nodes, np.int32)
        self._dropped.frombytes(nodes[nodes != NONE].tobytes())

    def finish(self) -> Graph:
        """Uses the draft up, to free its memory."""
        is_category, is_kept = np.frombuffer(self._is_category, bool), np.ones(len(self._is_category), bool)
        is_kept[np.asarray(self._dropped)] = False
        if not (is_kept & ~is_category).any():
            raise InvalidError("There is no article in it.")
        totals = [(is_kept & ~is_category).sum(), (is_kept & is_category).sum(), is_kept[self._redirected].sum()]
        arrays = self._links(is_category, is_kept)
        kept = is_kept[np.asarray(self._named) >> KIND_BITS]
        keys, named = np.asarray(self._keys)[kept], np.asarray(self._named)[kept]
        del self._keys, self._named
        return Graph(
            arrays
            | Postings.of(keys, named).arrays("names")
            | {
                "sieve": sieve(keys),
                "site": np.array(self.site),
                "totals": np.array(totals),
                "is_category": is_category,
                "lines": np.frombuffer(self._lines, np.uint8),
                "line_starts": np.asarray(self._line_starts),
                "word_counts": np.asarray(self._word_counts),
                "texts": np.array(self._texts),
            }
        )

    def _name(self, node: int, found: Iterable[tuple[str, Kind]]) -> None:
        for key, kind in found:
            self._keys.append(number(key))
            self._named.append(node << KIND_BITS | kind)

    def _links(self, is_category: Array, is_kept: Array) -> dict[str, Array]:
        kept = is_kept[np.asarray(self._children)] & is_kept[np.asarray(self._parents)]
        children, parents = np.asarray(self._children)[kept], np.asarray(self._parents)[kept]
        del self._children, self._parents
        nested = is_category[children]
        pages, subcategories = (np.bincount(parents[part], minlength=len(is_kept)) for part in (~nested, nested))
        for node, sizes in self.sizes.items():
            pages[node], subcategories[node] = sizes
        counts = {"page_counts": pages.astype(np.int32), "subcategory_counts": subcategories.astype(np.int32)}
        downward = Postings.of(parents[nested], children[nested]).arrays("children")
        return counts | downward | Postings.of(children, parents).arrays("parents")
