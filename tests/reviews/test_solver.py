from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.solver import generated
from peerlode_search.reviewing.solver import feasibility
from peerlode_search.reviewing.solver.cover import smallest_cover
from peerlode_search.reviewing.solver.fair import best_for_worst
from peerlode_search.reviewing.solver.problem import Problem
from peerlode_search.reviewing.solver.total import best_total, transport


@st.composite
def problems(draw, papers, reviewers):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(1, papers)), draw(st.integers(2, reviewers))
    values = random.random(shape, np.float32).round(draw(st.sampled_from([0, 1, 5]))) - draw(st.sampled_from([0, 0.5]))
    most = random.integers(0, 4 + 3 * shape[0] // shape[1], shape[1])
    least = np.minimum(most, random.integers(0, 2, shape[1]) * draw(st.integers(0, 1)))
    allowed = random.random(shape) < draw(st.sampled_from([0.3, 0.8, 1]))
    return Problem(values, allowed, random.integers(0, 3, shape[0]), least, most)


def keeps_every_rule(problem, chosen):
    """Written apart from `Problem.holds`, which the product relies on."""
    loads = zip(problem.least, chosen.sum(0), problem.most, strict=True)
    is_filled = chosen.sum(1).tolist() == problem.seats.tolist()
    return is_filled and problem.allowed[chosen].all() and all(low <= load <= high for low, load, high in loads)


def every_assignment(problem):
    columns = range(len(problem.most))
    for choice in product(*(combinations(columns, seats) for seats in problem.seats)):
        if keeps_every_rule(problem, chosen := np.array([np.isin(columns, row) for row in choice])):
            yield chosen


def worst(problem, chosen):
    return min(((problem.values * chosen).sum(1) / np.maximum(problem.seats, 1))[problem.seats > 0], default=0)


def fair(problem):
    return best_for_worst(problem, np.zeros(len(problem.seats)), problem.seats)


@given(problems(3, 4))
def test_both_objectives_and_feasibility_agree_with_brute_force(problem):
    answers = list(every_assignment(problem))
    assert feasibility.is_feasible(problem) == bool(answers)
    if answers:
        best = max(problem.values[answer].sum() for answer in answers)
        assert problem.values[best_total(problem).chosen].sum() == pytest.approx(best, abs=1e-4)
        assert worst(problem, fair(problem)) == pytest.approx(max(worst(problem, a) for a in answers), abs=1e-4)


@given(problems(60, 60))
def test_no_assignment_breaks_a_constraint_and_what_blocks_really_does(problem):
    if feasibility.is_feasible(problem):
        total, fairest = best_total(problem).chosen, fair(problem)
        assert keeps_every_rule(problem, total)
        assert keeps_every_rule(problem, fairest)
        assert worst(problem, fairest) >= worst(problem, total) - 1e-5
    elif (flow := feasibility.fill_seats(problem)).shortfall:
        obtainable = np.minimum(problem.allowed[flow.short].sum(0), problem.most).sum()
        assert problem.seats[flow.short].sum() - obtainable == flow.shortfall
    else:
        short = feasibility.meet_least_loads(problem).short
        assert problem.least[short].sum() > np.minimum(problem.allowed[:, short].sum(1), problem.seats).sum()


@pytest.mark.parametrize(("most", "least"), [(4, 0), (3, 3)])
def test_a_few_priced_pairs_give_the_total_of_all_pairs_and_fairness_lifts_the_worst(most, least):
    problem = generated(120, 120, most, least)
    papers, reviewers = np.nonzero(problem.allowed)
    values = problem.values[papers, reviewers]
    chosen, considered = best_total(problem)
    assert considered.mean() < 0.3
    best = values[transport(problem, papers, reviewers, values)[0]].sum()
    assert problem.values[chosen].sum() == pytest.approx(best, rel=1e-4)
    assert worst(problem, fair(problem)) > worst(problem, chosen) + 0.02


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_a_cover_has_the_most_fields_and_then_the_fewest_people(seed, largest):
    random = np.random.default_rng(seed)
    strengths = random.random((5, 6)) * (random.random((5, 6)) < 0.3)

    def merit(panel):
        return strengths[:, list(panel)].any(1).sum(), -len(panel)

    panels = (panel for size in range(largest + 1) for panel in combinations(range(6), size))
    assert merit(smallest_cover(strengths, largest)) == max(map(merit, panels))
