"""Where people have worked, by the affiliations and mail domains on their papers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import rows_in
from peerlode_core.institutions import Directory, named_in
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import tables as t

Posts = dict[str, int]  # each place, and the last year that it was printed in

_PLACED = (
    sa.select(t.mentions.c.person_id, t.mentions.c.affiliation, t.mentions.c.email, sa.func.max(t.papers.c.year))
    .join(t.papers, t.papers.c.id == t.mentions.c.paper_id)
    .where(t.mentions.c.person_id.is_not(None), t.mentions.c.affiliation.is_not(None) | t.mentions.c.email.is_not(None))
    .group_by(t.mentions.c.person_id, t.mentions.c.affiliation, t.mentions.c.email)
)


def posts_of(connection: sa.Connection, people: Mapping[int, Profile]) -> dict[int, Posts]:
    return _gathered(rows_in(connection, _PLACED, t.mentions.c.person_id, people), people.items())


class Staff:
    """Everyone in the network, by institution."""

    def __init__(self, connection: sa.Connection) -> None:
        self._places = Directory[str]()
        self._people = defaultdict[str, list[tuple[int, bool]]](list)
        is_listed = connection.scalar(sa.select(t.listings.c.id).limit(1)) is not None
        rows = connection.execute(sa.select(t.persons).where(t.persons.c.profile.is_not(None))) if is_listed else ()
        profiles = ((row.id, Profile.FromString(row.profile)) for row in rows)
        for person, posts in _gathered(connection.execute(_PLACED), profiles).items():
            latest = max((year for place, year in posts.items() if named_in(place)), default=0)
            for place, year in posts.items():
                self._people[place].append((person, year == latest))
        for place in self._people:
            self._places.add(place, place)

    def at(self, institution: str, former: bool) -> list[int]:
        held = (post for place in self._places.find(institution) for post in self._people[place])
        return sorted({person for person, is_latest in held if is_latest or former})


def _gathered(rows: Iterable[Any], profiles: Iterable[tuple[int, Profile]]) -> dict[int, Posts]:
    """A profile's affiliation that is on no paper comes from a source's record of the person, and is current."""
    found = defaultdict[int, Posts](dict)
    for person, affiliation, email, year in rows:
        for place in filter(None, (affiliation, email and email.rpartition("@")[2])):
            found[person][place] = max(found[person].get(place, 0), year or 0)
    for person, profile in profiles:
        if profile.affiliation:
            found[person].setdefault(profile.affiliation, max(found[person].values(), default=0))
    return dict(found)
