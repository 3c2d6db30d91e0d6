"""The network's shape as arrays: who wrote what, where and when, and what cites what. A paper is a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper

OLDEST = 63  # years, so that a set of ages fits in the bits of one number
FULL_SHARES = 8  # the authors of a larger team divide this many between them
FIRST_AUTHOR = 1.6  # shares, in a team of any size


class Lists(NamedTuple):
    """Many lists of numbers, end to end."""

    starts: Array
    values: Array

    @classmethod
    def of(cls, lengths: Array, values: Array) -> Self:
        return cls(np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]), values)

    @classmethod
    def grouped(cls, keys: Array, values: Array, count: int) -> Self:
        return cls.of(np.bincount(keys, minlength=count), values[np.argsort(keys, kind="stable")])

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @property
    def owners(self) -> Array:
        """The list that each value is in."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), self.lengths)

    @property
    def shares(self) -> Array:
        """If the lists are teams, each author's share of the paper."""
        shares = np.repeat(np.minimum(1, FULL_SHARES / self.lengths.clip(1)), self.lengths)
        shares[self.starts[:-1][self.lengths > 0]] = FIRST_AUTHOR
        return shares

    def at(self, row: int) -> Array:
        return self.values[self.starts[row] : self.starts[row + 1]]

    def take(self, rows: Array) -> Self:
        lengths = self.starts[rows + 1] - self.starts[rows]
        return self.of(lengths, self.values[arrays.ranges(self.starts[rows], lengths)])


@dataclass(frozen=True)
class Catalogue:
    ids: Array  # sorted
    years: Array  # 0 if unknown
    venues: Array  # 0 if unknown
    authors: Lists  # people's numbers, in printed order
    references: Lists  # papers' ids

    @classmethod
    def empty(cls) -> Self:
        none = np.zeros(0, np.int32)
        return cls(none, none, none, Lists.of(none, none), Lists.of(none, none))

    def changed(self, papers: Sequence[NetworkPaper]) -> Self:
        """With these papers added, replaced or removed. No two of them have one id."""
        present = [paper for paper in papers if not paper.removed]

        def column(old: Array, name: str) -> Array:
            return np.concatenate([old, np.array([getattr(paper, name) for paper in present], np.int32)])

        def lists(old: Lists, name: str) -> Lists:
            new = [getattr(paper, name) for paper in present]
            lengths = np.concatenate([old.lengths, np.array([len(values) for values in new], np.int64)])
            return Lists.of(lengths, np.concatenate([old.values, np.fromiter(chain(*new), np.int32)])).take(rows)

        ids = column(self.ids, "id")
        rows = np.flatnonzero(~np.isin(self.ids, [paper.id for paper in papers]))
        rows = np.concatenate([rows, np.arange(len(self.ids), len(ids))])
        rows = rows[np.argsort(ids[rows], kind="stable")]
        facts = ids[rows], column(self.years, "year")[rows], column(self.venues, "venue")[rows]
        return type(self)(*facts, lists(self.authors, "authors"), lists(self.references, "references"))

    def loses_someone(self, later: Self) -> bool:
        """Whether a person is gone from the network and has left a gap in a team: erased, and not merged."""
        rows, kept = later.places(self.ids)
        shrunk = ~kept
        shrunk[kept] = later.team_sizes[rows] < self.team_sizes[kept]
        return not np.isin(self.authors.take(np.flatnonzero(shrunk)).values, later.authors.values).all()

    @cached_property
    def team_sizes(self) -> Array:
        return self.authors.lengths

    @cached_property
    def shares(self) -> Array:
        return self.authors.shares

    @cached_property
    def written(self) -> Lists:
        """Each person's rows, by the person's number."""
        return Lists.grouped(self.authors.values, self.authors.owners, int(self.authors.values.max(initial=0)) + 1)

    @cached_property
    def citations(self) -> Array:
        """How many of the network's papers cite each row."""
        return np.bincount(self.rows(self.references.values), minlength=len(self.ids))

    @cached_property
    def latest(self) -> int:
        """The network's present year. A few mistyped ones do not move it."""
        known = self.years[self.years > 0]
        return int(np.quantile(known, 0.98, method="lower")) if len(known) else 0

    @cached_property
    def ages(self) -> Array:
        """In years. A paper without one counts as of middle age."""
        known = self.years[self.years > 0]
        years = np.where(self.years > 0, self.years, int(np.median(known)) if len(known) else 0)
        return np.asarray((self.latest - years).clip(0, OLDEST))

    def rows(self, ids: Array) -> Array:
        """Ids that the catalogue lacks are left out."""
        return self.places(ids)[0]

    def places(self, ids: Array) -> tuple[Array, Array]:
        """The ids' rows, and a mask of those that have one."""
        rows = self._rows_by_id.take(ids.astype(np.int64, copy=False), mode="clip")
        return rows[(present := rows >= 0)], present

    @cached_property
    def _rows_by_id(self) -> Array:
        """Ids are dense. The last entry stands for all that are higher."""
        rows = np.full(self.ids.max(initial=0) + 2, -1)
        rows[self.ids] = np.arange(len(self.ids))
        return rows

    def papers_of(self, person: int) -> Array:
        """The person's rows."""
        return self.written.at(person) if person < len(self.written.starts) - 1 else self.written.values[:0]

    def papers_of_any(self, people: Array) -> Array:
        """A row comes once for each of its authors who is among them."""
        return self.written.take(people[people < len(self.written.starts) - 1]).values

    def cited_by(self, rows: Array) -> tuple[Array, Array]:
        """For each reference of these papers: the citing paper's place in `rows`, and the cited row."""
        references = self.references.take(rows)
        cited, present = self.places(references.values)
        return references.owners[present], cited

    def to_bytes(self) -> bytes:
        return arrays.pack(
            facts=np.array([self.ids, self.years, self.venues]),
            lengths=np.array([self.authors.lengths, self.references.lengths], np.int32),
            authors=self.authors.values,
            references=self.references.values,
        )

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        found = arrays.unpack(packed)
        (ids, years, venues), (teams, cited) = found["facts"], found["lengths"]
        return cls(ids, years, venues, Lists.of(teams, found["authors"]), Lists.of(cited, found["references"]))
