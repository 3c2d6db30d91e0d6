"""Papers as flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NO_VENUE = 0
_LISTS_A_PART = 2048


def starts_of(lengths: Array) -> Array:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owners(starts: Array) -> Array:
    """For each element of a ragged array, the list that it belongs to."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def in_parts(starts: Array) -> Iterator[tuple[slice, Array, int]]:
    """A ragged array in parts that fit a cache: each part's span, its elements' lists from 0, and how many lists."""
    for first in range(0, len(starts) - 1, _LISTS_A_PART):
        own = starts[first : first + _LISTS_A_PART + 1]
        yield slice(own[0], own[-1]), owners(own), len(own) - 1


def spans(starts: Array, chosen: Array) -> Array:
    """The positions of the chosen lists' elements in a ragged array, list after list."""
    lengths = starts[chosen + 1] - starts[chosen]
    positions: Array = np.repeat(starts[chosen] - starts_of(lengths)[:-1], lengths)
    positions += np.arange(len(positions))
    return positions


def sampling_order(team_sizes: Array, seed: int) -> Array:
    """Random, because samplers draw neighbouring papers at once; then like teams together, for predictable loops."""
    order = np.random.default_rng(seed).permutation(len(team_sizes))
    return order[np.lexsort((team_sizes[order], np.arange(len(order)) // 1024))]


@dataclass(frozen=True)
class Corpus:
    """Paper d has the words `words[word_starts[d]:word_starts[d + 1]]`, and authors likewise."""

    words: Array  # int32
    word_starts: Array  # int64
    authors: Array  # int32
    author_starts: Array  # int64
    venues: Array  # int32, NO_VENUE or from 1 up
    word_count: int
    author_count: int
    venue_count: int  # with NO_VENUE

    @property
    def papers(self) -> int:
        return len(self.venues)

    @property
    def tokens(self) -> int:
        return len(self.words)

    def with_papers(self, chosen: Array) -> Self:
        return replace(
            self,
            words=self.words[spans(self.word_starts, chosen)],
            word_starts=starts_of(np.diff(self.word_starts)[chosen]),
            authors=self.authors[spans(self.author_starts, chosen)],
            author_starts=starts_of(np.diff(self.author_starts)[chosen]),
            venues=self.venues[chosen],
        )

    def with_tokens(self, kept: Array) -> Self:
        lengths = [
            np.bincount(papers[kept[span]], minlength=count) for span, papers, count in in_parts(self.word_starts)
        ]
        return replace(
            self, words=self.words[kept], word_starts=starts_of(np.concatenate([np.zeros(0, int), *lengths]))
        )

    def cut(self, parts: int) -> Array:
        """Bounds of at most `parts` ranges of papers, with about as many tokens in each."""
        inner = np.searchsorted(self.word_starts, np.linspace(0, self.tokens, parts + 1)[1:-1])
        return np.unique(np.concatenate(([0], inner, [self.papers])))
