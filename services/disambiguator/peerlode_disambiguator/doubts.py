"""The close calls of disambiguation, with the evidence that a reviewer needs."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import Doubt
from peerlode_core.stubs.disambiguator.v1.network_pb2 import Paper
from peerlode_core.text import term, words
from peerlode_disambiguator import tables as t
from peerlode_disambiguator import views

PAPERS_COMPARED = 100
SHOWN = 8


def explain(connection: sa.Connection, doubt: Any) -> Doubt:
    own = sa.select(t.mentions.c.id, t.mentions.c.paper_id, t.mentions.c.person_id)
    rows = connection.execute(own.where(t.mentions.c.person_id.in_([doubt.person_id, doubt.other_id]))).all()
    joined = doubt.person_id == doubt.other_id
    doubted = [
        row.paper_id for row in rows if (row.id in doubt.mention_ids if joined else row.person_id == doubt.other_id)
    ]
    rest = sorted({row.paper_id for row in rows} - set(doubted), reverse=True)[:PAPERS_COMPARED]
    sides = views.papers(connection, doubted[:PAPERS_COMPARED]), views.papers(connection, rest)
    themselves = ids.PERSON.format(doubt.person_id), ids.PERSON.format(doubt.other_id)
    people = views.people(connection, [doubt.person_id, doubt.other_id])

    def shared(values: Any) -> list[str]:
        return _in_both(*((value for paper in side for value in values(paper)) for side in sides))

    def title_words(paper: Paper) -> Iterable[str]:
        return (word.lower() for word in words(paper.title) if term(word))

    return Doubt(
        kind="maybe_two" if joined else "maybe_same",
        probability=doubt.probability,
        person=people[doubt.person_id],
        other=None if joined else people[doubt.other_id],
        papers=views.paper_summaries(connection, doubted if joined else doubted[:SHOWN]).values(),
        compared_with=views.paper_summaries(connection, rest[:SHOWN]).values(),
        shared_coauthors=shared(lambda paper: (a.name for a in paper.authors if a.person_id not in themselves)),
        shared_venues=shared(lambda paper: [paper.venue]),
        shared_affiliations=shared(lambda paper: (a.affiliation for a in paper.authors if a.person_id in themselves)),
        shared_words=shared(title_words),
    )


def _in_both(a: Iterable[str], b: Iterable[str]) -> list[str]:
    return [value for value, _ in (Counter(filter(None, a)) & Counter(b)).most_common(SHOWN)]
