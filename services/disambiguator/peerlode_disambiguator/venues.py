"""Stores venues' spellings, and keeps track of which are one venue."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import insert_all, rows_in, update_all
from peerlode_core.storage import take_numbers
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.linkage import venue_names
from peerlode_disambiguator.linkage.venue_names import Spelling


def spelling_ids(connection: sa.Connection, printed: Iterable[str]) -> dict[str, int]:
    """A new spelling is a venue of its own until `unify`."""
    wanted = [name for name in dict.fromkeys(printed) if venue_names.read(name).key]
    query = sa.select(t.venues.c.printed, t.venues.c.id)
    known = dict(rows_in(connection, query, t.venues.c.printed, wanted))
    fresh = [name for name in wanted if name not in known]
    new = dict(zip(fresh, take_numbers(connection, "venues", len(fresh)), strict=True))
    rows = (
        {"id": n, "printed": name, **venue_names.read(name)._asdict(), "main_id": n, "name": name, "paper_count": 0}
        for name, n in new.items()
    )
    insert_all(connection, t.venues, rows)
    return known | new


def unify(connection: sa.Connection) -> set[int]:
    """A venue has the id of its oldest spelling. Returns the papers whose venue now has another id."""
    uses = Counter(dict(connection.execute(sa.select(t.papers.c.venue_id, sa.func.count()).group_by("venue_id")).all()))
    rows, by_key = connection.execute(sa.select(t.venues)).all(), defaultdict(list)
    for row in rows:
        by_key[row.key].append(row)
    facts: dict[int, tuple[int, str, int]] = {}
    for keys in venue_names.unify({Spelling(row.title, row.key, row.acronym) for row in rows if uses[row.id]}):
        same = [row for key in keys for row in by_key[key]]
        venue = min(row.id for row in same), _name(same, keys, uses), sum(uses[row.id] for row in same)
        facts |= dict.fromkeys((row.id for row in same), venue)
    changes, moved = [], []
    for row in rows:
        main, name, count = facts.get(row.id, (row.id, row.title, 0))
        if (main, name, count) != (row.main_id, row.name, row.paper_count):
            changes.append({"target": row.id, "main_id": main, "name": name, "paper_count": count})
            moved += [row.id] * (main != row.main_id)
    update_all(connection, t.venues, changes)
    return {row.id for row in rows_in(connection, sa.select(t.papers.c.id), t.papers.c.venue_id, moved)}


def _name(spellings: list[Any], keys: set[str], uses: Counter[int]) -> str:
    """The commonest title that is not an abbreviation."""
    titles = Counter[str]()
    for row in spellings:
        if not any(venue_names.abbreviates(row.key, other) for other in keys):
            titles[row.title] += uses[row.id]
    return min(+titles, key=lambda title: (title.isupper() and " " in title, -titles[title], -len(title), title))
