"""What papers tell about two people: that they wrote together, and that one was likely the other's advisor."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from peerlode_core import arrays
from peerlode_search.catalogue import Catalogue

STUDY_YEARS = 6
SENIORITY_YEARS = 5


class Tie(NamedTuple):
    year: int  # 0 if unknown
    paper: int


class Ties:
    """Between anyone and the given people."""

    def __init__(self, catalogue: Catalogue, people: Collection[int]) -> None:
        self._catalogue, self._people = catalogue, np.array(sorted(people), np.int64)
        self.joint_rows, self.first_year = cache(self._joint_rows), cache(self._first_year)
        self.coauthors, self.advised = cache(self._coauthors), cache(self._advised)

    def latest(self, rows: list[int]) -> Tie:
        """An undated paper may be of any year, so it counts as the latest."""
        row = max(rows, key=lambda row: self._catalogue.years[row] or 10_000)
        return Tie(int(self._catalogue.years[row]), int(self._catalogue.ids[row]))

    def _coauthors(self, person: int) -> set[int]:
        return set(self._catalogue.authors.take(self._catalogue.papers_of(person)).values.tolist()) - {person}

    def _joint_rows(self, person: int) -> dict[int, list[int]]:
        rows = self._catalogue.papers_of(person)
        teams, found = self._catalogue.authors.take(rows), defaultdict(list)
        wanted = arrays.places(self._people, teams.values)[1] & (teams.values != person)
        for other, row in zip(teams.values[wanted].tolist(), rows[teams.owners[wanted]].tolist(), strict=True):
            found[other].append(row)
        return found

    def _first_year(self, person: int) -> int:
        """0 if no paper of theirs is dated."""
        years = self._catalogue.years[self._catalogue.papers_of(person)]
        return int(years[years > 0].min()) if years.any() else 0

    def _advised(self, senior: int, junior: int) -> Tie | None:
        """The senior had published for years, and is on at least two and half of the junior's first papers, one of
        them with the junior first or the senior last. Gives the last of those papers."""
        start = self.first_year(junior)
        if not 0 < self.first_year(senior) <= start - SENIORITY_YEARS:
            return None
        rows = self._catalogue.papers_of(junior)
        early = rows[(self._catalogue.years[rows] >= start) & (self._catalogue.years[rows] < start + STUDY_YEARS)]
        teams = {row: team for row in early.tolist() if senior in (team := self._catalogue.authors.at(row).tolist())}
        is_led = any(team[0] == junior or team[-1] == senior for team in teams.values())
        return self.latest(list(teams)) if is_led and len(teams) >= max(2, len(early) / 2) else None
