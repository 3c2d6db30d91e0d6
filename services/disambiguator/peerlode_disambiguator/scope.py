"""Loads the part of the network that a change can affect: the names that it touches, and the people who have them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerlode_core.database import rows_in
from peerlode_disambiguator import store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import feedback
from peerlode_disambiguator.identity.feedback import Feedback, Kind
from peerlode_disambiguator.identity.mentions import Mention, Paper, Rule
from peerlode_disambiguator.identity.names import Name


@dataclass
class Scope:
    rows: dict[int, Any]  # rows of `store.MENTIONS`: every mention of every person concerned
    mentions: list[Mention]
    rules: list[Rule]
    renames: list[Any]  # oldest first
    people: set[int]

    @property
    def owners(self) -> dict[int, int]:
        return {number: row.person_id for number, row in self.rows.items() if row.person_id}


def load(connection: sa.Connection) -> Scope:
    """Mentions of the touched names are grouped anew. Their people's other mentions come along, and stay put."""
    stale_people = set(connection.scalars(sa.select(t.stale_persons.c.id)))
    touched = set(connection.scalars(sa.select(t.stale_names.c.id)))
    touched |= {
        row.name_id
        for row in rows_in(connection, sa.select(t.mentions.c.name_id), t.mentions.c.person_id, stale_people)
    }
    names = {store.parsed(row.printed) for row in rows_in(connection, sa.select(t.names), t.names.c.id, touched)}
    touched |= store.names_matching(connection, names, touched).keys()
    rows = _by(connection, t.mentions.c.name_id, touched)
    free = set(rows)

    # Whoever shares an id or a correction with these mentions is concerned too, whatever their name.
    people = stale_people | store.renamed_to(connection, touched)
    for column in t.mentions.c.orcid, t.mentions.c.source_id:
        query, values = (
            sa.select(t.mentions.c.person_id).distinct(),
            filter(None, (row._mapping[column] for row in rows.values())),
        )
        people.update(row.person_id for row in rows_in(connection, query, column, values) if row.person_id)
    history = history_of(connection, rows)
    tied = {m for given in history if given.kind not in feedback.PARTING for m in given.moved | given.stayed} - free
    fresh = rows | _by(connection, t.mentions.c.id, tied)
    people.update(row.person_id for row in fresh.values() if row.person_id)
    rows = dict(sorted((_by(connection, t.mentions.c.person_id, people) | fresh).items()))

    renames = _renames(connection, people)
    mentions = _mentions(connection, rows, renames)
    return Scope(rows, mentions, _rules(history_of(connection, rows), rows, free), renames, people)


def history_of(connection: sa.Connection, mentions: Iterable[int]) -> list[Feedback]:
    """The corrections in force that concern any of the mentions, oldest first."""
    side = t.corrected_mentions
    if connection.scalar(sa.select(side.c.id).limit(1)) is None:
        return []
    concerned = {row[0] for row in rows_in(connection, sa.select(side.c.correction_id), side.c.mention_id, mentions)}
    query = sa.select(side, t.corrections.c.kind).join(t.corrections, t.corrections.c.id == side.c.correction_id)
    found: dict[int, Feedback] = {}
    for row in rows_in(connection, query.where(store.IN_FORCE), side.c.correction_id, concerned):
        given = found.setdefault(row.correction_id, Feedback(row.correction_id, Kind(row.kind)))
        (given.moved if row.moved else given.stayed).add(row.mention_id)
    return [found[number] for number in sorted(found)]


def _by(connection: sa.Connection, column: Any, values: Iterable[int]) -> dict[int, Any]:
    return {row.id: row for row in rows_in(connection, store.MENTIONS, column, values)}


def _renames(connection: sa.Connection, people: set[int]) -> list[Any]:
    query = sa.select(t.corrections, t.names.c.printed).join(t.names, t.names.c.id == t.corrections.c.name_id)
    rows = connection.execute(query.where(store.IN_FORCE).order_by(t.corrections.c.id)).all()
    living = store.survivors(connection, (row.person_id for row in rows))
    return [row for row in rows if living.get(row.person_id) in people]


def _mentions(connection: sa.Connection, rows: dict[int, Any], renames: list[Any]) -> list[Mention]:
    wanted, cites = {row.paper_id for row in rows.values()}, defaultdict(list)
    for paper, cited in rows_in(connection, store.CITED, t.citations.c.paper_id, wanted):
        cites[paper].append(cited)
    query = sa.select(t.papers.c.id, t.papers.c.year, t.papers.c.team_size, t.papers.c.clues)
    papers = {
        number: Paper(number, year or 0, size, np.frombuffer(codes, "<u4"), tuple(cites.get(number, ())))
        for number, year, size, codes in rows_in(connection, query, t.papers.c.id, wanted)
    }
    living, aliases = (
        store.survivors(connection, (row.person_id for row in renames)),
        defaultdict[int, tuple[Name, ...]](tuple),
    )
    for rename in renames:
        aliases[living[rename.person_id]] += (store.parsed(rename.printed),)
    return [
        Mention(
            n,
            papers[r.paper_id],
            store.parsed(r.printed),
            r.affiliation or "",
            r.email or "",
            aliases.get(r.person_id, ()),
        )
        for n, r in rows.items()
    ]


def _rules(history: list[Feedback], rows: dict[int, Any], free: set[int]) -> list[Rule]:
    """From the strongest: corrections, each source's ids, ORCIDs, and the people who are not being re-examined."""
    sources: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    orcids, settled = defaultdict(list), defaultdict(list)
    for number, row in rows.items():
        if row.source_id and not row.overruled:
            sources[row.source][row.source_id].append(number)
        if row.orcid and not row.overruled:
            orcids[row.orcid].append(number)
        if number not in free:
            settled[row.person_id].append(number)
    return [
        feedback.to_rule(history),
        *(Rule.of_ids(f"source {source}", sources[source].values()) for source in sorted(sources)),
        Rule.of_ids("orcid", orcids.values()),
        Rule.of_ids("settled", settled.values()),
    ]
