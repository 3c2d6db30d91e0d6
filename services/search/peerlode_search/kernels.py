"""The inner loops of every search. They are compiled, and let other threads run meanwhile.

Importing this module compiles them, or loads them from Numba's cache, so it is imported only where it is used.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from peerlode_core.arrays import Array
from peerlode_search.vectors import BLOCK

F = TypeVar("F", bound=Callable[..., Any])
_AHEAD = 8  # rows that are fetched before they are needed
_LINE = 64  # bytes


def _compiled(arguments: str) -> Callable[[F], F]:
    return cast(Callable[[F], F], numba.njit(f"({arguments})", cache=True, nogil=True))


def _count_ones(_: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _fetch_early(_: Any, address: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer, number = ir.PointerType(ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), number(0), number(3), number(1)])

    return numba.void(numba.uint64), emit


_ones, _prefetch = intrinsic(_count_ones), intrinsic(_fetch_early)


@_compiled("u8[:, ::1], i4[::1], u8[::1], u8[::1], i8")
def shortlist(signs: Array, among: Array, sought: Array, telling: Array, size: int) -> Array:
    """At least `size` of the ids, if there are so many: those with the fewest telling bits unlike the ones sought."""
    distances, counts = np.zeros(len(among), np.int32), np.zeros(64 * len(sought) + 1, np.int32)
    for block in range(0, len(sought), BLOCK):
        for place in range(len(among)):
            row, distance = np.uint64(among[place]), 0
            for step in range(BLOCK):  # a constant, so that this loop is unrolled
                word = np.uint64(block + step)
                distance += _ones((signs[row, word] ^ sought[word]) & telling[word])
            distances[place] += distance
    for place in range(len(among)):
        counts[np.uint64(distances[place])] += 1
    farthest, taken = 0, counts[0]
    while taken < min(size, len(among)):
        farthest += 1
        taken += counts[farthest]
    found, taken = np.empty(taken + 1, np.int64), 0
    for place in range(len(among)):
        found[np.uint64(taken)] = among[place]
        taken += distances[place] <= farthest
    return found[:taken]


@_compiled("i1[:, ::1], f4[::1], i8[::1], i1[::1]")
def products(vectors: Array, scales: Array, ids: Array, sought: Array) -> Array:
    """The scaled dot product of each id's bytes with those sought."""
    found = np.empty(len(ids), np.float32)
    for place in range(len(ids)):
        ahead = vectors.ctypes.data + np.uint64(ids[min(place + _AHEAD, len(ids) - 1)] * len(sought))
        for offset in range(0, len(sought), _LINE):
            _prefetch(ahead + np.uint64(offset))
        row, total = vectors[ids[place]], np.int32(0)
        for component in range(len(sought)):
            total = np.int32(total + np.int32(row[component]) * np.int32(sought[component]))
        found[place] = total * scales[ids[place]]
    return found


@_compiled("i8[::1], f8[::1], i8[::1], i4[::1], f8[::1], i4[::1], b1[::1]")
def tally(
    rows: Array, worth: Array, starts: Array, authors: Array, shares: Array, ages: Array, admitted: Array
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """Shares each paper's worth among its authors who are admitted, by a mask over people.

    Returns those people, their totals, and their numbers of years with such a paper; then for each authorship its
    row, its person and its credit.
    """
    size = 0
    for row in rows:
        size += starts[row + 1] - starts[row]
    places, count, used = np.zeros(len(admitted), np.int32), 0, 0  # a place is counted from 1
    people, totals, years = np.empty(size, np.int64), np.zeros(size), np.zeros(size, np.uint64)
    papers, owners, credits = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
    for paper, row in enumerate(rows):
        for slot in range(starts[row], starts[row + 1] if worth[paper] > 0 else 0):
            person, credit = authors[slot], worth[paper] * shares[slot]
            if admitted[person]:
                if not places[person]:
                    people[count] = person
                    count += 1
                    places[person] = count
                totals[places[person] - 1] += credit
                years[places[person] - 1] |= np.uint64(1) << np.uint64(ages[row])
                papers[used], owners[used], credits[used] = row, person, credit
                used += 1
    spans = np.empty(count)
    for place in range(count):
        spans[place] = _ones(years[place])
    return people[:count], totals[:count], spans, papers[:used], owners[:used], credits[:used]


@_compiled("i8[::1], i8[::1], i2[::1], f4[::1], f8[:, ::1], f8[:, ::1]")
def row_sums(firsts: Array, ends: Array, topics: Array, counts: Array, values: Array, sums: Array) -> None:
    """Adds the product of each span of sparse counts with `values`, which has a column for each topic."""
    for place in range(len(firsts)):
        ahead = firsts[min(place + _AHEAD, len(firsts) - 1)]
        _prefetch(topics.ctypes.data + np.uint64(ahead * topics.itemsize))
        _prefetch(counts.ctypes.data + np.uint64(ahead * counts.itemsize))
        for row in range(len(values)):
            total = 0.0
            for entry in range(np.uint64(firsts[place]), np.uint64(ends[place])):
                total += counts[entry] * values[row, np.uint64(topics[entry])]
            sums[row, place] += total
