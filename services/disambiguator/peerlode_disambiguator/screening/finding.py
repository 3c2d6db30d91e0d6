"""Who in the network a sheet's entries are. It never chooses between candidates without a reason."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

import sqlalchemy as sa

from peerlode_core import callers, ids
from peerlode_core.database import rows_in
from peerlode_core.institutions import named_in, same
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import store, views
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.names import Name, parse
from peerlode_disambiguator.identity.scorer import Scorer
from peerlode_disambiguator.profiles import known_as
from peerlode_disambiguator.screening.namesakes import Namesakes
from peerlode_disambiguator.screening.posts import Posts, posts_of

UNCOMMON = 8.0  # as `Commonness.surprise` measures: the name's one holder is meant, wherever they have moved since


@dataclass
class Identity:
    likely: set[int] = field(default_factory=set)
    possible: set[int] = field(default_factory=set)  # the likely, and namesakes whom nothing rules out
    is_found: bool = False
    names: list[Name] = field(default_factory=list)
    addresses: set[str] = field(default_factory=set)  # e-mail, ORCID and id


def identify(connection: sa.Connection, entries: Sequence[Entry]) -> tuple[list[Identity], dict[int, Profile]]:
    """Also gives the profiles of everyone who is likely."""
    held = _holders(connection, entries)
    profiles = store.profiles(connection, {person for people in held.values() for person in people})
    found = [_by_address(entry, held, profiles) for entry in entries]
    names = {name for one in found if not one.likely for name in one.names}
    named = views.name_holders(connection, store.names_matching(connection, names))
    namesakes, posts = Namesakes[int](), posts_of(connection, named)
    for person, profile in named.items():
        for name in known_as(profile):
            namesakes.add(name, person)
    for entry, one in zip(entries, found, strict=True):
        if not one.likely and one.names:
            _by_name(one, entry, namesakes, posts)
            # They may have changed their name. This makes a new set, because `likely` may be the same one.
            one.possible = one.possible | held[entry.id] | held[entry.email.lower()]
    return found, profiles | named


def may_use_addresses() -> bool:
    """If an anonymous caller could, anyone could try e-mail addresses until one is somebody's."""
    return callers.current() != callers.ANONYMOUS


def _holders(connection: sa.Connection, entries: Sequence[Entry]) -> dict[str, set[int]]:
    """The people who have each id, ORCID and e-mail address."""
    references = {text for entry in entries for text in (entry.person, entry.id, entry.orcid) if text}
    held = defaultdict(set, store.holders(connection, references))
    query = sa.select(t.mentions.c.email, t.mentions.c.person_id).where(t.mentions.c.person_id.is_not(None))
    addresses = [entry.email.lower() for entry in entries if entry.email] if may_use_addresses() else []
    for email, person in rows_in(connection, query, t.mentions.c.email, addresses):
        held[email].add(person)
    return held


def _by_address(entry: Entry, held: dict[str, set[int]], profiles: dict[int, Profile]) -> Identity:
    name = parse(entry.name)
    own = "" if entry.id.isdecimal() or entry.id == entry.name else entry.id  # a number may be a row's in any sheet
    addresses = set(filter(None, (own, entry.email.lower(), ids.orcid(entry.orcid or entry.person or entry.id))))

    def agreeing(people: Collection[int]) -> set[int]:
        """A sheet's row number may be a stranger's source id, and a paper may give one address for all its authors."""
        if not name or entry.name == entry.id:
            return set(people)
        theirs = Namesakes[int]()
        for person in people:
            for known in known_as(profiles[person]):
                theirs.add(known, person)
        return theirs.find(name)[1]

    people = held[entry.person] or held[entry.orcid] or agreeing(held[entry.id]) or agreeing(held[entry.email.lower()])
    names = [known for person in people for known in known_as(profiles[person])]
    return Identity(people, people, len(people) == 1, [name, *names] if name else names, addresses)


def _by_name(one: Identity, entry: Entry, namesakes: Namesakes[int], posts: dict[int, Posts]) -> None:
    name, place = one.names[0], f"{entry.affiliation}; {entry.email}"
    exact, one.possible = namesakes.find(name)
    if all(len(word[0]) == 1 for word in name.given) and exact != one.possible:
        exact = set()  # "J. Smith" is no likelier to be the one who prints just that
    there, elsewhere = set[int](), set[int]()
    for person in one.possible:
        theirs = posts.get(person, {})
        if entry.affiliation in theirs or any(same(post, place) for post in theirs):
            there.add(person)
        elif named_in(place) and any(map(named_in, theirs)):
            elsewhere.add(person)
    one.likely = (exact & there) or (set() if exact - elsewhere else there) or exact or one.possible
    if is_placed := one.likely <= there:
        one.possible = one.possible - elsewhere
    doubts = (not exact) + bool(one.likely & elsewhere)  # an uncommon name outweighs one
    is_uncommon = _commonness().surprise(name.first, name.last) >= UNCOMMON
    one.is_found = len(one.likely) == 1 and (is_placed or doubts <= is_uncommon)


@cache
def _commonness() -> Commonness:
    return Scorer.load().commonness
