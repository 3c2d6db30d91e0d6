"""Where people have worked, by the affiliations and mail domains on their papers."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import rows_in
from peerlode_core.institutions import Directory, named_in
from peerlode_disambiguator import tables as t

Posts = dict[str, int]  # each place, and the last year that it was printed in

_PLACED = (
    sa.select(t.mentions.c.person_id, t.mentions.c.affiliation, t.mentions.c.email, sa.func.max(t.papers.c.year))
    .join(t.papers, t.papers.c.id == t.mentions.c.paper_id)
    .where(t.mentions.c.person_id.is_not(None), t.mentions.c.affiliation.is_not(None) | t.mentions.c.email.is_not(None))
    .group_by(t.mentions.c.person_id, t.mentions.c.affiliation, t.mentions.c.email)
)


def posts_of(connection: sa.Connection, people: Iterable[int]) -> dict[int, Posts]:
    return _gathered(rows_in(connection, _PLACED, t.mentions.c.person_id, people))


class Staff:
    """Everyone in the network, by institution."""

    def __init__(self, connection: sa.Connection) -> None:
        self._places = Directory[str]()
        self._people = defaultdict[str, list[tuple[int, bool]]](list)
        for person, posts in _gathered(connection.execute(_PLACED)).items():
            latest = max((year for place, year in posts.items() if named_in(place)), default=0)
            for place, year in posts.items():
                self._people[place].append((person, year == latest))
        for place in self._people:
            self._places.add(place, place)

    def at(self, institution: str, former: bool) -> list[int]:
        held = (post for place in self._places.find(institution) for post in self._people[place])
        return sorted({person for person, is_latest in held if is_latest or former})


def _gathered(rows: Iterable[Any]) -> dict[int, Posts]:
    found = defaultdict[int, Posts](dict)
    for person, affiliation, email, year in rows:
        for place in filter(None, (affiliation, email and email.rpartition("@")[2])):
            found[person][place] = max(found[person].get(place, 0), year or 0)
    return dict(found)
