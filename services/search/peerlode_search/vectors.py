"""Title vectors, and the embedded deployment's index of them: a scan of their sign bits picks those to compare."""

import numpy as np

from peerlode_core.arrays import Array
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter

TOKENS = 128  # of a title or a query
SHORTLISTED = 1.6  # for each neighbour that is wanted


def quantised(vectors: Array) -> Array:
    """A byte for each component. Only the direction is kept."""
    return np.asarray(np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True))), np.int8)


def centre(vectors: Array) -> Array:
    """The mean direction of quantised vectors."""
    total = _scales(vectors) @ vectors
    return np.asarray(total / (np.linalg.norm(total) or 1))


def cosines(vectors: Array, vector: Array) -> Array:
    return np.asarray(vectors @ vector.astype(np.float32) * _scales(vectors) * _scales(vector[None]))


def _scales(vectors: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32) ** -0.5, np.float32)


def _signs(vectors: Array) -> Array:
    """A column for each vector, so that a scan reads whole rows."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T


class TitleVectors:
    """Papers' ids are dense, so a vector is kept at its paper's id."""

    def __init__(self, size: int, width: int) -> None:
        self._vectors = np.zeros((size, width), np.int8)
        self._signs = np.zeros((-(-width // 64), size), np.uint64)
        self._scales = np.zeros(size, np.float32)  # 1/length, or 0 where there is no vector

    def with_vectors(self, ids: Array, vectors: Array) -> "TitleVectors":
        """This index, or a larger copy if the ids need one: searches that are under way keep arrays of one size."""
        index, size = self, len(self._scales)
        if ids.max() >= size:
            index = TitleVectors(max(int(ids.max()) + 1, size + size // 4), vectors.shape[1])
            if size:
                index._vectors[:size], index._scales[:size] = self._vectors, self._scales
                index._signs[:, :size] = self._signs
        index._vectors[ids], index._signs[:, ids], index._scales[ids] = vectors, _signs(vectors), _scales(vectors)
        return index

    def vectors(self, ids: Array) -> tuple[Array, Array]:
        ids = ids[ids < len(self._scales)]
        ids = ids[self._scales[ids] > 0]
        return ids, self._vectors[ids]

    def nearest(self, vector: Array, catalogue: Catalogue, admitted: Filter, limit: int) -> tuple[Array, Array]:
        among = catalogue.ids if admitted == Filter() else catalogue.ids[admitted.papers(catalogue)]
        ids, size = among[: np.searchsorted(among, len(self._scales))], int(SHORTLISTED * limit)
        if len(ids) > size:
            distances = np.zeros(len(self._scales), np.uint16)
            for row, bits in zip(self._signs, _signs(vector[None])[:, 0], strict=True):
                distances += np.bitwise_count(row ^ bits)
            distances = distances.take(ids).astype(np.int32)  # which partitions five times as fast
            ids = ids[np.flatnonzero(distances <= np.partition(distances, size)[size])]
        if not len(ids := ids[self._scales[ids] > 0]):
            return ids, np.zeros(0)
        unit = vector * _scales(vector[None])
        found = np.einsum("ij,j->i", self._vectors.take(ids, 0), unit, dtype=np.float32) * self._scales[ids]
        best = found > np.partition(found, -limit - 1)[-limit - 1] if len(found) > limit else slice(None)
        return ids[best], found[best]
