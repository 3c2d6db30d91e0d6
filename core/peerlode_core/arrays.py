"""Named arrays as bytes: NumPy's .npz, which never unpickles."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def pack(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(packed)) as archive:
        return dict(archive)


def from_lines(lines: Iterable[str]) -> Array:
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)


def to_lines(array: Array) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def ranges(starts: Array, lengths: Array) -> Array:
    """Each start and the numbers that follow it, end to end."""
    return np.asarray(np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum()))


def places(ordered: Array, wanted: Array) -> tuple[Array, Array]:
    """Where the wanted values are in a sorted array, and a mask of those that are there at all."""
    found = np.searchsorted(ordered, wanted)
    present = found < len(ordered)
    present[present] = ordered[found[present]] == wanted[present]
    return found[present], present
