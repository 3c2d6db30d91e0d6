"""Numbers filed under keys, as three arrays. The graph and the expertise index are both made of these."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from peerlode_core.arrays import Array, places, ranges


class Postings(NamedTuple):
    keys: Array  # sorted and distinct
    starts: Array
    values: Array

    @classmethod
    def of(cls, keys: ArrayLike, values: ArrayLike) -> Self:
        """A key's values keep their order."""
        keys = np.asarray(keys, None if isinstance(keys, np.ndarray) else np.int64)
        order = np.argsort(keys, kind="stable")
        keys, values = keys[order], np.asarray(values, np.int32)[order]
        del order
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))[: len(keys) + 1]
        return cls(keys[starts[:-1]], starts.astype(np.int32), values)

    @classmethod
    def named(cls, name: str, arrays: Mapping[str, Array]) -> Self:
        return cls(*(arrays[f"{name}_{part}"] for part in cls._fields))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}_{part}": array for part, array in self._asdict().items()}

    def pairs(self) -> tuple[Array, Array]:
        return np.repeat(self.keys, np.diff(self.starts)), self.values

    def at(self, key: int) -> Array:
        place = self.keys.searchsorted(self.keys.dtype.type(key))
        if place == len(self.keys) or self.keys[place] != key:
            return self.values[:0]
        return self.values[self.starts[place] : self.starts[place + 1]]

    def sizes(self, keys: ArrayLike) -> Array:
        found, present = self._places(keys)
        sizes = np.zeros(len(present), np.int64)
        sizes[present] = self.starts[found + 1] - self.starts[found]
        return sizes

    def under(self, keys: ArrayLike) -> tuple[Array, Array]:
        """Two columns: a place in `keys`, and a value of that key."""
        found, present = self._places(keys)
        sizes = self.starts[found + 1] - self.starts[found]
        return np.repeat(np.flatnonzero(present), sizes), self.values[ranges(self.starts[found], sizes)]

    def spread(self, keys: ArrayLike, weights: Array, size: int) -> Array:
        """For each number below `size`, the sum of the weights of the keys that it is filed under."""
        which, values = self.under(keys)
        return np.bincount(values, weights[which], size).astype(np.float64, copy=False)

    def _places(self, keys: ArrayLike) -> tuple[Array, Array]:
        return places(self.keys, np.asarray(keys, self.keys.dtype))  # with another type, NumPy would copy all keys
