"""Why no assignment exists, and which changes would allow one. Every change is tried before it is offered."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.wording import counted
from peerlode_search.reviewing.calls import listing
from peerlode_search.reviewing.seating import Limits, Seating
from peerlode_search.reviewing.solver import feasibility
from peerlode_search.reviewing.solver.problem import Problem


def explain(seating: Seating, manuscripts: Sequence[str], reviewers: Sequence[str]) -> str:
    """Empty if an assignment exists."""
    problem = seating.problem(seating.limits)
    if not (causes := list(_causes(problem, manuscripts, reviewers))):
        return ""
    changes = list(_changes(seating)) or ["relax those manuscripts' and reviewers' own limits, or their fixed pairs"]
    return f"No assignment is possible. {' '.join(causes)} It would do to {'; or to '.join(changes)}."


def _causes(problem: Problem, manuscripts: Sequence[str], reviewers: Sequence[str]) -> Iterator[str]:
    def named(names: Sequence[str], places: Array) -> str:
        return listing([names[place] for place in places.tolist()])

    if (problem.seats < 0).any():
        yield f"More pairs are fixed than there are seats for: {named(manuscripts, np.flatnonzero(problem.seats < 0))}."
    if (problem.most < 0).any():
        yield f"Fixed pairs pass the maximum load of: {named(reviewers, np.flatnonzero(problem.most < 0))}."
    if _is_overfull(problem):
        return
    eligible = (problem.allowed & (problem.most > 0)).sum(1)
    if len(starved := np.flatnonzero(eligible < problem.seats)):
        short = [f"{manuscripts[m]} ({eligible[m]} for {problem.seats[m]} open seats)" for m in starved.tolist()]
        yield f"Too few reviewers are free of conflicts and able to take: {listing(short)}."
    if (flow := feasibility.fill_seats(replace(problem, seats=np.minimum(problem.seats, eligible)))).shortfall:
        wanted = int(np.minimum(problem.seats, eligible)[flow.short].sum())
        full = flow.full[problem.allowed[np.ix_(flow.short, flow.full)].any(0)]
        yield (
            f"The manuscripts {named(manuscripts, flow.short)} need {wanted:,} more reviews, and can get only "
            f"{wanted - flow.shortfall:,} within the maximum loads of {named(reviewers, full)}."
        )
    if (flow := feasibility.meet_least_loads(problem)).shortfall:
        wanted = int(problem.least[flow.short].sum())
        yield (
            f"The minimum loads of {named(reviewers, flow.short)} take {wanted:,} more seats, and only "
            f"{wanted - flow.shortfall:,} are open to them."
        )


def _changes(seating: Seating) -> Iterator[str]:
    now, problem = seating.limits, seating.problem(seating.limits)

    def works(limits: Limits) -> bool:
        changed = seating.problem(limits)
        return not _is_overfull(changed) and feasibility.is_feasible(changed)

    def nearest(name: str, values: range) -> int | None:
        """Going further in this direction never hurts."""
        if not values or not works(now._replace(**{name: values[-1]})):
            return None
        return values[bisect_left(values, True, key=lambda value: works(now._replace(**{name: value})))]

    if (most := nearest("max_load", range(now.max_load + 1, len(problem.seats) + 1))) is not None:
        yield f"raise the maximum load from {now.max_load} to {most}"
    if (least := nearest("min_load", range(now.min_load - 1, -1, -1))) is not None:
        yield f"lower the minimum load from {now.min_load} to {least}"
    others = sorted(range(max(1, now.per_paper - 5), now.per_paper + 3), key=lambda seats: abs(seats - now.per_paper))
    if seats := next((seats for seats in others[1:] if works(now._replace(per_paper=seats))), 0):
        yield f"give each paper {counted(seats, 'reviewer')}, not {now.per_paper}"
    if now.max_load and not _is_overfull(problem) and (count := _newcomers(problem, now)):
        yield f"add {counted(count, 'reviewer')} without conflicts"


def _newcomers(problem: Problem, limits: Limits) -> int:
    """0 if none would help."""

    def joined(count: int) -> Problem:
        return replace(
            problem,
            allowed=np.pad(problem.allowed, ((0, 0), (0, count)), constant_values=True),
            least=np.pad(problem.least, (0, count), constant_values=limits.min_load),
            most=np.pad(problem.most, (0, count), constant_values=limits.max_load),
        )

    fewest = -(-feasibility.fill_seats(problem).shortfall // limits.max_load)
    counts = range(fewest, fewest + int(problem.seats.max()) + 1) if 0 < fewest <= 20_000 else range(0)
    return next((count for count in counts if feasibility.is_feasible(joined(count))), 0)


def _is_overfull(problem: Problem) -> bool:
    return bool((problem.seats < 0).any() or (problem.most < 0).any())
