"""The facts that stand: for each field the newest edit, or else what the best page says."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Fact, ReadPage
from peerlode_disambiguator import store
from peerlode_disambiguator.facts.fields import FIELDS
from peerlode_disambiguator.facts.tables import edits, pages
from peerlode_disambiguator.facts.veils import Veil

TRUST = {"search": 0, "listed": 1, "given": 2}


class Standing(NamedTuple):
    facts: list[Fact]
    cleared: list[str]

    def values(self, field: str) -> list[str]:
        return [fact.value for fact in self.facts if fact.field == field]

    def value(self, field: str) -> str:
        return next(iter(self.values(field)), "")


NOTHING = Standing([], [])


def of(connection: sa.Connection, people: Collection[int], veils: Mapping[int, Veil | None]) -> dict[int, Standing]:
    """Of those who have any."""
    said = defaultdict[int, dict[str, list[Fact]]](dict)  # what comes later replaces a field
    if store.has_rows(connection, pages):
        for row in sorted(rows_in(connection, sa.select(pages), pages.c.person_id, people), key=_rank):
            facts = _veiled(of_page(row), veils.get(row.person_id))
            said[row.person_id] |= {one.field: [fact for fact in facts if fact.field == one.field] for one in facts}
    if store.has_rows(connection, edits):
        query = sa.select(edits).where(edits.c.in_force).order_by(edits.c.id)
        for row in rows_in(connection, query, edits.c.person_id, people):
            said[row.person_id][row.field] = _veiled(of_edit(row), veils.get(row.person_id))
    return {
        person: Standing(
            [fact for field in FIELDS for fact in own.get(field, ())], [f for f in FIELDS if own.get(f) == []]
        )
        for person, own in said.items()
    }


def of_page(row: Any) -> list[Fact]:
    page = ReadPage.FromString(row.payload)
    for fact in page.facts:
        fact.origin, fact.page_id, fact.time = "page", ids.PAGE.format(row.id), row.read_at
        fact.source = fact.source or page.url or page.filename
    return list(page.facts)


def of_edit(row: Any) -> list[Fact]:
    made = {"origin": "edit", "by": row.made_by, "time": row.made_at}
    return [Fact(field=row.field, value=value, confidence=1, **made) for value in row.texts]


def _veiled(facts: Iterable[Fact], veil: Veil | None) -> list[Fact]:
    return veil.over(facts) if veil else list(facts)


def _rank(row: Any) -> tuple[int, str, float, str]:
    """A page that someone vouched for, then the one read on the latest day, then the likeliest homepage."""
    page = ReadPage.FromString(row.payload)
    return TRUST[page.found_by if row.decided_by is None else "given"], row.read_at[:10], page.confidence, row.read_at
