"""The embedded deployment's index of title vectors: a scan of their sign bits picks those to compare in full."""

from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array

TOKENS = 128  # of a title or a query


def quantised(vectors: Array) -> Array:
    """A byte for each component. Only the direction is kept."""
    return np.asarray(np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True))), np.int8)


def _signs(vectors: Array) -> Array:
    """A column for each vector, so that a scan reads whole rows."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T


class Shortlist(NamedTuple):
    ids: Array
    vectors: Array
    scales: Array

    def nearest(self, vector: Array, limit: int) -> tuple[Array, Array]:
        """Sorted ids, and their cosines with a unit vector."""
        cosines = np.einsum("ij,j->i", self.vectors, vector, dtype=np.float32) * self.scales
        best = cosines > np.partition(cosines, -limit - 1)[-limit - 1] if len(cosines) > limit else slice(None)
        return self.ids[best], cosines[best]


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
            index._vectors[:size], index._signs[:, :size], index._scales[:size] = (
                self._vectors,
                self._signs,
                self._scales,
            )
        index._vectors[ids], index._signs[:, ids] = vectors, _signs(vectors)
        index._scales[ids] = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32) ** -0.5
        return index

    def centre(self, ids: Array) -> Array:
        """The mean direction of these papers' titles, or zeros."""
        ids = ids[ids < len(self._scales)]
        total = self._scales[ids] @ self._vectors[ids]
        return np.asarray(total / (np.linalg.norm(total) or 1))

    def shortlist(self, vector: Array, among: Array, size: int) -> Shortlist:
        """About the nearest of these sorted ids."""
        ids = among[: np.searchsorted(among, len(self._scales))]
        if len(ids) > size:
            distances = np.zeros(len(self._scales), np.uint16)
            for row, bits in zip(self._signs, _signs(vector[None])[:, 0], strict=True):
                distances += np.bitwise_count(row ^ bits)
            distances = distances.take(ids).astype(np.int32)  # which partitions five times as fast
            ids = ids[np.flatnonzero(distances <= np.partition(distances, size)[size])]
        return Shortlist(ids, self._vectors.take(ids, 0), self._scales[ids])
