"""Loads the part of the network that a change can affect: the names that it touches, and the people who have them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerlode_core.database import rows_in
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPerson
from peerlode_disambiguator import listings, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import feedback
from peerlode_disambiguator.identity.feedback import Feedback, Kind
from peerlode_disambiguator.identity.mentions import Mention, Paper, Rule
from peerlode_disambiguator.linkage.sources import SourceKey, guesses_authors


@dataclass
class Identifiers:
    """Of the mentions whose ids no correction has overruled."""

    source_ids: dict[int, list[SourceKey]]
    orcids: dict[int, str]
    listed: dict[int, list[ExtractedPerson]]


@dataclass
class Scope:
    rows: dict[int, Any]  # rows of `store.MENTIONS`: every mention of every person concerned
    mentions: list[Mention]
    identifiers: Identifiers
    rules: list[Rule]
    renames: dict[int, list[Any]]  # each person's, oldest first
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
    printed = [row.printed for row in rows_in(connection, sa.select(t.names), t.names.c.id, touched)]
    if connection.scalar(sa.select(t.names.c.id).offset(len(printed)).limit(1)):  # a first import touches them all
        touched |= store.names_matching(connection, set(map(store.parsed, printed)), touched).keys()
    rows = _by(connection, t.mentions.c.name_id, touched)
    free = set(rows)

    # Whoever shares an id or a correction with these mentions is concerned too, whatever their name.
    people = stale_people | store.renamed_to(connection, touched)
    known = _identifiers(connection, rows)
    values = (value for keys in known.source_ids.values() for _, value in keys)
    for column, shared in (t.mentions.c.orcid, known.orcids.values()), (t.mentions.c.source_id, values):
        people.update(row.person_id for row in rows_in(connection, store.HOLDERS.distinct(), column, shared))
    aliases = {value for listed in known.listed.values() for p in listed for value in (*p.ids, p.orcid)}
    people.update(row.person_id for row in listings.authors(connection, aliases) if row.person_id)
    history = history_of(connection, rows)
    tied = {m for given in history if given.kind not in feedback.PARTING for m in given.moved | given.stayed} - free
    fresh = rows | _by(connection, t.mentions.c.id, tied)
    people.update(row.person_id for row in fresh.values() if row.person_id)
    rows = dict(sorted((_by(connection, t.mentions.c.person_id, people) | fresh).items()))

    renames = renames_of(connection, people)
    known = known if len(rows) == len(free) else _identifiers(connection, rows)
    rules = _rules(history_of(connection, rows), rows, known, free)
    return Scope(rows, _mentions(connection, rows, renames), known, rules, renames, people)


def of_people(connection: sa.Connection, people: set[int]) -> Scope:
    """These people as they stand, with no rules: enough to build their profiles."""
    rows, renames = (
        dict(sorted(_by(connection, t.mentions.c.person_id, people).items())),
        renames_of(connection, people),
    )
    return Scope(rows, _mentions(connection, rows, renames), _identifiers(connection, rows), [], renames, people)


def history_of(connection: sa.Connection, mentions: Iterable[int]) -> list[Feedback]:
    """The corrections in force that concern any of the mentions, oldest first."""
    side = t.corrected_mentions
    if not store.has_rows(connection, side):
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


def _identifiers(connection: sa.Connection, rows: dict[int, Any]) -> Identifiers:
    vouched = [row for row in rows.values() if not row.overruled]
    listed = listings.of(connection, vouched)
    orcids = {number: person.orcid for number, own in listed.items() for person in own if person.orcid}
    orcids |= {row.id: row.orcid for row in vouched if row.orcid}
    return Identifiers(store.source_ids(connection, vouched), orcids, listed)


def renames_of(connection: sa.Connection, people: set[int]) -> dict[int, list[Any]]:
    query = sa.select(t.corrections, t.names.c.printed).join(t.names, t.names.c.id == t.corrections.c.name_id)
    rows = connection.execute(query.where(store.IN_FORCE).order_by(t.corrections.c.id)).all()
    living, found = store.survivors(connection, (row.person_id for row in rows)), defaultdict(list)
    for row in rows:
        if (person := living.get(row.person_id, row.person_id)) in people:
            found[person].append(row)
    return found


def _mentions(connection: sa.Connection, rows: dict[int, Any], renames: dict[int, list[Any]]) -> list[Mention]:
    wanted = {row.paper_id for row in rows.values()}
    cites = store.references(connection, wanted)
    query = sa.select(t.papers.c.id, t.papers.c.year, t.papers.c.team_size, t.papers.c.clues)
    papers = {
        number: Paper(number, year or 0, size, np.frombuffer(codes, "<u4"), tuple(cites.get(number, ())))
        for number, year, size, codes in rows_in(connection, query, t.papers.c.id, wanted)
    }
    aliases = {person: tuple(store.parsed(rename.printed) for rename in own) for person, own in renames.items()}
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


def _rules(history: list[Feedback], rows: dict[int, Any], known: Identifiers, free: set[int]) -> list[Rule]:
    """From the strongest: corrections, curated ids, ORCIDs, algorithms' ids, and whoever is not being re-examined."""
    sources: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    orcids, settled = defaultdict(list), defaultdict(list)
    for number, row in rows.items():
        if number in known.source_ids or number in known.listed:
            listed = {person.source: min(person.ids) for person in known.listed.get(number, ()) if person.ids}
            for source, value in {*known.source_ids.get(number, ()), *listed.items()}:
                sources[source][listed.get(source, value)].append(number)
        if number in known.orcids:
            orcids[known.orcids[number]].append(number)
        if number not in free:
            settled[row.person_id].append(number)
    guessed = sorted(filter(guesses_authors, sources))
    return [
        feedback.to_rule(history),
        *(Rule.of_ids(f"source {source}", sources[source].values()) for source in sorted(sources.keys() - guessed)),
        Rule.of_ids("orcid", orcids.values()),
        *(Rule(list(sources[source].values()), names_must_agree=True) for source in guessed),
        Rule.of_ids("settled", settled.values()),
    ]
