"""The assignment that is best for the worst-served paper: the largest least mean value, and then the best total.

That is NP-hard, so HiGHS proves it only for a small problem. A large one climbs from the best total. Each round opens
one seat of every paper. A paper's mean then depends on one pair, so a steep penalty on the lowest means is linear, and
the best way to fill all those seats at once is again a transportation problem. The least mean never falls.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from peerlode_core.arrays import Array
from peerlode_search.reviewing.solver.problem import Problem, best_of_rows
from peerlode_search.reviewing.solver.total import best_total, transport

MOST_PAIRS_PROVED = 600
MOST_ROUNDS, PATIENCE, LEAST_GAIN = 40, 6, 1e-3
FAVOURITES = 20  # a badly served paper's best reviewers, who are considered whatever their price
_STEEPNESS = 200  # what a gain counts at the floor, against 1 far above it
_NODES = 500  # a limit on work, not on time, so that the answer is the same on any machine
_SLACK = 1e-6


@dataclass
class _Service:
    problem: Problem
    given: Array
    sizes: Array

    def of(self, chosen: Array) -> Array:
        """Infinite for a paper that nothing can be done for."""
        papers, reviewers = np.nonzero(chosen)
        totals = self.given + np.bincount(papers, self.problem.values[papers, reviewers], len(self.given))
        return np.where(self.problem.seats > 0, totals / self.sizes, np.inf)

    def ceiling(self) -> float:
        """The least mean if every paper had its favourites."""
        best = -np.sort(-self.problem.offered, 1)[:, : self.problem.seats.max()]
        totals = np.where(np.arange(best.shape[1]) < self.problem.seats[:, None], best, 0).sum(1, dtype=float)
        return float(((self.given + totals) / self.sizes)[self.problem.seats > 0].min())


def best_for_worst(
    problem: Problem, given: Array, sizes: Array, report: Callable[[float], None] = lambda _: None
) -> Array:
    """`given` is the value that each paper already has from seats outside the problem, and `sizes` all of its seats."""
    chosen, considered = best_total(problem, lambda progress: report(progress / 4))
    if not chosen.any():
        return chosen
    service = _Service(problem, given, np.maximum(sizes, 1))
    chosen = _climb(service, chosen, considered, lambda progress: report((1 + 3 * progress) / 4))
    if np.isfinite(problem.offered).sum() <= MOST_PAIRS_PROVED:
        for raises_floor in True, False:
            floor = service.of(chosen).min()
            found = _branch(service, floor, raises_floor)
            chosen = found if problem.holds(found) and service.of(found).min() >= floor - 2 * _SLACK else chosen
    return chosen


def _climb(service: _Service, chosen: Array, considered: Array, report: Callable[[float], None]) -> Array:
    problem, ceiling, random = service.problem, service.ceiling(), np.random.default_rng(0)
    considered = considered | best_of_rows(problem.offered, FAVOURITES) & (service.of(chosen) < ceiling)[:, None]
    (papers, reviewers), floors = np.nonzero(considered), list[float]()
    values = problem.values[papers, reviewers]
    for done in range(MOST_ROUNDS):
        report(done / MOST_ROUNDS)
        means, held = service.of(chosen), chosen[papers, reviewers]
        floors.append(floor := means.min())
        if floor >= ceiling - _SLACK or (done >= PATIENCE and floor - floors[-1 - PATIENCE] < LEAST_GAIN):
            break
        # The badly served give up their weakest reviewer every other round, and otherwise a paper gives up any.
        lots = np.where((means < ceiling)[papers] & (done % 2 == 0), values, random.random(len(values)))[held]
        order = np.flatnonzero(held)[np.lexsort((lots, papers[held]))]
        opened = order[np.unique(papers[order], return_index=True)[1]]
        held[opened] = False
        before = np.zeros(len(means))
        before[papers[opened]] = values[opened]
        after = means[papers] + (values - before[papers]) / service.sizes[papers]
        pairs = ~held & (after >= floor - 1e-9)
        reach = min(ceiling - floor, (np.quantile(means[np.isfinite(means)], 0.1) - floor) + 0.01) / 4
        worth = values - _STEEPNESS * reach * service.sizes[papers] * np.exp(np.minimum((floor - after) / reach, 0))
        loads = np.bincount(reviewers[held], minlength=len(problem.most))
        rest = replace(
            problem,
            seats=np.minimum(problem.seats, 1),
            least=np.maximum(problem.least - loads, 0),
            most=problem.most - loads,
        )
        held[np.flatnonzero(pairs)[transport(rest, papers[pairs], reviewers[pairs], worth[pairs])[0]]] = True
        chosen = problem.mask(papers[held], reviewers[held])
    return chosen


def _branch(service: _Service, floor: float, raises_floor: bool) -> Array:
    """The highest floor, or else the best total above the given one. Nothing is chosen if HiGHS finds no answer."""
    problem = service.problem
    papers, reviewers = np.nonzero(np.isfinite(problem.offered))
    (by_paper, by_reviewer), values = problem.sums(papers, reviewers), problem.values[papers, reviewers]
    rows, zeros, ones = np.flatnonzero(problem.seats), np.zeros(len(papers)), np.ones(len(papers))
    served = sparse.csr_array(by_paper * values)[rows], -service.sizes[rows, None]
    found = milp(  # the last variable is the floor
        np.append(zeros, -1) if raises_floor else np.append(-values, 0),
        constraints=LinearConstraint(
            sparse.block_array([[by_paper, None], [by_reviewer, None], served]),
            np.concatenate([problem.seats, problem.least, -service.given[rows]]),
            np.concatenate([problem.seats, problem.most, np.full(len(rows), np.inf)]),
        ),
        integrality=np.append(ones, 0),
        bounds=Bounds(np.append(zeros, floor - _SLACK), np.append(ones, np.inf)),
        options={"node_limit": _NODES, "mip_rel_gap": _SLACK},
    )
    taken = zeros > 0 if found.x is None else found.x[:-1] > 0.5
    return problem.mask(papers[taken], reviewers[taken])
