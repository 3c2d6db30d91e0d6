"""Which papers, and which of their authors, a search may consider."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from peerlode_core.arrays import Array
from peerlode_search.catalogue import Catalogue

LAST_YEAR = 9999


@dataclass(frozen=True)
class Filter:
    years: tuple[int, int] | None = None  # the first and the last
    venues: tuple[int, ...] = ()
    people: tuple[int, ...] | None = None

    def among(self, people: Array | None) -> Self:
        """Admits nobody else, unless they are None."""
        if people is None:
            return self
        kept = people if self.people is None else np.intersect1d(people, self._numbers)
        return replace(self, people=tuple(kept.tolist()))

    def papers(self, catalogue: Catalogue) -> Array:
        """A mask over the catalogue's rows."""
        admitted = np.ones(len(catalogue.ids), bool)
        if self.people is not None:
            admitted[:] = False
            admitted[catalogue.papers_of_any(self._numbers)] = True
        if self.years:
            admitted &= (catalogue.years >= self.years[0]) & (catalogue.years <= self.years[1])
        if self.venues:
            admitted &= np.isin(catalogue.venues, self.venues)
        return admitted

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
