"""How much two groups' clues overlap, channel by channel."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from peerlode_core.arrays import Array
from peerlode_disambiguator.identity.clues import Channel

MEASURES = "cosine", "shared", "rarest", "covered", "typical", "lesser", "greater"
_CHANNELS, _MEASURES = len(Channel), len(MEASURES)


def overlaps(counts: csr_array, sizes: Array, weights: Array, channels: Array, small: Array, large: Array) -> Array:
    """`[pair, channel, measure]`, for pairs sorted by `large`. `counts[group, code]` is a number of mentions.

    shared   the weight of the codes in common        covered  the share of the small group's weight that is in common
    rarest   the largest of those weights             typical  the same, by how many large-group mentions have each
    lesser, greater   each group's whole weight, which tells an absence of overlap from an absence of data
    """
    return _overlaps(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.int32),
        counts.data,
        sizes,
        weights,
        channels,
        small,
        large,
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _overlaps(
    starts: Array,
    codes: Array,
    counts: Array,
    sizes: Array,
    weights: Array,
    channels: Array,
    small: Array,
    large: Array,
) -> Array:
    norms, masses = np.zeros((len(sizes), _CHANNELS)), np.zeros((len(sizes), _CHANNELS))
    needed = np.zeros(len(sizes), np.bool_)
    for pair in range(len(small)):
        needed[small[pair]] = needed[large[pair]] = True
    for group in range(len(sizes)):
        for entry in range(starts[group], starts[group + 1] if needed[group] else 0):
            weight, channel = weights[codes[entry]], channels[codes[entry]]
            norms[group, channel] += counts[entry] * weight * weight
            masses[group, channel] += counts[entry] * weight

    out = np.zeros((len(small), _CHANNELS, _MEASURES), np.float32)
    held, holder = np.zeros(len(weights), np.float32), -1
    for pair in range(len(small)):
        a, b, own = small[pair], large[pair], out[pair]
        if b != holder:
            for entry in range(starts[holder], starts[holder + 1] if holder >= 0 else 0):
                held[codes[entry]] = 0
            for entry in range(starts[b], starts[b + 1]):
                held[codes[entry]] = counts[entry]
            holder = b
        for entry in range(starts[a], starts[a + 1]):
            other = held[codes[entry]]
            if other:
                weight, channel = weights[codes[entry]], channels[codes[entry]]
                own[channel, 0] += np.sqrt(counts[entry] * other) * weight * weight
                own[channel, 1] += weight * weight
                own[channel, 2] = max(own[channel, 2], weight)
                own[channel, 3] += counts[entry] * weight
                own[channel, 4] += counts[entry] * weight * other / sizes[b]
        for channel in range(_CHANNELS):
            if own[channel, 1]:
                own[channel, 0] /= np.sqrt(norms[a, channel] * norms[b, channel])
                own[channel, 3] /= masses[a, channel]
                own[channel, 4] /= masses[a, channel]
            own[channel, 5] = min(masses[a, channel], masses[b, channel])
            own[channel, 6] = max(masses[a, channel], masses[b, channel])
    return out
