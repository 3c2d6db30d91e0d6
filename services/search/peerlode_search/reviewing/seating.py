"""A call's limits, bids and fixed pairs as a problem for the solver."""

import math
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.errors import InvalidError
from peerlode_search.reviewing.matching import Matching
from peerlode_search.reviewing.solver.problem import Problem
from peerlode_search.reviewing.verdicts import CONFLICT


class Limits(NamedTuple):
    """The call's. A manuscript or a member may have their own."""

    per_paper: int
    min_load: int
    max_load: int


class Seating:
    def __init__(self, matching: Matching) -> None:
        self._matching, self._distinct, call = matching, matching.distinct, matching.call
        self.declined = self._mask("declined")
        self.fixed = (self._mask("forced") | self._mask("accepted")) & ~self.declined
        self.values = matching.scores.copy()
        for manuscript, bids in matching.pool.pairs["bid"].items():
            self.values[manuscript, list(bids)] += call.bid_weight * np.array(list(bids.values()))
        self.allowed = ~self.declined & ~self.fixed & self._distinct
        for manuscript, outcome in matching.outcomes("checking conflicts"):
            self.allowed[manuscript] &= ~matching.verdicts.set_aside(manuscript)
            for member in np.flatnonzero(self.fixed[manuscript]).tolist():
                verdict, reasons = matching.verdicts.of(manuscript, member)
                if verdict == CONFLICT:
                    raise InvalidError(
                        f"Manuscript {outcome.id} cannot be given to {matching.pool.name(member)}: {reasons[0].text}. "
                        "Take that pair out, or override the conflict if it is neither authorship nor declared."
                    )
        even = math.ceil(self.seats(Limits(call.per_paper, 0, 0)).sum() / self._distinct.sum())
        most = call.max_load if call.HasField("max_load") else max(even + 1, call.min_load)
        self.limits = Limits(call.per_paper, call.min_load, most)

    def seats(self, limits: Limits) -> Array:
        return np.array([m.seats if m.HasField("seats") else limits.per_paper for m in self._matching.call.manuscripts])

    def loads(self, limits: Limits) -> tuple[Array, Array]:
        """Least and most. A person's own limit moves the call's other one; a declined seat lowers the least."""
        least, most = np.zeros((2, len(self._distinct)), int)
        for place in np.flatnonzero(self._distinct).tolist():
            member = self._matching.call.pool[place]
            most[place] = member.max_load if member.HasField("max_load") else max(limits.max_load, member.min_load)
            least[place] = member.min_load if member.HasField("min_load") else min(limits.min_load, most[place])
        return np.maximum(least - self.declined.sum(0), 0), most

    def problem(self, limits: Limits) -> Problem:
        """For the seats that are still open. Where fixed pairs alone pass a limit, it is negative."""
        (least, most), held = self.loads(limits), self.fixed.sum(0)
        seats = self.seats(limits) - self.fixed.sum(1)
        return Problem(self.values, self.allowed, seats, np.maximum(least - held, 0), most - held)

    def _mask(self, kind: str) -> Array:
        mask = np.zeros(self._matching.scores.shape, bool)
        for manuscript, members in self._matching.pool.pairs[kind].items():
            mask[manuscript, list(members)] = True
        return mask
