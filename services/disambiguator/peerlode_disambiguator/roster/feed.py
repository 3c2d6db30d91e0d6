"""The change feed, as a confined caller reads it."""

from typing import Any

import sqlalchemy as sa

from peerlode_core import ids, paging
from peerlode_core.stubs.common.v1.common_pb2 import Page
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.roster import confinement

_GONE = "removed", "erased", "tombstone"  # such an event is of nobody, and a reader's copy must follow it


def changes(connection: sa.Connection, page: Page) -> tuple[list[ProfileChanged], str]:
    """The cursor is never empty: at the end of the feed, it is where to ask again."""
    audience, events = confinement.of(connection), t.profile_events.c

    def shows(person: str) -> bool:
        return audience.shows(ids.PERSON.parse(person) or 0)

    def keep(row: Any) -> bool:
        event = ProfileChanged.FromString(row.payload)
        return event.change in _GONE or shows(event.merged_into or event.person_id)

    query = sa.select(t.profile_events)
    if audience.is_confined:
        is_no_more = sa.exists().where(t.persons.c.id == events.person_id, t.persons.c.profile.is_(None))
        query = query.where(audience.holds(events.person_id) | is_no_more)
    rows, more = audience.rows_of(connection, query, events.id, page, keep)
    shown = [ProfileChanged.FromString(row.payload) for row in rows]
    for event in shown:
        event.split_into[:] = list(filter(shows, event.split_into))
    last = connection.scalar(sa.select(sa.func.max(events.id))) or 0
    return shown, more or paging.cursor_at(max(last, paging.place_of(page)))
