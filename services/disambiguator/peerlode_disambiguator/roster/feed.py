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
    audience, key, seen = confinement.of(connection), t.profile_events.c.id, paging.place_of(page)

    def shows(person: str) -> bool:
        return audience.shows(ids.PERSON.parse(person) or 0)

    def keep(row: Any) -> bool:
        nonlocal seen
        seen, event = row.id, ProfileChanged.FromString(row.payload)
        return event.change in _GONE or shows(event.merged_into or event.person_id)

    rows, more = audience.rows_of(connection, sa.select(t.profile_events), key, page, keep)
    events = [ProfileChanged.FromString(row.payload) for row in rows]
    for event in events:
        event.split_into[:] = list(filter(shows, event.split_into))
    return events, more or paging.cursor_at(max(seen, rows[-1].id) if rows else seen)
