"""The assignment solver beside OR-Tools' min-cost flow on every pair, which is how OpenReview's matcher works."""

import time

import numpy as np

from peerlode_search.reviewing.solver.fair import best_for_worst
from peerlode_search.reviewing.solver.problem import Problem
from peerlode_search.reviewing.solver.total import best_total

PAPERS, REVIEWERS, SEATS, MOST = 5000, 3000, 3, 6
COST_SCALE = 10_000


def generated(papers: int, reviewers: int, most: int, least: int = 0) -> Problem:
    """Subjects are unevenly popular, differently so on the two sides, and some reviewers suit everything."""
    random, subjects = np.random.default_rng(0), 40
    centres = random.normal(size=(subjects, 48))

    def vectors(count: int) -> np.ndarray:
        own = random.choice(subjects, count, p=random.dirichlet(np.full(subjects, 2.0)))
        found = centres[own] + random.normal(size=(count, 48))
        return (found / np.linalg.norm(found, axis=1, keepdims=True)).astype(np.float32)

    values = 0.3 + 0.4 * vectors(papers) @ vectors(reviewers).T + random.normal(0, 0.04, reviewers).astype(np.float32)
    allowed = random.random(values.shape, np.float32) > 0.03
    return Problem(values, allowed, np.full(papers, SEATS), np.full(reviewers, least), np.full(reviewers, most))


def dense_flow(problem: Problem) -> np.ndarray:
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    (height, width), (papers, reviewers), flow = problem.values.shape, np.nonzero(problem.allowed), SimpleMinCostFlow()
    costs = np.rint(problem.values[papers, reviewers] * -COST_SCALE).astype(np.int64)
    arcs = flow.add_arcs_with_capacity_and_unit_cost(papers, height + reviewers, np.ones_like(costs), costs)
    sinks = np.full(width, height + width)
    flow.add_arcs_with_capacity_and_unit_cost(height + np.arange(width), sinks, problem.most, np.zeros(width, int))
    flow.set_nodes_supplies(np.arange(height), problem.seats)
    flow.set_node_supply(height + width, -int(problem.seats.sum()))
    assert flow.solve() == flow.OPTIMAL
    taken = flow.flows(arcs) > 0
    return problem.mask(papers[taken], reviewers[taken])


def main() -> None:
    solvers = {
        "total": lambda problem: best_total(problem).chosen,
        "fair": lambda problem: best_for_worst(problem, np.zeros(PAPERS), problem.seats),
        "dense min-cost flow": dense_flow,
    }
    seconds, totals = {}, {}
    for name, solve in solvers.items():
        problem, began = generated(PAPERS, REVIEWERS, MOST), time.process_time()
        chosen = solve(problem)
        seconds[name], totals[name] = time.process_time() - began, problem.values[chosen].sum(dtype=float)
        assert problem.holds(chosen)
        worst = (problem.values * chosen).sum(1).min() / SEATS
        print(f"{name}: {seconds[name]:.1f} s of processor time, total {totals[name]:.2f}, worst paper {worst:.4f}")
    ratio, share = seconds["dense min-cost flow"] / seconds["total"], totals["total"] / totals["dense min-cost flow"]
    print(f"{PAPERS:,} × {REVIEWERS:,} × {SEATS}: {seconds['total']:.1f} s (target 30)")
    print(f"{ratio:.1f} times as fast (target 2), with {share:.4%} of the peer's total (target 99.9%)")


if __name__ == "__main__":
    main()
