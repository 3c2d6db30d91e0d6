"""The papers by which a pool's members are judged."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import ScreenResponse
from peerlode_search.catalogue import Catalogue, Lists
from peerlode_search.reviewing.affinity import Expertise
from peerlode_search.reviewing.library import Library

MOST_PAPERS = 100  # a person's latest
SHORTEST_TITLE = 4  # words; "Introduction" is many people's

Wanted = tuple[tuple[int, tuple[int, ...]], ...]  # each member's person, or 0, and their excluded papers


def wanted_by(screened: ScreenResponse) -> Wanted:
    people = (finding.likely[0] if finding.state == "found" else 0 for finding in screened.pool)
    dossiers = screened.dossiers
    return tuple((person, tuple(dossiers[person].excluded_papers if person in dossiers else ())) for person in people)


class Records:
    def __init__(self, wanted: Wanted, catalogue: Catalogue, library: Library, report: Callable[[float], None]) -> None:
        own = [_counted(catalogue, *member) for member in wanted]
        rows, places = np.unique(np.concatenate([np.zeros(0, int), *own]), return_inverse=True)
        self.ids = catalogue.ids[rows]
        texts, titles = library.papers(self.ids, report)
        written = Lists.of(np.array([len(theirs) for theirs in own], int), places)
        self.expertise = Expertise(texts, written, catalogue.ages[rows])
        self._titled = defaultdict[str, list[int]](list)
        for place, title in enumerate(titles):
            self._titled[_key(title)].append(place)

    def titled(self, title: str) -> Sequence[tuple[int, int]]:
        """The members who have a paper of this title, each with the paper. It may be the manuscript's preprint."""
        if len(title.split()) < SHORTEST_TITLE or not (places := self._titled.get(_key(title))):
            return ()
        written = self.expertise.written
        theirs = np.isin(written.values, places)
        return list(zip(written.owners[theirs].tolist(), self.ids[written.values[theirs]].tolist(), strict=True))


def _counted(catalogue: Catalogue, person: int, excluded: tuple[int, ...]) -> Array:
    rows = catalogue.papers_of(person)
    if excluded:
        rows = rows[~np.isin(catalogue.ids[rows], excluded)]
    return rows[np.argsort(-catalogue.years[rows], kind="stable")[:MOST_PAPERS]]


def _key(title: str) -> str:
    return " ".join(title.casefold().split()).rstrip(".")
