"""A Gibbs chain's state: each token's topic and author, and the counts that follow from them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from peerlode_topic_model.sampling.corpus import Array, Corpus

LANES = 16  # rows of counts are padded to whole vectors


class Counts(NamedTuple):
    word_topic: Array
    row_topic: Array
    venue_topic: Array


@dataclass
class State:
    topics: Array  # int16
    slots: Array  # int16: a place in the paper's author list, so that it outlives a merge or a split of people
    counts: Counts

    @classmethod
    def of(cls, corpus: Corpus, topic_count: int, topics: Array, slots: Array) -> Self:
        width = padded(topic_count)
        lengths = np.repeat(np.diff(corpus.word_starts), np.diff(corpus.author_starts))
        counts = Counts(
            aligned_zeros(corpus.word_count, width, _narrowest(np.bincount(corpus.words))),
            aligned_zeros(corpus.author_count, width, _narrowest(np.bincount(corpus.authors, lengths))),
            aligned_zeros(corpus.venue_count, width, np.int32),
        )
        _tally(
            corpus.words, corpus.word_starts, corpus.authors, corpus.author_starts, corpus.venues, topics, slots, counts
        )
        return cls(topics, slots, counts)

    @classmethod
    def random(cls, corpus: Corpus, topic_count: int, seed: int) -> Self:
        return cls.of(corpus, topic_count, *random_assignments(corpus, topic_count, seed))


def random_assignments(corpus: Corpus, topic_count: int, seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    team = np.repeat(np.diff(corpus.author_starts).astype(np.int16), np.diff(corpus.word_starts))
    return random.integers(topic_count, size=corpus.tokens, dtype=np.int16), random.integers(team, dtype=np.int16)


def padded(topics: int) -> int:
    return -(-topics // LANES) * LANES


def aligned_zeros(rows: int, width: int, dtype: DTypeLike) -> Array:
    """No vector straddles two cache lines."""
    memory = np.zeros(rows * width + 64, dtype)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    return memory[skip : skip + rows * width].reshape(rows, width)


def aligned_copy(array: Array, dtype: DTypeLike) -> Array:
    copy = aligned_zeros(1, array.size, dtype).reshape(array.shape)
    copy[:] = array
    return copy


def _narrowest(most_possible: Array) -> DTypeLike:
    """Sampling waits on memory, so counts that cannot pass 16 bits get no more."""
    return np.uint16 if most_possible.max(initial=0) < 1 << 16 else np.int32


@njit(cache=True, nogil=True)
def _tally(
    words: Array,
    word_starts: Array,
    rows: Array,
    row_starts: Array,
    venues: Array,
    topics: Array,
    slots: Array,
    counts: Counts,
) -> None:
    for paper in range(len(venues)):
        for token in range(word_starts[paper], word_starts[paper + 1]):
            topic, row = topics[token], rows[row_starts[paper] + slots[token]]
            counts.word_topic[words[token], topic] += 1
            counts.row_topic[row, topic] += 1
            counts.venue_topic[venues[paper], topic] += 1
