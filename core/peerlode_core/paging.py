"""Cursor paging. A cursor holds one number: the last key of a page, or an offset into a ranking."""

import base64
import re
from collections.abc import Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from peerlode_core.errors import InvalidError
from peerlode_core.stubs.common.v1.common_pb2 import Page

T = TypeVar("T")
DEFAULT_LIMIT = 20
MOST_ITEMS = 1000


def limit_of(page: Page) -> int:
    if page.limit < 0:
        raise InvalidError("The limit cannot be negative.")
    return min(page.limit or DEFAULT_LIMIT, MOST_ITEMS)


def cursor_at(number: int) -> str:
    return base64.urlsafe_b64encode(number.to_bytes(6)).decode()


def place_of(page: Page) -> int:
    if not re.fullmatch(r"([A-Za-z0-9_-]{8})?", page.cursor):
        raise InvalidError("That is not a cursor. Pass the next_cursor of the page before.")
    return int.from_bytes(base64.urlsafe_b64decode(page.cursor))


def slice_of(items: Sequence[T], page: Page) -> tuple[Sequence[T], str]:
    start = place_of(page)
    end = start + limit_of(page)
    return items[start:end], cursor_at(end) if end < len(items) else ""


def rows_of(
    connection: sa.Connection, query: Any, key: Any, page: Page, newest_first: bool = False
) -> tuple[list[Any], str]:
    """The query must select `key`."""
    if place := place_of(page):
        query = query.where(key < place if newest_first else key > place)
    limit = limit_of(page)
    rows = list(connection.execute(query.order_by(key.desc() if newest_first else key).limit(limit + 1)))
    return rows[:limit], cursor_at(rows[limit - 1]._mapping[key]) if len(rows) > limit else ""
