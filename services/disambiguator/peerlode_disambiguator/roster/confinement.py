"""Whom the call under way may be shown. Everything that names a person to a caller asks here."""

import hashlib
import threading
from array import array
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from peerlode_core import callers, paging
from peerlode_core.storage import counters
from peerlode_core.stubs.common.v1.common_pb2 import Page
from peerlode_disambiguator.roster import members

_VERSIONS = sa.select(counters).where(counters.c.name.in_([members.VERSION, "profile_events"]))


class Audience:
    """`people` is None if everyone may be shown."""

    def __init__(self, people: frozenset[int] | None = None, awaited: int = 0) -> None:
        self.people, self.awaited = people, awaited

    @property
    def is_confined(self) -> bool:
        return self.people is not None

    def shows(self, person: int) -> bool:
        return self.people is None or person in self.people

    def among(self, people: Iterable[int]) -> list[int]:
        return list(filter(self.shows, people))

    @cached_property
    def in_order(self) -> list[int]:
        return sorted(self.people or ())

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(array("q", self.in_order)).digest() if self.is_confined else b""

    def holds(self, column: Any) -> Any:
        """For a confined query. The numbers go into its text, as they may be more than it can have parameters."""
        return column.op("IN", is_comparison=True)(sa.literal_column(self._in_sql))

    @cached_property
    def _in_sql(self) -> str:
        return f"({','.join(map(str, self.in_order or [0]))})"

    def rows_of(
        self, connection: sa.Connection, query: Any, key: Any, page: Page, keep: Callable[[Any], bool], **order: bool
    ) -> tuple[list[Any], str]:
        """As `paging.rows_of`; if confined, a full page of the rows to keep."""
        if not self.is_confined:
            return paging.rows_of(connection, query, key, page, **order)
        limit, kept, cursor = paging.limit_of(page), list[Any](), page.cursor
        while len(kept) <= limit:
            rows, cursor = paging.rows_of(connection, query, key, Page(limit=paging.MOST_ITEMS, cursor=cursor), **order)
            kept += filter(keep, rows)
            if not cursor:
                break
        return kept[:limit], paging.cursor_at(kept[limit - 1]._mapping[key]) if len(kept) > limit else ""


EVERYONE = Audience()
_kept = WeakKeyDictionary[sa.Pool, tuple[dict[str, int], Audience]]()  # for each database
_deriving = threading.Lock()


def of(connection: sa.Connection) -> Audience:
    return EVERYONE if callers.may("admin") else of_readers(connection)


def of_readers(connection: sa.Connection) -> Audience:
    """Derived again whenever the roster or anyone's profile has changed."""
    versions = {row.name: row.value for row in connection.execute(_VERSIONS)}
    if not versions.get(members.VERSION):
        return EVERYONE
    with _deriving:
        kept = _kept.get(database := connection.engine.pool)
        if not kept or kept[0] != versions:
            people = list(members.current(connection).values())
            kept = _kept[database] = versions, Audience(frozenset(filter(None, people)), people.count(None))
    return kept[1]
