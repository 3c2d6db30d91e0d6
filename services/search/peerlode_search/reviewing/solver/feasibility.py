"""Whether any assignment exists, and if none does, the papers and reviewers that block.

One exists if the seats can be filled within the maximum loads, and the minimum loads met within the seats: then the
pairs of those two flows hold one that does both (Mendelsohn and Dulmage). Each test is a maximum flow.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from peerlode_core.arrays import Array
from peerlode_search.reviewing.solver.problem import Problem, best_of_rows

_SPARE_ARCS = 8


class Flow(NamedTuple):
    """From the rows of a mask to its columns."""

    pairs: Array
    shortfall: int
    short: Array  # the rows that together want more than they can get: Hall's condition fails for them
    full: Array  # the columns that those rows have used up


def fill_seats(problem: Problem) -> Flow:
    return _flow(problem.allowed, problem.seats, problem.most)


def meet_least_loads(problem: Problem) -> Flow:
    return _flow(problem.allowed.T, problem.least, problem.seats)


def is_feasible(problem: Problem) -> bool:
    return not (fill_seats(problem).shortfall or meet_least_loads(problem).shortfall)


def _flow(allowed: Array, wanted: Array, capacities: Array) -> Flow:
    """Works on a few of the allowed pairs, and adds more only where they cross the minimum cut."""
    arcs, random = np.zeros(allowed.shape, bool), np.random.default_rng(0)
    flow = Flow(arcs.copy(), int(wanted.sum()), np.flatnonzero(wanted), np.flatnonzero(capacities == 0))
    count = int(wanted.max(initial=0)) + _SPARE_ARCS
    while flow.shortfall:
        crossing = allowed[flow.short] & ~arcs[flow.short]
        crossing[:, flow.full] = False
        if not crossing.any():
            break
        lots = np.where(crossing, random.random(crossing.shape, np.float32), np.float32(-np.inf))
        arcs[flow.short] |= best_of_rows(lots, count)
        flow, count = _maximum(arcs, wanted, capacities), count * 2
    return flow


def _maximum(arcs: Array, wanted: Array, capacities: Array) -> Flow:
    (height, width), (rows, columns) = arcs.shape, np.nonzero(arcs)
    source, sink = height + width, height + width + 1
    tails = np.concatenate([np.full(height, source), rows, height + np.arange(width)])
    heads = np.concatenate([np.arange(height), height + columns, np.full(width, sink)])
    limits = np.concatenate([wanted, np.ones(len(rows)), capacities]).astype(np.int32)
    graph = sparse.csr_array((limits, (tails.astype(np.int32), heads.astype(np.int32))), (sink + 1, sink + 1))
    found = maximum_flow(graph, source, sink)
    reached = breadth_first_order((graph - found.flow) > 0, source, return_predecessors=False)
    pairs = np.zeros(arcs.shape, bool)
    pairs[(found.flow[:height, height:source] > 0).nonzero()] = True
    full = np.union1d(reached[(reached >= height) & (reached < source)] - height, np.flatnonzero(capacities == 0))
    return Flow(pairs, int(wanted.sum() - found.flow_value), np.sort(reached[reached < height]), full)
