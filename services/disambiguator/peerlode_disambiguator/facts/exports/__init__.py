"""Profiles as FOAF and vCard, a batch of people at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import batches, rows_in
from peerlode_core.errors import InvalidError
from peerlode_disambiguator import store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts import standing, views
from peerlode_disambiguator.facts.exports import foaf, vcard
from peerlode_disambiguator.facts.exports.entries import Entry
from peerlode_disambiguator.roster import confinement

WRITERS = {"turtle": foaf.turtle, "jsonld": foaf.json_ld, "vcard": vcard.cards}
PEOPLE_AT_ONCE = 500


def export(connection: sa.Connection, form: str, references: Sequence[str]) -> Iterator[str]:
    """Without references, everyone."""
    if form not in WRITERS:
        raise InvalidError(f"The format is one of: {', '.join(WRITERS)}.")
    everyone = sa.select(t.persons.c.id).where(t.persons.c.profile.is_not(None)).order_by(t.persons.c.id)
    numbers = store.find_people(connection, references) if references else connection.scalars(everyone).all()
    numbers = confinement.of(connection).among(numbers)
    parts = (_entries(connection, batch, form != "vcard") for batch in batches(dict.fromkeys(numbers), PEOPLE_AT_ONCE))
    return map("".join, batches(WRITERS[form](chain.from_iterable(parts)), PEOPLE_AT_ONCE))


def _entries(connection: sa.Connection, numbers: list[int], with_papers: bool) -> Iterable[Entry]:
    people = store.profiles(connection, numbers)
    facts = views.facts_of(connection, people)
    papers = (ids.PAPER.parse(key) for profile in people.values() for key in profile.paper_ids if with_papers)
    rows = rows_in(connection, sa.select(t.papers.c.id, t.papers.c.title), t.papers.c.id, papers)
    titles = {ids.PAPER.format(number): title for number, title in rows}
    return [Entry(people[n], facts.get(n, standing.NOTHING), titles) for n in numbers if n in people]
