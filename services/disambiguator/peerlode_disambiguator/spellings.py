"""The printed names that the network holds, and the keys that they are found by."""

from collections.abc import Iterable

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in
from peerlode_core.storage import take_numbers
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import parsed


def store(connection: sa.Connection, printed: Iterable[str]) -> dict[str, int]:
    wanted = dict.fromkeys(printed)
    known = {row.printed: row.id for row in rows_in(connection, sa.select(t.names), t.names.c.printed, wanted)}
    fresh = [name for name in wanted if name not in known]
    new = dict(zip(fresh, take_numbers(connection, "names", len(fresh)), strict=True))
    insert_all(connection, t.names, ({"id": number, "printed": name} for name, number in new.items()))
    keys = ({"key": key, "name_id": number} for name, number in new.items() for key in matching.keys(parsed(name)))
    insert_all(connection, t.name_keys, keys)
    return known | new


def forget(connection: sa.Connection, name_ids: set[int]) -> None:
    """Those of them that no mention and no correction uses."""
    for column in t.mentions.c.name_id, t.corrections.c.name_id:
        name_ids = name_ids - {row[0] for row in rows_in(connection, sa.select(column).distinct(), column, name_ids)}
    names = rows_in(connection, sa.select(t.names.c.printed), t.names.c.id, name_ids)
    keys = {key for row in names for key in matching.keys(parsed(row.printed))}
    filed = rows_in(connection, sa.select(t.name_keys), t.name_keys.c.key, keys)
    delete_in(connection, t.name_keys.c.id, [row.id for row in filed if row.name_id in name_ids])
    delete_in(connection, t.names.c.id, name_ids)
