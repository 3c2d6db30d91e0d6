"""Users' corrections as hard constraints on mentions.

A correction has two sides: the mentions that it moved, and the person's other mentions as they then stood. A later
correction may take papers out of either side, which refines the earlier one. To part what it joined, or to join
what it parted, is a contradiction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from peerlode_disambiguator.identity.mentions import Rule


class Kind(StrEnum):
    MERGE = "merge"
    SEPARATE = "separate"
    SPLIT = "split"
    CLAIM = "claim"
    DISOWN = "disown"
    RENAME = "rename"
    ERASE = "erase"


PARTING = Kind.SPLIT, Kind.DISOWN, Kind.SEPARATE
MOVING = Kind.SPLIT, Kind.DISOWN, Kind.CLAIM


@dataclass
class Feedback:
    id: int
    kind: Kind
    moved: set[int] = field(default_factory=set)
    stayed: set[int] = field(default_factory=set)


def to_rule(history: Sequence[Feedback]) -> Rule:
    sides = _refined(history)
    groups, marks = [], {}
    for given, (moved, stayed) in zip(history, sides, strict=True):
        if given.kind in PARTING:
            groups += [sorted(moved), sorted(stayed)]
            marks["correction", given.id] = sorted(given.moved | stayed)
        else:
            groups.append(sorted(moved | stayed))
    return Rule(groups, dict(marks.items()))


def find_clash(history: Sequence[Feedback], new: Feedback, left_behind: set[int]) -> Feedback | None:
    """The earlier correction that the new one contradicts. `left_behind` is a claimed paper's former person."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to load, and a serving process never needs it

    def holds(earlier: Sequence[Feedback]) -> bool:
        every = [*earlier, new]
        people = DisjointSet(left_behind.union(*(given.moved | given.stayed for given in every)))
        for group in to_rule(every).groups:
            for mention in group[1:]:
                people.merge(group[0], mention)
        parted = [
            (given.moved, stayed)
            for given, (_, stayed) in zip(every, _refined(every), strict=True)
            if given.kind in PARTING
        ]
        return all(
            {people[m] for m in a}.isdisjoint(people[m] for m in b) for a, b in (*parted, (new.moved, left_behind))
        )

    if holds(history):
        return None
    return next(given for count, given in enumerate(history, 1) if not holds(history[:count]))


def _refined(history: Sequence[Feedback]) -> list[tuple[set[int], set[int]]]:
    """Each correction's sides, less what later ones moved out. A side that moves as a whole stays whole."""
    sides: list[tuple[set[int], set[int]]] = []
    for given in history:
        if given.kind in MOVING:
            sides = [(moved - given.moved or moved, stayed - given.moved or stayed) for moved, stayed in sides]
        sides.append((given.moved, given.stayed))
    return sides
