"""Title vectors, and the embedded deployment's index of them: a scan of their sign bits picks those to compare."""

import numpy as np

from peerlode_core.arrays import Array
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter

TOKENS = 128  # of a title or a query
SHORTLISTED = 3  # for each neighbour that is wanted
BLOCK = 6  # 64-bit words of signs, which hold the usual 384
LIGHT = 0.45  # of the query's components, whose signs say little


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


def _bits(truths: Array) -> Array:
    """Each row as whole blocks of words."""
    words = np.zeros((len(truths), -(-truths.shape[1] // (64 * BLOCK)) * 8 * BLOCK), np.uint8)
    words[:, : -(-truths.shape[1] // 8)] = np.packbits(truths, axis=1)
    return words.view(np.uint64)


class TitleVectors:
    """Papers' ids are dense, so a vector is kept at its paper's id."""

    def __init__(self, size: int, width: int) -> None:
        self._vectors = np.zeros((size, width), np.int8)
        self._signs = np.zeros((size, _bits(np.zeros((0, width), bool)).shape[1]), np.uint64)
        self._scales = np.zeros(size, np.float32)  # 1/length, or 0 where there is no vector

    def with_vectors(self, ids: Array, vectors: Array) -> "TitleVectors":
        """This index, or a larger copy if the ids need one: searches that are under way keep arrays of one size."""
        index, size = self, len(self._scales)
        if ids.max() >= size:
            index = TitleVectors(max(int(ids.max()) + 1, size + size // 4), vectors.shape[1])
            if size:
                index._vectors[:size], index._scales[:size] = self._vectors, self._scales
                index._signs[:size] = self._signs
        index._vectors[ids], index._signs[ids], index._scales[ids] = vectors, _bits(vectors > 0), _scales(vectors)
        return index

    def vectors(self, ids: Array) -> tuple[Array, Array]:
        ids = ids[ids < len(self._scales)]
        ids = ids[self._scales[ids] > 0]
        return ids, self._vectors[ids]

    def nearest(self, vector: Array, catalogue: Catalogue, admitted: Filter, limit: int) -> tuple[Array, Array]:
        from peerlode_search import kernels

        among = catalogue.ids if admitted == Filter() else admitted.ids(catalogue)
        among, sizes = among[: np.searchsorted(among, among.dtype.type(len(self._scales)))], np.abs(vector)
        signs, telling = _bits(np.array([vector > 0, sizes >= np.sort(sizes)[int(LIGHT * len(sizes))]]))
        ids = kernels.shortlist(self._signs, among, signs, telling, int(SHORTLISTED * limit))
        found = kernels.products(self._vectors, self._scales, ids, vector) * _scales(vector[None])
        best = found > (np.partition(found, -limit - 1)[-limit - 1] if len(found) > limit else -1)
        return ids[best], found[best]
