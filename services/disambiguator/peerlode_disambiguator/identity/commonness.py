"""How common a name is in research at large, which no small corpus could tell."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from peerlode_disambiguator.identity.names import Name

BUCKETS = 1 << 19
_STEPS = 16  # to a factor of e
_LEAST = 2  # a name seen once is as rare as one never seen


@dataclass(frozen=True, eq=False)
class Commonness:
    """For hashed name parts, the logarithm of how many different names have that part. It holds no names."""

    table: NDArray[np.uint8]

    @classmethod
    def of(cls, names: Iterable[Name]) -> Self:
        distinct = {(name.first, name.last) for name in names if len(name.first) > 1}
        buckets = [_bucket(part) for first, last in distinct for part in (first, first[0], f" {last}")]
        counts = np.bincount(buckets, minlength=BUCKETS)
        return cls((np.log(np.maximum(counts, _LEAST) / _LEAST) * _STEPS).round().astype(np.uint8))

    def of_first(self, first: str) -> float:
        return float(self.table[_bucket(first)]) / _STEPS

    def of_last(self, last: str) -> float:
        return float(self.table[_bucket(f" {last}")]) / _STEPS

    def surprise(self, first: str, last: str) -> float:
        """How unlikely two strangers are to both have a co-author of this name: about 2 for Y. Wang, 9 at most."""
        return 9.5 - 0.75 * math.log1p(math.exp(self.of_first(first) + self.of_last(last) - 5))


def _bucket(part: str) -> int:
    return crc32(part.encode()) % BUCKETS
