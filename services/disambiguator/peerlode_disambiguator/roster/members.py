"""Who is on the roster now.

Person ids do not survive every correction: after a split the id stays with the larger part, whoever that is. So a
member is held by the ORCID or source id that the list gave, and otherwise by the authorships that were theirs then.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in
from peerlode_core.storage import counter, set_counter
from peerlode_disambiguator import holding
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.feedback import Kind

VERSION = "roster"  # a counter: 0 without a roster, else random, so that a restored one is never taken for another
_SINCE = "roster_since"  # the last correction before it was set
_ANCHORED = t.roster_anchors.join(t.mentions, t.mentions.c.id == t.roster_anchors.c.mention_id).join(
    holding.LEAD, holding.ON_LEAD
)


class Listed(NamedTuple):
    person: int | None  # None if they are not in the network yet
    reference: str | None


def replace(connection: sa.Connection, listed: Iterable[Listed]) -> None:
    remove(connection)
    numbered = dict(enumerate(dict.fromkeys(listed), 1))
    insert_all(connection, t.roster, ({"id": entry, "reference": one.reference} for entry, one in numbered.items()))
    entries = {one.person: entry for entry, one in numbered.items() if one.person}
    theirs = rows_in(connection, sa.select(*t.mentions.c["id", "person_id"]), t.mentions.c.person_id, entries)
    insert_all(connection, t.roster_anchors, ({"mention_id": m, "entry_id": entries[person]} for m, person in theirs))
    set_counter(connection, VERSION, 1 + secrets.randbits(62))
    set_counter(connection, _SINCE, counter(connection, "corrections"))


def remove(connection: sa.Connection) -> None:
    for table in t.roster, t.roster_anchors:
        connection.execute(sa.delete(table))
    set_counter(connection, VERSION, 0)


def forget(connection: sa.Connection, person: int) -> None:
    """Before an erasure. The roster stays in force, even if nobody is left on it."""
    theirs = [entry for entry, member in current(connection).items() if member == person]
    delete_in(connection, t.roster.c.id, theirs)
    delete_in(connection, t.roster_anchors.c.entry_id, theirs)


def current(connection: sa.Connection) -> dict[int, int | None]:
    """Each entry's person, or None for one that is awaited."""
    references = {row.id: row.reference for row in connection.execute(sa.select(t.roster))}
    held, anchored = holding.holders(connection, set(filter(None, references.values()))), _anchored(connection)
    return {
        entry: min(people) if len(people := held.get(reference, ())) == 1 else anchored.get(entry)
        for entry, reference in references.items()
        if reference or entry in anchored
    }


def _anchored(connection: sa.Connection) -> dict[int, int]:
    """Whoever has most of each entry's authorships, apart from those since said to be another's."""
    pair = t.roster_anchors.c.entry_id, holding.LEAD.c.person_id
    query = sa.select(*pair).select_from(_ANCHORED).where(pair[1].is_not(None))
    votes = Counter({(e, p): n for e, p, n in connection.execute(query.add_columns(sa.func.count()).group_by(*pair))})
    votes -= Counter(map(tuple, rows_in(connection, query, t.roster_anchors.c.mention_id, _disowned(connection))))
    return dict(sorted(votes, key=lambda vote: (votes[vote], -vote[1])))


def _disowned(connection: sa.Connection) -> set[int]:
    """A split that moves all of a member's papers moves the member. One that moves some leaves the member behind."""
    side, made = t.corrected_mentions.c, t.corrections.c
    query = (
        sa.select(made.id, t.roster_anchors.c.entry_id, side.moved, side.mention_id)
        .join_from(t.corrections, t.corrected_mentions, side.correction_id == made.id)
        .join(t.roster_anchors, t.roster_anchors.c.mention_id == side.mention_id)
        .where(made.id > counter(connection, _SINCE), made.kind.in_([Kind.SPLIT, Kind.DISOWN]), holding.IN_FORCE)
    )
    partings = defaultdict[tuple[int, int], tuple[set[int], set[int]]](lambda: (set(), set()))
    for correction, entry, moved, mention in connection.execute(query.order_by(made.id)):
        partings[correction, entry][moved].add(mention)
    disowned = set[int]()
    for stayed, moved in partings.values():
        if stayed - disowned:
            disowned |= moved
    return disowned
