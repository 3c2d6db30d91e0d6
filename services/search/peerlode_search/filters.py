"""Which papers, and which of their authors, a search may consider."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from peerlode_core.arrays import Array
from peerlode_search.catalogue import Catalogue

LAST_YEAR = 9999


class _Passing(NamedTuple):
    catalogue: Catalogue
    mask: Array
    ids: Array
    venue_sizes: Array


@dataclass(frozen=True)
class Filter:
    years: tuple[int, int] | None = None  # the first and the last
    venues: tuple[int, ...] = ()
    people: tuple[int, ...] | None = None

    def among(self, other: "Filter") -> "Filter":
        """Admits only people whom the other admits too. Where it can, it gives that one, which has its masks made."""
        if other.people is None or self == Filter():
            return self if other.people is None else other
        kept = other._numbers if self.people is None else np.intersect1d(other._numbers, self._numbers)
        return replace(self, people=tuple(kept.tolist()))

    def papers(self, catalogue: Catalogue) -> Array:
        """A mask over the catalogue's rows."""
        return self._passing(catalogue).mask

    def ids(self, catalogue: Catalogue) -> Array:
        return self._passing(catalogue).ids

    def venue_sizes(self, catalogue: Catalogue) -> Array:
        return self._passing(catalogue).venue_sizes

    def _passing(self, catalogue: Catalogue) -> _Passing:
        if not (known := self._latest[0]) or known.catalogue is not catalogue:
            admitted = np.full(len(catalogue.ids), self.people is None)
            if self.people:
                admitted[catalogue.papers_of_any(self._numbers)] = True
            if self.years:
                admitted &= (catalogue.years >= self.years[0]) & (catalogue.years <= self.years[1])
            if self.venues:
                admitted &= np.isin(catalogue.venues, self.venues)
            sizes = np.bincount(catalogue.venues, admitted)
            known = self._latest[0] = _Passing(catalogue, admitted, catalogue.ids[admitted], sizes)
        return known

    @cached_property
    def _latest(self) -> list[_Passing | None]:
        return [None]

    def persons(self, count: int) -> Array:
        """A mask over the people's numbers."""
        admitted = np.full(count, self.people is None)
        admitted[self._numbers[self._numbers < count]] = True
        return admitted

    @cached_property
    def _numbers(self) -> Array:
        return np.array(self.people or (), np.int64)

    def authorships(self, catalogue: Catalogue, rows: Array) -> tuple[Array, Array, Array]:
        """For each admitted author of these papers: the paper's place in `rows`, the person, and their share of it."""
        teams = catalogue.authors.take(rows)
        places, shares = teams.owners, teams.shares
        admitted = slice(None) if self.people is None else np.isin(teams.values, self._numbers)
        return places[admitted], teams.values[admitted], shares[admitted]
