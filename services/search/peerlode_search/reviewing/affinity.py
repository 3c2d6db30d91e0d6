"""How well people's papers fit a manuscript.

Two texts are compared by the cosine of their sentence embeddings, and by that of their terms (SMART's lnc.ltc, in
which only the manuscript's side needs the network's term frequencies). A person's score is the mean of their best
papers, weighted by 1/rank, so that one close paper counts most and sustained work still tells. After their last paper
comes one that is half as close, which keeps a single lucky paper from outranking a body of work.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from scipy import sparse

from peerlode_core.arrays import Array
from peerlode_core.text import terms
from peerlode_search.catalogue import Lists

TERM_WEIGHT = 0.5  # beside the embedding's 1
BEST_PAPERS = 20
OLD_DISCOUNT, HALF_LIFE = 0.1, 5  # the most that age takes from a paper, and the years in which it takes half of that
BAG = np.dtype([("term", "<u4"), ("weight", "<f4")])
_TERM_SPACE = 1 << 20
_RANK_WEIGHTS = 1 / np.arange(1, BEST_PAPERS + 2, dtype=np.float32)


def terms_of(title: str, abstract: str) -> Counter[str]:
    return Counter(terms(title) * 2 + terms(abstract))


def bag_of(counts: Mapping[str, int], rarity: Mapping[str, float] | None = None) -> Array:
    """Hashed terms, with weights of unit length."""
    weights = (1 + np.log(list(counts.values()))) * ([rarity[term] for term in counts] if rarity else 1)
    bag = np.empty(len(counts), BAG)
    bag["term"] = [crc32(term.encode()) % _TERM_SPACE for term in counts]
    bag["weight"] = weights / (np.linalg.norm(weights) or 1)
    return bag


class Texts(NamedTuple):
    vectors: Array  # without an encoder, it has no columns
    bags: sparse.csr_array

    @classmethod
    def of(cls, vectors: Array, bags: Sequence[Array]) -> Self:
        starts, entries = Lists.of(np.array([len(bag) for bag in bags], int), np.concatenate([np.zeros(0, BAG), *bags]))
        columns = entries["weight"].copy(), entries["term"].astype(np.int32), starts.astype(np.int32)
        return cls(vectors, sparse.csr_array(columns, (len(bags), _TERM_SPACE)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.vectors for part in parts]), sparse.vstack([part.bags for part in parts], "csr")
        )

    def row(self, number: int) -> Self:
        return type(self)(self.vectors[number : number + 1], self.bags[number : number + 1])


class Expertise:
    """`written` lists each person's places in `papers`; `ages` are the papers', in years."""

    def __init__(self, papers: Texts, written: Lists, ages: Array) -> None:
        self._vectors, self._bags, self._postings = papers.vectors, papers.bags, papers.bags.T.tocsr()
        self.written = written
        self._freshness = (1 - OLD_DISCOUNT * (1 - 0.5 ** (ages / HALF_LIFE))).astype(np.float32)

    @property
    def is_embedded(self) -> bool:
        return bool(self._vectors.size)

    def similarities(self, asked: Texts) -> Array:
        """A row for each text, a column for each paper; from 0 to 1."""
        return self._blend(asked, (asked.bags @ self._postings).toarray(), slice(None))

    def having(self, phrase: str) -> Array:
        """A mask of the papers that have all of a phrase's terms."""
        wanted = np.unique(bag_of(terms_of(phrase, ""))["term"])
        return np.asarray(((self._postings[wanted] > 0).sum(0) == len(wanted)) & bool(len(wanted)))

    def scores(self, similarities: Array) -> Array:
        """A column for each person. One without papers has zeros."""
        padded = np.pad(similarities, ((0, 0), (0, 1)))
        scores = np.zeros((len(padded), len(self.written.lengths)), np.float32)
        for people, papers, weights in self._shelves:
            best = np.sort(padded[:, papers])[:, :, : -BEST_PAPERS - 1 : -1]
            scores[:, people] = np.einsum("mpr,pr->mp", best, weights)
        return scores

    def evidence(self, asked: Texts, people: Array, count: int) -> list[list[tuple[int, float]]]:
        """For each person, the places and similarities of their papers that are closest to one text."""
        starts, papers = self.written.take(people)
        found = self._blend(asked, (self._bags[papers] @ asked.bags.toarray()[0])[None], papers)[0]
        bests = (start + np.argsort(-found[start:end], kind="stable")[:count] for start, end in pairwise(starts))
        return [[(int(papers[one]), float(found[one])) for one in best if found[one] > 0] for best in bests]

    def _blend(self, asked: Texts, by_terms: Array, papers: Array | slice) -> Array:
        if self.is_embedded:
            by_meaning = np.maximum(asked.vectors @ self._vectors[papers].T, 0)
            return np.asarray((by_meaning + TERM_WEIGHT * by_terms) / (1 + TERM_WEIGHT) * self._freshness[papers])
        return np.asarray(by_terms * self._freshness[papers])

    @cached_property
    def _shelves(self) -> list[tuple[Array, Array, Array]]:
        """People with about as many papers are scored together, padded with a paper that fits nothing."""
        shelves, lengths = [], self.written.lengths
        widths = (2 ** np.ceil(np.log2(np.maximum(lengths, 1)))).astype(int) * (lengths > 0)
        for width in np.unique(widths[widths > 0]):
            people = np.flatnonzero(widths == width)
            papers, counts = np.full((len(people), width), -1), np.minimum(lengths[people], BEST_PAPERS)
            papers[np.arange(width) < lengths[people, None]] = self.written.take(people).values
            ranks = np.arange(min(width, BEST_PAPERS))
            weights = _RANK_WEIGHTS[ranks] * (ranks < counts[:, None])
            weights[np.arange(len(people)), counts - 1] += _RANK_WEIGHTS[counts] / 2
            shelves.append((people, papers, weights / np.cumsum(_RANK_WEIGHTS)[counts, None]))
        return shelves
