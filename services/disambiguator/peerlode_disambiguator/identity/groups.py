"""A partition's groups at one moment: which pairs of them to compare, and the features of a pair."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from peerlode_core.arrays import Array
from peerlode_disambiguator.identity.clues import Channel
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.evidence import Evidence
from peerlode_disambiguator.identity.matching import Kin, Match
from peerlode_disambiguator.identity.names import is_pinyin
from peerlode_disambiguator.identity.overlap import overlaps
from peerlode_disambiguator.identity.partition import Partition, Spellings

RIVALS = 40  # a group meets this many of a spelling's largest groups, so that pairs grow linearly with mentions
LINKING_CHANNELS = Channel.COAUTHOR, Channel.COAUTHOR_INITIAL, Channel.VENUE, Channel.AFFILIATION
NAME_FEATURES = *Match, "identical", "initials only", "given", "family", "both", "pinyin", "length", "readings"


class NameFacts:
    """What the spellings alone say."""

    def __init__(self, partition: Partition, kin: Kin, commonness: Commonness) -> None:
        self._partition, self._commonness = partition, commonness
        numbers = {name: number for number, name in enumerate(partition.names)}
        self.pairs = np.array(
            [(a, numbers[other]) for name, a in numbers.items() for other in (name, *kin.get(name, ()))]
        )
        firsts: list[set[str]] = [set() for _ in numbers]
        for a, b in self.pairs.tolist():
            firsts[a].add(partition.names[b].first)
        self._readings = [sum(len(first) > 1 for first in found) for found in firsts]
        self.features = cache(self._features)

    def _features(self, a: Spellings, b: Spellings) -> tuple[float, ...]:
        """NAME_FEATURES, of the pair of spellings that says most."""
        names, match = self._partition.names, self._partition.match

        def strength(pair: tuple[int, int]) -> tuple[bool, ...]:
            found = match(*pair) or Match(0)
            firm = not found & (Match.VARIANT | Match.REARRANGED)
            return match(*pair) is not None, Match.FIRST_NAME in found, firm, Match.MIDDLE in found, pair[0] == pair[1]

        x, y = max(((x, y) for x in sorted(a) for y in sorted(b)), key=strength)
        found, vaguer = match(x, y) or Match(0), min(x, y, key=lambda spelling: len(names[spelling].first))
        first, last = names[vaguer].first, names[vaguer].last
        given, family = self._commonness.of_first(first), self._commonness.of_last(last)
        return (
            *(flag in found for flag in Match),
            a == b,
            all(len(names[spelling].first) < 2 for spelling in a | b),
            given,
            family,
            given + family,
            is_pinyin(first) and is_pinyin(last),
            min(len(last), 10),
            self._readings[vaguer] if len(first) < 2 else 0,
        )


class Groups:
    def __init__(self, partition: Partition, evidence: Evidence, names: NameFacts, open_spellings: Array) -> None:
        """Only the groups that a spelling still open could concern."""
        self._partition, self._evidence, self._names = partition, evidence, names
        self._open = open_spellings
        roots = partition.roots()
        concerned = np.zeros(len(open_spellings), bool)
        concerned[names.pairs[open_spellings[names.pairs[:, 0]], 1]] = True
        distinct = np.unique(roots)
        held = [(root, spelling) for root in distinct.tolist() for spelling in partition.spellings[root]]
        holders, spellings = np.array(held).T
        self._namesakes = np.bincount(spellings, minlength=len(concerned))
        self.roots = np.unique(holders[concerned[spellings]])
        self.members = np.flatnonzero(np.isin(roots, self.roots))
        self.mention_ids = evidence.ids[self.members]
        self.group_of = np.searchsorted(self.roots, roots[self.members])
        self.sizes = np.bincount(self.group_of).astype(np.float32)
        kept = np.isin(holders, self.roots)
        self._holders, self._spellings = np.searchsorted(self.roots, holders[kept]), spellings[kept]
        cells = self.group_of.astype(np.int32), self.members.astype(np.int32)
        membership = csr_array((np.ones(len(self.members), np.float32), cells), shape=(len(self.roots), len(roots)))
        self._counts = membership @ evidence.matrix
        self._printed = np.bincount(partition.spelling, minlength=len(concerned))
        self.spelling = self._commonest_spellings()
        numbers: dict[Spellings, int] = {}
        self._sets = np.array([numbers.setdefault(partition.spellings[r], len(numbers)) for r in self.roots.tolist()])
        self._distinct_sets = list(numbers)

    def candidates(self, linked_only: bool) -> tuple[Array, Array]:
        """The smaller and the larger group of each pair that might be one person."""
        crowded = self._namesakes[self._names.pairs[:, 1]] > RIVALS
        found = [self._linked([Channel.COAUTHOR], np.ones(len(self.roots), bool))] if linked_only else [self._rivals()]
        if not linked_only and crowded.any():
            found.append(self._linked(LINKING_CHANNELS, np.isin(self.spelling, self._names.pairs[crowded, 0])))
        a, b = np.concatenate(found, axis=1)
        a, b = a[a != b], b[a != b]
        turned = (self.sizes[a] > self.sizes[b]) | ((self.sizes[a] == self.sizes[b]) & (a > b))
        large, small = np.divmod(
            np.unique(np.where(turned, a, b) * len(self.roots) + np.where(turned, b, a)), len(self.roots)
        )
        allowed = np.fromiter(
            map(self._partition.may_join, self.roots[small].tolist(), self.roots[large].tolist()), bool
        )
        return small[allowed], large[allowed]

    def features(self, small: Array, large: Array) -> Array:
        evidence, sizes = self._evidence, self.sizes
        shared = overlaps(self._counts, sizes, evidence.weights, evidence.channels, small, large)
        sets, which = np.unique(self._sets[small] * len(self._distinct_sets) + self._sets[large], return_inverse=True)
        pairs = zip(*np.divmod(sets, len(self._distinct_sets)), strict=True)
        named = np.array(
            [self._names.features(self._distinct_sets[a], self._distinct_sets[b]) for a, b in pairs], np.float32
        )
        first, last, middle = self._years()
        dated = np.isfinite(first[small] + first[large])
        teams = np.bincount(self.group_of, np.log(evidence.team_sizes[self.members])) / sizes
        printed, namesakes = np.maximum(self._printed[self.spelling], sizes), self._namesakes[self.spelling]
        columns = (
            sizes[small],
            sizes[large],
            np.where(dated, np.maximum(first[small] - last[large], first[large] - last[small]).clip(0), 2),
            np.where(dated, np.abs(middle[small] - middle[large]), 4),
            teams[small],
            teams[large],
            np.abs(teams[small] - teams[large]),
            namesakes[small],
            namesakes[large],
            sizes[large] / printed[large],
            namesakes[large] / printed[large],
        )
        return np.column_stack((shared.reshape(len(small), -1), named[which], np.array(columns, np.float32).T))

    def _years(self) -> tuple[Array, Array, Array]:
        years = self._evidence.years[self.members]
        groups, years = self.group_of[years > 0], years[years > 0]
        first, last = np.full(len(self.roots), np.inf, np.float32), np.zeros(len(self.roots), np.float32)
        np.minimum.at(first, groups, years)
        np.maximum.at(last, groups, years)
        return first, last, np.bincount(groups, years, len(first)) / np.bincount(groups, None, len(first)).clip(1)

    def _commonest_spellings(self) -> Array:
        count = len(self._printed)
        cells, uses = np.unique(self.group_of * count + self._partition.spelling[self.members], return_counts=True)
        commonest = np.zeros(len(self.roots), np.int64)
        groups, spellings = np.divmod(cells[np.argsort(uses, kind="stable")], count)
        commonest[groups] = spellings
        return commonest

    def _rivals(self) -> Array:
        order = np.lexsort((-self.sizes[self._holders], self._spellings))
        holders, spellings = self._holders[order], self._spellings[order]
        leading = np.arange(len(order)) - np.searchsorted(spellings, spellings) < RIVALS
        shape = len(self.roots), len(self._open)
        pairs = self._names.pairs[self._open[self._names.pairs].any(1)]
        compatible = csr_array((np.ones(len(pairs), bool), pairs.T), shape=(shape[1],) * 2)
        everyone = csr_array((np.ones(len(order), bool), (holders, spellings)), shape=shape)
        leaders = csr_array((leading[leading], (holders[leading], spellings[leading])), shape=shape)
        return np.array((everyone @ compatible @ leaders.T).nonzero(), np.int64)

    def _linked(self, channels: Sequence[Channel], eligible: Array) -> Array:
        """Among the groups of one spelling that share a clue, each with the next and with the largest."""
        groups = np.repeat(np.arange(len(self.roots)), np.diff(self._counts.indptr))
        wanted = np.isin(self._evidence.channels, channels)[self._counts.indices]
        wanted &= (eligible & self._open[self.spelling])[groups]
        groups = groups[wanted]
        keys = self.spelling[groups] * self._counts.shape[1] + self._counts.indices[wanted]
        order = np.lexsort((-self.sizes[groups], keys))
        groups, keys = groups[order], keys[order]
        follows = keys[1:] == keys[:-1]
        return np.concatenate(
            ((groups[1:][follows], groups[:-1][follows]), (groups, groups[np.searchsorted(keys, keys)])), axis=1
        )
