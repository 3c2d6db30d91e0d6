"""The fewest people who cover the most fields: a set cover, on HiGHS."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from peerlode_core.arrays import Array


def smallest_cover(strengths: Array, largest: int) -> Array:
    """`strengths` has a row for each field and a column for each person: up to 1, and 0 where they do not cover it.

    Gives the columns of at most `largest` people. Of equally small panels, it is the one that is strongest in all.
    """
    fields, people = np.nonzero(strengths)
    if not len(fields):
        return people
    (height, width), pairs, ones = strengths.shape, np.arange(len(fields)), np.ones(len(fields))
    seat = height + 1  # outweighs any gain in strength, and a field outweighs every seat
    by_field = sparse.csr_array((ones, (fields, pairs)), (height, len(pairs)))
    by_person = sparse.csr_array((ones, (pairs, people)), (len(pairs), width))
    matrix = [[by_field, None], [sparse.eye_array(len(pairs)), -by_person], [None, np.ones((1, width))]]
    found = milp(  # whether a person speaks for a field, then whether they sit
        np.concatenate([-strengths[fields, people] - seat * (height + 1), np.full(width, seat)]),
        constraints=LinearConstraint(
            sparse.block_array(matrix), ub=np.concatenate([np.ones(height), np.zeros(len(pairs)), [largest]])
        ),
        integrality=np.concatenate([np.zeros(len(pairs)), np.ones(width)]),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return np.flatnonzero(found.x[len(pairs) :] > 0.5)
