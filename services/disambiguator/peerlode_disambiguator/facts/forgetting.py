"""What the facts lose when a person is erased or removed, or hides a name."""

from collections.abc import Collection

import sqlalchemy as sa

from peerlode_core.database import delete_in, update_all
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import ReadPage
from peerlode_disambiguator import erasures, store
from peerlode_disambiguator.facts import attaching, veils
from peerlode_disambiguator.facts.tables import WAITING, edits, pages
from peerlode_disambiguator.identity import matching

_QUEUE = sa.select(pages).where(pages.c.state == WAITING)


def erase(connection: sa.Connection, ids: Collection[int], names: Collection[str]) -> None:
    """`ids` and `names` are all one person's. Their pages are refused from now on."""
    erasures.keep(connection, set(connection.scalars(sa.select(pages.c.key).where(pages.c.person_id.in_(ids)))))
    for column in pages.c.person_id, pages.c.asked_id, edits.c.person_id:
        delete_in(connection, column, ids)
    drop_waiting(connection, names)
    changed = []
    for number, payload in connection.execute(sa.select(pages.c.id, pages.c.payload)):
        page = ReadPage.FromString(payload)
        if veils.strike(page.facts, names, page.name):
            changed.append({"target": number, "payload": page.SerializeToString()})
    update_all(connection, pages, changed)


def drop_waiting(connection: sa.Connection, names: Collection[str]) -> None:
    """The pages in the queue that may be of someone with any of these names."""
    doomed = []
    for row in connection.execute(_QUEUE):
        theirs = store.parsed(ReadPage.FromString(row.payload).name)
        doomed += [row.id] * any(matching.match(theirs, store.parsed(name)) is not None for name in names)
    delete_in(connection, pages.c.id, doomed)


def drop_unclaimed(connection: sa.Connection) -> None:
    """The pages in the queue that can be nobody's any more."""
    rows = connection.execute(_QUEUE).all()
    living = store.survivors(connection, (row.asked_id for row in rows if row.asked_id))
    unasked = (row for row in rows if row.asked_id not in living)
    delete_in(connection, pages.c.id, [row.id for row in unasked if not attaching.claims_on(connection, row)])
