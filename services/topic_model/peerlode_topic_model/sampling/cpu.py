"""The Numba back end. A sweep is a few rounds; in each, the threads share out the papers and then the count tables.

Counts change only between rounds, so they stay exact, and a seed gives the same run on any number of threads.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from peerlode_topic_model.sampling import cpu_kernels as kernels
from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.corpus import Array, Corpus
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import LANES, State, aligned_copy, aligned_zeros, padded

ROUNDS = 32
NARROW_MOST = np.iinfo(np.uint16).max
LEAST_TOKENS_A_THREAD = 50_000  # with fewer in a sweep, waking the thread costs more than it saves
LEAST_TOKENS_TO_UNROLL = 500_000  # with fewer, compiling for the width costs more than it saves


class NumbaBackend:
    def __init__(self, corpus: Corpus, spec: Spec, state: State, threads: int) -> None:
        self._corpus, self._spec, self._state = corpus, spec, state
        self._threads = max(1, min(threads, corpus.tokens // LEAST_TOKENS_A_THREAD))
        self.name = f"numba, {self._threads} thread{'s' * (self._threads > 1)}"
        self._pool = ThreadPoolExecutor(self._threads)
        self._spare = np.empty_like(state.topics), np.empty_like(state.slots)
        alpha, beta, mu = map(np.float32, (spec.alpha, spec.beta, spec.mu))
        self._priors = kernels.Priors(spec.topics, alpha, beta, mu, spec.kind is Kind.ACT1)
        self._blocks = (0,) * (padded(spec.topics) // LANES * (corpus.tokens >= LEAST_TOKENS_TO_UNROLL))
        self._scratch = [self._new_scratch() for _ in range(self._threads)]
        self._rounds = [self._share_papers(*ends) for ends in pairwise(corpus.cut(ROUNDS).tolist())]
        self._moves = self._share_tables()
        self._counts = state.counts
        self._common_words, self._headroom = np.empty(0, np.intp), 0
        if self._blocks and state.counts.word_topic.dtype != np.uint16:
            self._narrow()

    def sweep(self, key: int, regression: Regression | None) -> None:
        corpus, spec, state = self._corpus, self._spec, self._state
        papers = corpus.words, corpus.word_starts, corpus.authors, corpus.author_starts, corpus.venues
        tokens = kernels.Tokens(*papers, state.topics, state.slots, *self._spare)
        masses = corpus.word_count * spec.beta, max(len(state.counts.venue_topic) - 1, 1) * spec.mu
        scales = aligned_zeros(4, padded(spec.topics), np.float32).reshape(2, 2, -1)
        if regression is not None:
            regression = Regression(*(aligned_copy(array, np.float32) for array in regression))
        for bounds in self._rounds:
            if self._counts is not state.counts and not self._has_headroom():
                self._counts = self.state().counts
            kernels.scale_topics(state.counts.venue_topic, *masses, spec.topics, scales)
            shared = tokens, self._counts, scales, self._priors, regression, key
            shares = zip(pairwise(bounds), self._scratch, strict=True)
            self._run([[(kernels.draw, *ends, *shared, own, self._blocks)] for ends, own in shares])
            whole = bounds[0], bounds[-1], tokens, self._counts
            self._run([[(move, *whole, low, high) for move, low, high in moves] for moves in self._moves])
        self._spare, state.topics, state.slots = (state.topics, state.slots), *self._spare

    def topics(self) -> Array:
        return self._state.topics

    def state(self) -> State:
        if self._counts is not self._state.counts:
            self._state.counts.word_topic[:] = self._counts.word_topic
        return self._state

    def _narrow(self) -> None:
        """A word too common for 16 bits is seldom so in any one topic, so the rounds work on a narrow copy of n_zw.

        They go back to the state's own table, for good, before a round that could overflow the copy.
        """
        corpus, table = self._corpus, self._state.counts.word_topic
        self._common_words = np.flatnonzero(table.sum(1) > NARROW_MOST)
        rounds = np.split(corpus.words, corpus.word_starts[[bounds[0] for bounds in self._rounds]])
        self._headroom = max(int(np.bincount(words).max(initial=0)) for words in rounds)
        if self._has_headroom():
            self._counts = self._counts._replace(word_topic=aligned_copy(table, np.uint16))

    def _has_headroom(self) -> bool:
        return int(self._counts.word_topic[self._common_words].max(initial=0)) + self._headroom <= NARROW_MOST

    def _run(self, work: Sequence[Sequence[tuple[Any, ...]]]) -> None:
        others = [self._pool.submit(_call_each, calls) for calls in work[1:]]
        _call_each(work[0])
        for other in others:
            other.result()

    def _new_scratch(self) -> kernels.Scratch:
        width = padded(self._spec.topics)
        seats = kernels.RING * int(np.diff(self._corpus.author_starts).max(initial=1))
        return kernels.Scratch(
            aligned_zeros(seats, width, np.float32),
            aligned_zeros(1, seats, np.float32)[0],
            aligned_zeros(kernels.RING * kernels.VECTORS, width, np.float32).reshape(kernels.RING, -1, width),
            aligned_zeros(1, kernels.RING, kernels.MEMBER)[0],
        )

    def _share_papers(self, first: int, last: int) -> list[int]:
        """Opening a paper costs about a token for each of its authors."""
        costs = self._corpus.word_starts[first : last + 1] + self._corpus.author_starts[first : last + 1]
        even = np.linspace(costs[0], costs[-1], self._threads + 1)[1:-1]
        return [first, *(first + np.searchsorted(costs, even)).tolist(), last]

    def _share_tables(self) -> list[list[tuple[Callable[..., None], int, int]]]:
        """Half of the threads take the words and the venues, and the rest the rows of θ."""
        counts, half = self._state.counts, max(self._threads // 2, 1)
        words = _even_ranges(counts.word_topic.sum(1), half)
        venues = _even_ranges(counts.venue_topic.sum(1), half)
        shares = [[(kernels.move_words, *w), (kernels.move_venues, *v)] for w, v in zip(words, venues, strict=True)]
        shares += [
            [(kernels.move_rows, *r)] for r in _even_ranges(counts.row_topic.sum(1), max(self._threads - half, 1))
        ]
        return shares if self._threads > 1 else [shares[0] + shares[1]]


def _call_each(calls: Sequence[tuple[Any, ...]]) -> None:
    for function, *arguments in calls:
        function(*arguments)


def _even_ranges(weights: Array, parts: int) -> list[tuple[int, int]]:
    inner = np.searchsorted(np.cumsum(weights), np.linspace(0, weights.sum(), parts + 1)[1:-1])
    return list(pairwise([0, *inner.tolist(), len(weights)]))
