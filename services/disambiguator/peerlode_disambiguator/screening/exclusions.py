"""Papers that no longer count as a person's expertise, because they have changed fields."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_core.errors import InvalidError, NotFoundError
from peerlode_core.jobs import now
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Exclusion
from peerlode_disambiguator import store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.roster import confinement
from peerlode_disambiguator.screening.tables import exclusions

CHANGES = "exclusions"  # a counter, which also numbers them


def add(connection: sa.Connection, reference: str, before: int, papers: Sequence[str]) -> Any:
    if not (papers or before) or not 0 <= before < 10_000:
        raise InvalidError("Name the papers to leave out, or the year that they are older than.")
    person = store.find_person(connection, reference)
    theirs = set(connection.scalars(sa.select(t.mentions.c.paper_id).where(t.mentions.c.person_id == person)))
    numbers = {paper: store.find_paper(connection, paper) for paper in papers}
    if strange := [paper for paper, number in numbers.items() if number not in theirs]:
        raise InvalidError(f"{reference!r} is no author of {strange[0]!r}.")
    values = {"person_id": person, "before": before, "paper_ids": sorted(set(numbers.values())), "created_at": now()}
    query = sa.insert(exclusions).values(id=next(take_numbers(connection, CHANGES, 1)), **values)
    return connection.execute(query.returning(exclusions)).one()


def undo(connection: sa.Connection, public_id: str) -> Any:
    query = sa.delete(exclusions).where(exclusions.c.id == ids.EXCLUSION.parse(public_id)).returning(exclusions)
    row = connection.execute(query).first()
    if not row or not confinement.of(connection).shows(store.heir(connection, row.person_id)):
        raise NotFoundError(f"There is no exclusion {public_id!r}.")
    take_numbers(connection, CHANGES, 1)
    return row


def excluded(connection: sa.Connection, people: Iterable[int]) -> dict[int, set[int]]:
    """Each person's excluded papers. An exclusion follows its person, and its paper, into a merge."""
    wanted, rows = set(people), connection.execute(sa.select(exclusions)).all()
    living = store.survivors(connection, (row.person_id for row in rows))
    found, before = defaultdict[int, set[int]](set), defaultdict[int, int](int)
    for row in rows:
        if (person := living.get(row.person_id, 0)) in wanted:
            found[person].update(store.surviving_papers(connection, row.paper_ids).values())
            before[person] = max(before[person], row.before)
    query = sa.select(t.mentions.c.person_id, t.papers.c.id, t.papers.c.year)
    query = query.join(t.papers, t.papers.c.id == t.mentions.c.paper_id)
    for person, paper, year in rows_in(connection, query, t.mentions.c.person_id, before):
        if year and year < before[person]:
            found[person].add(paper)
    return found


def message(row: Any) -> Exclusion:
    return Exclusion(
        id=ids.EXCLUSION.format(row.id),
        person_id=ids.PERSON.format(row.person_id),
        before=row.before,
        paper_ids=map(ids.PAPER.format, row.paper_ids),
        created_at=row.created_at,
    )
