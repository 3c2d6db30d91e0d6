"""Mentions grouped into people. Every method joins groups here, so none can break a constraint."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.mentions import Mention, Rule
from peerlode_disambiguator.identity.names import Name

Spellings = frozenset[int]
MOST_TRIES = 20


class Partition:
    """A group is known by the index of one of its mentions, its root. A spelling is an index into `names`."""

    def __init__(self, mentions: Sequence[Mention], rules: Sequence[Rule] = ()) -> None:
        """The strongest rule comes first. Stronger than all: two authors of one paper are two people."""
        numbers: dict[Name, int] = {}

        def number(name: Name) -> int:
            return numbers.setdefault(name, len(numbers))

        self.spelling = np.array([number(mention.name) for mention in mentions])
        self.spellings = [
            frozenset((own, *map(number, mention.aliases)))
            for own, mention in zip(self.spelling.tolist(), mentions, strict=True)
        ]
        self.names = list(numbers)
        self._marks: list[set[Hashable]] = [{mention.paper.id} for mention in mentions]
        self._parents = list(range(len(mentions)))
        self.match, self.agree = cache(self._match), cache(self._agree)
        index = {mention.id: place for place, mention in enumerate(mentions)}
        for rule in rules:
            for group in rule.groups:
                self.join_all((index[mention] for mention in group if mention in index), not rule.names_must_agree)
            for mark, holders in rule.marks.items():
                self.mark((index[mention] for mention in holders if mention in index), mark)

    def root(self, mention: int) -> int:
        parents = self._parents
        while (parent := parents[mention]) != mention:
            parents[mention] = parents[parent]
            mention = parents[parent]
        return mention

    def roots(self) -> NDArray[np.int64]:
        roots = np.array(self._parents)
        while (roots != (above := roots[roots])).any():
            roots = above
        return roots

    def may_join(self, a: int, b: int) -> bool:
        """For two roots."""
        return self._marks[a].isdisjoint(self._marks[b]) and self.agree(self.spellings[a], self.spellings[b])

    def join(self, a: int, b: int, whatever_the_names: bool = False) -> bool:
        """Joins two mentions' groups unless something forbids it. True if they are now one."""
        a, b = self.root(a), self.root(b)
        if a != b and (self._marks[a].isdisjoint(self._marks[b]) if whatever_the_names else self.may_join(a, b)):
            self._unite(a, b)
            return True
        return a == b

    def join_all(self, mentions: Iterable[int], whatever_the_names: bool = False) -> None:
        """Each mention joins the first earlier group that will have it."""
        heads: list[int] = []
        for mention in mentions:
            if not any(self.join(head, mention, whatever_the_names) for head in heads[:MOST_TRIES]):
                heads.append(mention)

    def mark(self, mentions: Iterable[int], mark: Hashable) -> None:
        for mention in mentions:
            self._marks[self.root(mention)].add(mark)

    def _unite(self, a: int, b: int) -> None:
        if len(self._marks[a]) < len(self._marks[b]):
            a, b = b, a
        self._parents[b] = a
        self._marks[a] |= self._marks[b]
        self.spellings[a] |= self.spellings[b]

    def _match(self, a: int, b: int) -> matching.Match | None:
        return matching.match(self.names[a], self.names[b])

    def _agree(self, a: Spellings, b: Spellings) -> bool:
        """Every spelling must match every other, so "J. Smith" cannot bridge John and Jane.

        A person known to have two names that do not match, after a marriage say, needs only one of them matched.
        """

        def clash(x: int, y: int) -> bool:
            return self.match(x, y) is None

        def has_other_name(own: Spellings, x: int, y: int) -> bool:
            return any(clash(x, other) and not clash(other, y) for other in own)

        return all(not clash(x, y) or has_other_name(a, x, y) or has_other_name(b, y, x) for x in a - b for y in b - a)
