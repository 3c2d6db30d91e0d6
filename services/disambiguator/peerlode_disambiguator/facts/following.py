"""Pages and edits follow a person through merges and splits: each goes to whoever has most of its anchors."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import delete_in, rows_in, update_all
from peerlode_disambiguator import store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts.tables import edits, pages
from peerlode_disambiguator.identity.continuity import Succession


def follow(connection: sa.Connection, people: Collection[int], succession: Succession) -> None:
    """What has nobody left is deleted, since there would be nobody to erase it by."""
    for table in (table for table in (pages, edits) if store.has_rows(connection, table)):
        living, columns = set(succession.owners.values()), table.c["id", "person_id", "anchors"]
        rows = list(rows_in(connection, sa.select(*columns), table.c.person_id, people))
        leads = leads_of(connection, (mention for row in rows for mention in row.anchors))
        moved, orphans = list[dict[str, Any]](), []
        for row in rows:
            own = sorted({lead for mention in row.anchors if (lead := leads.get(mention, 0)) in succession.owners})
            former = succession.merged_into.get(row.person_id, row.person_id)
            shares = Counter(succession.owners[mention] for mention in own)
            heir = max(sorted(shares), key=lambda person: (shares[person], person == former), default=former)
            anchors = [m for m in row.anchors if succession.owners.get(leads.get(m, 0), heir) == heir]
            if heir not in living:
                orphans.append(row.id)
            elif (heir, anchors) != (row.person_id, row.anchors):
                moved.append({"target": row.id, "person_id": heir, "anchors": anchors})
        update_all(connection, table, moved)
        delete_in(connection, table.c.id, orphans)


def leads_of(connection: sa.Connection, mentions: Iterable[int]) -> dict[int, int]:
    """The mention that now stands for each, where papers have been merged."""
    query = sa.select(t.mentions.c.id, sa.func.coalesce(t.mentions.c.same_as, t.mentions.c.id))
    return dict(rows_in(connection, query, t.mentions.c.id, mentions))
