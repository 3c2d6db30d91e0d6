"""Keeps person ids permanent when mentions are grouped anew."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass
class Succession:
    owners: dict[int, int] = field(default_factory=dict)  # mention → person
    merged_into: dict[int, int] = field(default_factory=dict)
    split_into: dict[int, list[int]] = field(default_factory=dict)


def carry_ids(
    groups: Sequence[Sequence[int]], before: Mapping[int, int], wishes: Mapping[int, int | None], new_ids: Iterator[int]
) -> Succession:
    """An id goes to the group with most of its mentions. A group that gets several keeps the one with most of them.

    `wishes` overrides `before` in that count: a correction says so whose id should survive it.
    """
    groups = sorted(groups, key=min)
    claims: Counter[tuple[int, int]] = Counter()
    for number, group in enumerate(groups):
        claims.update((person, number) for mention in group if (person := wishes.get(mention, before.get(mention))))
    ids: dict[int, int] = {}
    placed = set()
    for person, number in sorted(claims, key=lambda claim: (-claims[claim], claim)):
        if person not in placed:
            placed.add(person)
            ids.setdefault(number, person)

    found = Succession()
    for number, group in enumerate(groups):
        found.owners.update(dict.fromkeys(group, ids.get(number) or next(new_ids)))
    heirs: dict[int, Counter[int]] = defaultdict(Counter)
    for mention, person in before.items():
        heirs[person][found.owners[mention]] += 1
    kept = set(ids.values())
    for person, shares in heirs.items():
        if person not in kept:
            found.merged_into[person] = min(shares, key=lambda heir: (-shares[heir], heir))
        elif new := sorted(heir for heir in shares if heir not in heirs):  # a difference of keys would read all heirs
            found.split_into[person] = new
    return found
