"""Works out who is who for whatever is stale, and stores and publishes the result."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import count
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerlode_core.arrays import Array
from peerlode_core.database import delete_in, insert_all, rows_in, update_all
from peerlode_core.storage import counter, set_counter
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import deriving, profiles, publishing, scope, store, venues
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts import following, standing
from peerlode_disambiguator.facts.veils import Veil
from peerlode_disambiguator.identity import hmrf, relations
from peerlode_disambiguator.identity.agglomeration import Doubt
from peerlode_disambiguator.identity.continuity import Succession, carry_ids
from peerlode_disambiguator.identity.groups import Groups
from peerlode_disambiguator.identity.mentions import Mention
from peerlode_disambiguator.identity.resolution import Labeller, Method, Resolution, resolve
from peerlode_disambiguator.identity.scorer import Scorer
from peerlode_disambiguator.linkage.sources import guesses_authors

MOST_FOR_HMRF = 2000  # mentions of one name; the field is quadratic in them
OTHER_ID = 3.0  # log-odds against joining people whom an algorithm gave two ids; such sources often split a person


def examine(
    connection: sa.Connection, scorer: Scorer, always_hmrf: bool, report: Callable[[float], None] = lambda _: None
) -> tuple[scope.Scope, Resolution]:
    """Only reads."""
    concerned = scope.load(connection)
    holders = defaultdict(list)
    for number, keys in concerned.identifiers.source_ids.items():
        for source in filter(guesses_authors, dict(keys)):
            holders[source].append(number)

    def judge(groups: Groups, small: Array, large: Array) -> Array:
        differ = np.zeros(len(small), bool)
        for mentions in holders.values():  # groups with the same id are one already
            has_id = np.bincount(groups.group_of, np.isin(groups.mention_ids, mentions)) > 0
            differ |= has_id[small] & has_id[large]
        return scorer.log_odds(groups.features(small, large)) - OTHER_ID * differ

    method = Method(deriving.frequencies(connection), scorer.commonness, judge, _hmrf(connection, always_hmrf))
    return concerned, resolve(concerned.mentions, concerned.rules, method, report)


def commit(
    connection: sa.Connection,
    concerned: scope.Scope,
    found: Resolution,
    wishes: Mapping[int, int | None],
    unfinished: bool = False,
) -> Succession:
    before, new_ids = concerned.owners, count(counter(connection, "persons") + 1)
    succession = carry_ids(found.people, before, wishes, new_ids)
    set_counter(connection, "persons", next(new_ids) - 1)
    succession.merged_into |= _absorbed(connection, concerned.people - set(before.values()), succession.owners)

    moved = {mention: person for mention, person in sorted(succession.owners.items()) if before.get(mention) != person}
    update_all(connection, t.mentions, ({"target": mention, "person_id": person} for mention, person in moved.items()))
    following.follow(connection, concerned.people, succession)
    publishing.publish_people(connection, _profiles(connection, concerned, succession), succession)
    stale = set(connection.scalars(sa.select(t.stale_papers.c.id)))
    stale |= venues.unify(connection) if stale else set()
    publishing.publish_papers(connection, stale | {concerned.rows[mention].paper_id for mention in moved}, unfinished)
    _store_doubts(connection, found.doubts, concerned.people, succession.owners)
    for table in t.stale_names, t.stale_papers, t.stale_persons:
        connection.execute(sa.delete(table))
    return succession


def republish(connection: sa.Connection, people: Collection[int]) -> None:
    """For people whose facts have changed. Nobody is examined anew."""
    concerned = scope.of_people(connection, set(people))
    succession = Succession(concerned.owners)
    publishing.publish_people(connection, _profiles(connection, concerned, succession), succession)


def _absorbed(connection: sa.Connection, emptied: set[int], owners: dict[int, int]) -> dict[int, int]:
    """Someone whose only papers turned out to be other papers is those papers' author."""
    query = sa.select(t.mentions.c.former_person_id, t.mentions.c.same_as)
    twins = list(rows_in(connection, query, t.mentions.c.former_person_id, emptied))
    served = t.mentions.c.former_person_id.is_not(None), t.mentions.c.place.is_not(None)
    connection.execute(sa.update(t.mentions).where(*served).values(former_person_id=None))
    return {person: owners[lead] for person, lead in twins if lead in owners}


def _profiles(connection: sa.Connection, concerned: scope.Scope, succession: Succession) -> dict[int, Profile | None]:
    mentions, renames = defaultdict(list), defaultdict[int, list[Any]](list)
    for number, row in concerned.rows.items():
        mentions[succession.owners[number]].append(row)
    for person, own in concerned.renames.items():
        for rename in own:
            heir = rename.person_id if rename.person_id in mentions else succession.merged_into.get(person, person)
            renames[heir] = sorted([*renames[heir], rename], key=lambda rename: rename.id)
    years = {mention.paper.id: mention.paper.year for mention in concerned.mentions}
    facts = standing.of(connection, mentions, {person: Veil.of(own) for person, own in renames.items()})
    built = {
        person: profiles.build(person, rows, concerned.identifiers, years, renames.get(person, ()), facts.get(person))
        for person, rows in mentions.items()
    }
    return dict.fromkeys(concerned.people) | built


def _store_doubts(connection: sa.Connection, doubts: list[Doubt], people: set[int], owners: dict[int, int]) -> None:
    delete_in(connection, t.doubts.c.person_id, people)
    delete_in(connection, t.doubts.c.other_id, people)
    sizes, rows = Counter(owners.values()), dict[tuple[int, int], dict[str, Any]]()
    for mentions, larger, probability in doubts:
        person, other = owners[larger], owners[mentions[0]]
        stake = math.sqrt(len(mentions) * sizes[person]) * min(probability, 1 - probability)
        pair = {
            "person_id": person,
            "other_id": other,
            "mention_ids": mentions,
            "probability": probability,
            "stake": stake,
        }
        rows[person, other if other != person else -mentions[0]] = pair
    insert_all(connection, t.doubts, rows.values())


def _hmrf(connection: sa.Connection, always: bool) -> Labeller | None:
    chosen = {row.key: row.k for row in connection.execute(sa.select(t.name_methods))}

    @cache
    def graph() -> relations.CoauthorGraph:
        return relations.CoauthorGraph(
            (row.paper_id, store.parsed(row.printed)) for row in connection.execute(store.MENTIONS)
        )

    def label(mentions: list[Mention], known_groups: Array) -> Array | None:
        key = mentions[0].name.key
        if not (always or key in chosen) or len(mentions) > MOST_FOR_HMRF or mentions[0].name.is_organisation:
            return None
        query = sa.select(t.papers.c.id, t.papers.c.title, t.papers.c.abstract, t.papers.c.year, t.venues.c.name)
        query = query.outerjoin(t.venues, t.venues.c.id == t.papers.c.venue_id)
        attributes = {
            paper: relations.Attributes(f"{title} {abstract} {year or ''}", venue or "")
            for paper, title, abstract, year, venue in rows_in(
                connection, query, t.papers.c.id, (m.paper.id for m in mentions)
            )
        }
        return hmrf.cluster(relations.field_of(mentions, attributes, graph(), known_groups), chosen.get(key))

    return label if always or chosen else None
