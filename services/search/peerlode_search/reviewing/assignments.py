"""Assigns a whole call."""

from functools import partial

import numpy as np

from peerlode_core.errors import ConflictError
from peerlode_search.reviewing import obstacles
from peerlode_search.reviewing.matching import Matching, ranked
from peerlode_search.reviewing.seating import Seating
from peerlode_search.reviewing.solver.fair import best_for_worst
from peerlode_search.reviewing.solver.total import best_total


def assign(matching: Matching) -> None:
    call, pool, result, seating = matching.call, matching.pool, matching.result, Seating(matching)
    limits, report = seating.limits, partial(matching.report, "assigning")
    report(0)
    names = [pool.name(member) for member in range(len(call.pool))]
    if obstacle := obstacles.explain(seating, [manuscript.id for manuscript in call.manuscripts], names):
        raise ConflictError(obstacle)
    problem = seating.problem(limits)
    if call.objective == "fair":
        chosen = best_for_worst(problem, seating.values.sum(1, where=seating.fixed), seating.seats(limits), report)
    else:
        chosen = best_total(problem, report).chosen
    if not problem.holds(chosen):
        raise RuntimeError("The solver's answer breaks a constraint.")

    seated, (least, most) = chosen | seating.fixed, seating.loads(limits)
    loads = seated.sum(0)
    for load in zip(loads.tolist(), least.tolist(), most.tolist(), strict=True):
        result.loads.add(**dict(zip(("assigned", "least", "most"), load, strict=True)))
    for manuscript, outcome in matching.outcomes("gathering evidence"):
        values, spare = seating.values[manuscript], problem.allowed[manuscript] & ~chosen[manuscript] & (most > 0)
        members = ranked(values, seated[manuscript]).tolist()
        outcome.matches.extend(matching.matches(manuscript, members))
        for member, match in zip(members, outcome.matches, strict=True):
            kinds = (kind for kind in ("accepted", "forced") if member in pool.pairs[kind].get(manuscript, ()))
            match.status = next(kinds, "proposed")
        if call.alternates:  # one who is already full could not step in
            alternates = np.concatenate(
                [ranked(values, spare & (loads < most)), ranked(values, spare & (loads >= most))]
            )
            outcome.alternates.extend(matching.matches(manuscript, alternates[: call.alternates]))
        outcome.declined.extend(
            pool.parties[member].source_id for member in np.flatnonzero(seating.declined[manuscript])
        )
    aim = "the best for the worst-served paper" if call.objective == "fair" else "the best total"
    result.rules.append(
        f"{limits.per_paper} reviewers a paper, loads from {limits.min_load} to {limits.max_load}, and {aim}."
    )
    if pool.pairs["bid"]:
        result.rules.append(f"The highest bid adds {call.bid_weight:g} to a score, and the lowest takes as much.")
