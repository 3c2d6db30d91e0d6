"""Where the people of a call work and have worked, by its sheets and by their papers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from peerlode_core.institutions import Directory, named_in, same
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Dossier, Entry


class Workplace(NamedTuple):
    place: str
    year: int = 0  # when it was last printed; 0 if a sheet, a homepage or an editor gives it
    is_current: bool = True

    def counts(self, since: float) -> bool:
        return self.is_current or self.year >= since


def shared(one: Workplace, other: Workplace) -> str:
    """The institution that the two have in common, as each spells it, and with the year if it is from a paper."""
    names = []
    for own, theirs in (one, other), (other, one):
        names.append(
            ([found.name for found in named_in(own.place) if same(found.name, theirs.place)] or [own.place])[-1]
        )
    years = " and ".join(dict.fromkeys(str(workplace.year) for workplace in (one, other) if workplace.year))
    return " = ".join(dict.fromkeys(names)) + f" (on papers of {years})" * bool(years)


def workplaces(entry: Entry, people: Iterable[int], dossiers: Mapping[int, Dossier]) -> list[Workplace]:
    """A person's latest papers tell where they are now, unless the sheet does. A post without a year is current."""
    found = [
        Workplace(place) for place in (entry.affiliation, entry.email.rpartition("@")[2].lower()) if named_in(place)
    ]
    for person in people:
        posts = [post for post in dossiers[person].posts if named_in(post.place)] if person in dossiers else []
        latest = None if named_in(entry.affiliation) else max((post.year for post in posts), default=0)
        found += [Workplace(post.place, post.year, post.year in (0, latest)) for post in posts]
    return sorted(found, key=lambda one: -(one.year or 10_000))


class Colleagues:
    """A list of people, by institution."""

    def __init__(self, people: Sequence[Sequence[Workplace]]) -> None:
        self._directory = Directory[tuple[int, Workplace]]()
        for person, theirs in enumerate(people):
            for workplace in theirs:
                self._directory.add(workplace.place, (person, workplace))

    def at(self, place: str, since: float) -> Iterator[tuple[int, Workplace]]:
        found = sorted(self._directory.find(place), key=lambda one: (-(one[1].year or 10_000), one))
        return (one for one in found if one[1].counts(since))
