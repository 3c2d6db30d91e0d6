"""Where people have worked, by their profiles, and by the affiliations and mail domains on their papers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import rows_in
from peerlode_core.institutions import Directory, named_in
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts.tables import edits, pages

Posts = dict[str, int]  # each place, and the last year that it was printed in; 0 for one that the profile states

_DOMAIN = re.compile(r"[a-z0-9.-]+\.[a-z]+")
_PLACED = (
    sa.select(t.mentions.c.person_id, t.mentions.c.affiliation, t.mentions.c.email, sa.func.max(t.papers.c.year))
    .join(t.papers, t.papers.c.id == t.mentions.c.paper_id)
    .where(t.mentions.c.person_id.is_not(None), t.mentions.c.affiliation.is_not(None) | t.mentions.c.email.is_not(None))
    .group_by(t.mentions.c.person_id, t.mentions.c.affiliation, t.mentions.c.email)
)


def posts_of(connection: sa.Connection, people: Mapping[int, Profile]) -> dict[int, Posts]:
    found = _gathered(rows_in(connection, _PLACED, t.mentions.c.person_id, people))
    for person, profile in people.items():
        if _is_stated(profile, found.get(person, {})):
            found[person][profile.affiliation] = 0
    return dict(found)


class Staff:
    """Everyone in the network, by institution."""

    def __init__(self, connection: sa.Connection) -> None:
        self._places = Directory[str]()
        self._people = defaultdict[str, list[tuple[int, bool]]](list)
        found, stated = _gathered(connection.execute(_PLACED)), set[int]()
        for person, profile in _with_other_sources(connection):
            if _is_stated(profile, found.get(person, {})):
                self._people[profile.affiliation].append((person, True))
                stated.add(person)
        for person, posts in found.items():
            latest = None if person in stated else _latest(posts)
            for place, year in posts.items():
                self._people[place].append((person, year == latest))
        for place in self._people:
            self._places.add(place, place)

    def at(self, institution: str, former: bool) -> list[int]:
        held = (post for place in self._places.find(institution) for post in self._people[place])
        return sorted({person for person, is_latest in held if is_latest or former})


def _gathered(rows: Iterable[Any]) -> defaultdict[int, Posts]:
    found = defaultdict[int, Posts](dict)
    for person, affiliation, email, year in rows:
        for place in filter(None, (affiliation, email and email.rpartition("@")[2])):
            found[person][place] = max(found[person].get(place, 0), year or 0)
    return found


def _with_other_sources(connection: sa.Connection) -> Iterator[tuple[int, Profile]]:
    """The profiles whose affiliation need not be from a paper."""
    query = sa.select(t.persons.c.id, t.persons.c.profile).where(t.persons.c.profile.is_not(None))
    if not store.has_rows(connection, t.listings):
        query = query.where(t.persons.c.id.in_(sa.union(sa.select(pages.c.person_id), sa.select(edits.c.person_id))))
    return ((person, Profile.FromString(packed)) for person, packed in connection.execute(query))


def _is_stated(profile: Profile, posts: Posts) -> bool:
    """Whether the profile names an institution that the latest papers do not: a page, an editor or a record said so."""
    if not named_in(profile.affiliation):
        return False
    last = max((year for place, year in posts.items() if not _DOMAIN.fullmatch(place)), default=0)
    return posts.get(profile.affiliation, -1) < last


def _latest(posts: Posts) -> int:
    return max((year for place, year in posts.items() if named_in(place)), default=0)
