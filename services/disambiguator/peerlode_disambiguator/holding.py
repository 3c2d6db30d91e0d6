"""Which person holds an authorship, an id or an ORCID now. Callers are answered through `store`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.linkage import sources

IN_FORCE = t.corrections.c.undone_at.is_(None)


def _overruled(mentions: Any) -> Any:
    return sa.exists().where(
        t.corrected_mentions.c.mention_id == mentions.c.id,
        t.corrected_mentions.c.overrules_ids,
        t.corrections.c.id == t.corrected_mentions.c.correction_id,
        IN_FORCE,
    )


OVERRULED = _overruled(t.mentions)
# Joined ON_LEAD, each record's mention has the one that stands for its author in the paper.
LEAD = t.mentions.alias("lead")
ON_LEAD = LEAD.c.id == sa.func.coalesce(t.mentions.c.same_as, t.mentions.c.id)
HOLDERS = (
    sa.select(LEAD.c.person_id, t.mentions.c.source, t.mentions.c.source_id, t.mentions.c.orcid)
    .join_from(t.mentions, LEAD, ON_LEAD)
    .where(LEAD.c.person_id.is_not(None), ~_overruled(LEAD))
)


def survivors(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, int]:
    """Each id's living person, itself or the one that it was merged into. Ids that lead to nobody are left out."""
    query = sa.select(t.persons.c.id, t.persons.c.merged_into, t.persons.c.profile.is_not(None))
    found, merged = {}, {}
    for number, successor, lives in rows_in(connection, query, t.persons.c.id, numbers):
        if lives:
            found[number] = number
        elif successor:
            merged[number] = successor
    later = survivors(connection, merged.values()) if merged else {}
    return found | {number: later[successor] for number, successor in merged.items() if successor in later}


def holders(connection: sa.Connection, references: Collection[str]) -> dict[str, set[int]]:
    """Whose peerlode id, source id (bare, or as `source:id`) or ORCID each is. Unknown ones are left out."""
    wanted = {reference: reference.strip() for reference in references}
    own = survivors(connection, filter(None, map(ids.PERSON.parse, wanted)))
    shares = defaultdict[sources.SourceKey, Counter[int]](Counter)
    values = [value for text in wanted.values() for value in (text, text.partition(":")[2])]
    for person, source, value, _ in rows_in(connection, HOLDERS, t.mentions.c.source_id, values):
        shares[source, value][person] += 1
    by_id, by_orcid = defaultdict[str, set[int]](set), defaultdict(set)
    for (source, value), papers in shares.items():
        ranked = sorted(papers, key=lambda person: (-papers[person], person))
        for text in value, f"{source}:{value}":  # an algorithm's id has strays, and means whoever has most of it
            by_id[text].update(ranked[:1] if sources.guesses_authors(source) else ranked)
    for row in rows_in(connection, HOLDERS, t.mentions.c.orcid, filter(None, map(ids.orcid, wanted.values()))):
        by_orcid[row.orcid].add(row.person_id)
    found = {}
    for reference, text in wanted.items():
        number = ids.PERSON.parse(text)
        if people := {own[number]} if number in own else by_id.get(text) or by_orcid.get(ids.orcid(text)):
            found[reference] = people
    return found
