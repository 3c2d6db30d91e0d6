"""The default method: join the two groups most likely to be one person, until no pair is likely. It needs no k.

The scorer sees whole groups, so each join sharpens the evidence for the next. Rounds work on all names at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_disambiguator.identity.evidence import Evidence
from peerlode_disambiguator.identity.groups import Groups, NameFacts
from peerlode_disambiguator.identity.partition import Partition

# All in log-odds.
CERTAIN = 3.5
MARGIN = 1.0  # a round takes the joins this close to a name's best one
JOIN = 0.3  # a wrong join is worse than a missed one, because later joins build on it
DOUBT = 0.85  # within this of JOIN, either answer may be wrong

LINKING_ROUNDS = 2
MOST_ROUNDS = 30
PAIRS_AT_ONCE = 200_000

Judge = Callable[[Groups, Array, Array], Array]


class Doubt(NamedTuple):
    """Two groups, as indexes of their mentions, that were only just joined or only just left apart."""

    smaller: list[int]
    larger: int
    probability: float


def agglomerate(partition: Partition, evidence: Evidence, names: NameFacts, judge: Judge) -> list[Doubt]:
    doubts: list[Doubt] = []
    unsettled = np.ones(len(partition.names), bool)
    for round_number in range(MOST_ROUNDS):
        linking = round_number < LINKING_ROUNDS
        groups = Groups(partition, evidence, names, unsettled)
        small, large = groups.candidates(linked_only=linking)
        parts = (slice(first, first + PAIRS_AT_ONCE) for first in range(0, len(small), PAIRS_AT_ONCE))
        odds = np.concatenate([np.zeros(0), *(judge(groups, small[part], large[part]) for part in parts)])

        # Each group may make its best join with a larger one, so that a stray paper never bridges two people.
        order = np.argsort(-odds, kind="stable")
        order = order[np.sort(np.unique(small[order], return_index=True)[1])]
        small, large, odds = small[order], large[order], odds[order]
        best = np.full(len(unsettled), -np.inf)
        for side in small, large:
            np.maximum.at(best, groups.spelling[side], odds)
        bar = np.maximum(best[groups.spelling[small]], best[groups.spelling[large]]) - MARGIN * (1 + round_number / 8)
        chosen = odds >= (CERTAIN if linking else bar.clip(JOIN, CERTAIN))
        joined = np.zeros(len(odds), bool)
        joined[chosen] = list(
            map(partition.join, groups.roots[small[chosen]].tolist(), groups.roots[large[chosen]].tolist())
        )
        if linking:
            continue
        unsettled = best >= JOIN
        close = (np.abs(odds - JOIN) < DOUBT) & (joined | ~unsettled[groups.spelling[small]])
        doubts += _doubts(groups, small[close], large[close], odds[close])
        if not unsettled.any():
            break
    return doubts


def _doubts(groups: Groups, small: Array, large: Array, odds: Array) -> list[Doubt]:
    order = np.argsort(groups.group_of, kind="stable")
    members, starts = groups.members[order], np.searchsorted(groups.group_of[order], np.arange(len(groups.roots) + 1))
    return [
        Doubt(members[starts[a] : starts[a + 1]].tolist(), int(groups.roots[b]), float(1 / (1 + np.exp(-value))))
        for a, b, value in zip(small, large, odds, strict=True)
    ]
