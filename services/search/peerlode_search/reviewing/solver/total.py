"""The assignment with the best total: a transportation problem, solved by column generation.

HiGHS sees only the pairs that look best at the reviewers' current prices. For any prices v, no assignment beats
    Σ_papers (the best `seats` of value − v) + Σ_reviewers max(v·least, v·most),
so pairs are added until the answer is as good as that bound.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from peerlode_core.arrays import Array
from peerlode_search.reviewing.solver import feasibility
from peerlode_search.reviewing.solver.problem import Problem, best_of_rows

GAP = 1e-4  # of the total
SPARE_PAIRS = 6
_TEMPERATURES = 1 / 8, 1 / 20, 1 / 50  # of the spread of the values
_SCALINGS = 30


class Best(NamedTuple):
    chosen: Array
    considered: Array


def best_total(problem: Problem, report: Callable[[float], None] = lambda _: None) -> Best:
    """The problem must be feasible."""
    considered = feasibility.fill_seats(problem).pairs | feasibility.meet_least_loads(problem).pairs.T
    if not considered.any():
        return Best(considered, considered)
    promising, progress = _promising(problem, _estimate_prices(problem))[0], 0.0
    while True:
        report(progress := (1 + progress) / 2)
        considered = considered | promising
        papers, reviewers = np.nonzero(considered)
        taken, prices = transport(problem, papers, reviewers, values := problem.values[papers, reviewers])
        total = values[taken].sum(dtype=float)
        promising, bound = _promising(problem, prices)
        if bound - total <= GAP * abs(total) or not (promising & ~considered).any():
            return Best(problem.mask(papers[taken], reviewers[taken]), considered)


def _estimate_prices(problem: Problem) -> Array:
    """Sinkhorn's scaling solves a smoothed problem in a few matrix products. Its prices are near the true ones."""
    spread = float(np.ptp(problem.values)) or 1
    prices, tiny = np.zeros(len(problem.most), np.float32), np.float32(1e-15)
    for temperature in np.array(_TEMPERATURES, np.float32) * spread:
        gains = problem.offered - prices
        gains -= np.nan_to_num(gains.max(1, keepdims=True), neginf=0)
        weights = np.exp(np.maximum(gains / temperature, -30))
        free, scales = np.exp(np.clip(prices / temperature, -30, 30)), np.ones_like(prices)
        for _ in range(_SCALINGS):
            demand = (problem.seats / (weights @ scales + tiny)).astype(np.float32) @ weights + tiny
            scales = np.clip(np.clip(free, problem.least / demand, problem.most / demand), 1e-9, 1e9).astype(np.float32)
        prices -= temperature * np.log(scales)
    return prices


def _promising(problem: Problem, prices: Array) -> tuple[Array, float]:
    """Each paper's and each reviewer's best pairs at these prices, and the bound."""
    gains, deepest = problem.offered - prices.astype(np.float32), int(problem.seats.max())
    pairs = best_of_rows(gains, deepest + SPARE_PAIRS)
    best = -np.sort(-np.partition(gains, -deepest, 1)[:, -deepest:], 1)
    bound = best[np.arange(deepest) < problem.seats[:, None]].sum(dtype=float)
    last = np.nan_to_num(best[np.arange(len(best)), problem.seats - 1], neginf=0)
    share = int(max(problem.seats.sum() / len(prices), problem.least.max()))
    pairs |= best_of_rows(np.ascontiguousarray((gains - last[:, None]).T), share + SPARE_PAIRS).T
    return pairs, bound + np.maximum(prices * problem.least, prices * problem.most).sum()


def transport(problem: Problem, papers: Array, reviewers: Array, values: Array) -> tuple[Array, Array]:
    """Which of these pairs to take, and the reviewers' prices. Every vertex of this polytope is integral."""
    (by_paper, by_reviewer), count = problem.sums(papers, reviewers), len(problem.most)
    found = linprog(  # each load is a variable too
        np.concatenate([-values, np.zeros(count)]),
        A_eq=sparse.block_array([[by_paper, None], [by_reviewer, -sparse.eye_array(count)]]),
        b_eq=np.concatenate([problem.seats, np.zeros(count)]),
        bounds=np.vstack([np.tile([0, 1], (len(papers), 1)), np.column_stack([problem.least, problem.most])]),
        method="highs-ds",
        options={"presolve": False, "simplex_dual_edge_weight_strategy": "devex"},
    )
    return found.x[: len(papers)] > 0.5, -found.eqlin.marginals[len(problem.seats) :]
