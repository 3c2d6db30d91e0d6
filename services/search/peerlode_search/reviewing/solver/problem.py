"""The assignment problem. An answer is a mask with a row for each paper and a column for each reviewer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from peerlode_core.arrays import Array


@dataclass(frozen=True)
class Problem:
    values: Array
    allowed: Array
    seats: Array  # of each paper, to be filled exactly
    least: Array  # each reviewer's load
    most: Array

    @cached_property
    def offered(self) -> Array:
        """The values, with minus infinity for a pair that cannot be chosen."""
        usable = self.allowed & (self.most > 0) & (self.seats > 0)[:, None]
        return np.where(usable, self.values, -np.inf).astype(np.float32)

    def holds(self, chosen: Array) -> bool:
        loads = chosen.sum(0)
        is_within = (self.least <= loads).all() and (loads <= self.most).all()
        return bool(is_within and (chosen.sum(1) == self.seats).all() and not (chosen & ~self.allowed).any())

    def sums(self, papers: Array, reviewers: Array) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The matrices that add up these pairs by paper and by reviewer."""
        ones, pairs = np.ones(len(papers)), np.arange(len(papers))
        return (
            sparse.csr_array((ones, (papers, pairs)), (len(self.seats), len(pairs))),
            sparse.csr_array((ones, (reviewers, pairs)), (len(self.most), len(pairs))),
        )

    def mask(self, papers: Array, reviewers: Array) -> Array:
        chosen = np.zeros(self.allowed.shape, bool)
        chosen[papers, reviewers] = True
        return chosen


def best_of_rows(values: Array, count: int) -> Array:
    """A mask of each row's largest finite values."""
    if count >= values.shape[1]:
        return np.asarray(np.isfinite(values))
    best = np.argpartition(values, -count, 1)[:, -count:]
    mask = np.zeros(values.shape, bool)
    np.put_along_axis(mask, best, np.isfinite(np.take_along_axis(values, best, 1)), 1)
    return mask
