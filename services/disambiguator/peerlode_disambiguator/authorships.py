"""Stores records' authors as mentions. Through newer versions and merges, an author keeps person and corrections."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in, update_all
from peerlode_core.storage import take_numbers
from peerlode_disambiguator import backlog, spellings
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.names import parsed
from peerlode_disambiguator.linkage.teams import Member
from peerlode_disambiguator.store import survivors

Row = dict[str, Any]
# Ways to tell that a mention in a newer version of a record is an old one, surest first.
_SAME_AUTHOR: tuple[Callable[[Any, str], Hashable], ...] = (
    lambda mention, _: mention["source_id"],
    lambda mention, printed: (printed, mention["place"]),
    lambda _, printed: printed,
    lambda _, printed: (parsed(printed).first[:1], parsed(printed).last),
)
_DORMANT = dict.fromkeys(("place", "position", "same_as", "person_id", "affiliation", "email"))


def store(
    connection: sa.Connection,
    teams: Mapping[int, Mapping[int, Sequence[Member]]],
    sources: Mapping[int, str],
    withdrawn: Collection[int],
) -> dict[int, list[str]]:
    """Takes papers' teams as `line_up` gives them, and their records' sources. Returns each team's affiliations."""
    name_ids = spellings.store(
        connection, (m.printed for team in teams.values() for same in team.values() for m in same)
    )
    authors, places = list[list[Row]](), dict[int, list[str]]()
    for paper, team in teams.items():
        own = [_rows(paper, position, same, name_ids, sources) for position, same in team.items()]
        places[paper] = [same[0]["affiliation"] or "" for same in own]
        authors += own
    rows = [row for same in authors for row in same]

    query = sa.select(t.mentions, t.names.c.printed).join(t.names, t.names.c.id == t.mentions.c.name_id)
    found = rows_in(connection, query.order_by(t.mentions.c.id), t.mentions.c.record_id, {*sources, *withdrawn})
    olds = {old.id: old for old in found}
    if olds:
        _recognise(rows, olds.values(), {number: printed for printed, number in name_ids.items()})
    fresh = [row for row in rows if not row["id"]]
    for row, number in zip(fresh, take_numbers(connection, "mentions", len(fresh)), strict=True):
        row["id"] = number
    for same in authors:
        for twin in same[1:]:
            twin["same_as"] = same[0]["id"]
    people = _people(connection, olds)
    if olds:
        _inherit(connection, authors, olds, people)
    delete_in(connection, t.mentions.c.id, kept := olds.keys() & {row["id"] for row in rows})
    insert_all(connection, t.mentions, rows)
    _retire(connection, [old for number, old in olds.items() if number not in kept], people, set(withdrawn))
    spellings.forget(connection, {old.name_id for old in olds.values()} - set(name_ids.values()))
    backlog.mark_stale(connection, t.stale_names, name_ids.values())
    backlog.mark_stale(connection, t.stale_persons, filter(None, (old.person_id for old in olds.values())))
    return places


def _rows(
    paper: int, position: int, same: Sequence[Member], name_ids: Mapping[str, int], sources: Mapping[int, str]
) -> list[Row]:
    """One author's. The first stands for them all."""
    rows = [_row(paper, member, name_ids, sources) for member in same]
    rows[0]["position"] = position
    for detail in ("affiliation", "email", "orcid") if len(rows) > 1 else ():
        rows[0][detail] = next((row[detail] for row in rows if row[detail]), None)
    return rows


def _row(paper: int, member: Member, name_ids: Mapping[str, int], sources: Mapping[int, str]) -> Row:
    author = member.author
    return {
        "id": None,
        "record_id": member.record,
        "place": member.place,
        "paper_id": paper,
        "position": None,
        "same_as": None,
        "name_id": name_ids[member.printed],
        "person_id": None,
        "former_person_id": None,
        "affiliation": author.affiliation or None,
        "email": author.email.lower() or None,
        "orcid": author.orcid or None,
        "source": sources[member.record],
        "source_id": author.id or None,
    }


def _recognise(rows: list[Row], olds: Collection[Any], printed: Mapping[int, str]) -> None:
    """Gives each row that is an old mention its id."""
    for key in _SAME_AUTHOR:
        candidates = defaultdict(list)
        for old in olds:
            candidates[old.record_id, key(old._mapping, old.printed)].append(old)
        for row in rows:
            if (wanted := key(row, printed[row["name_id"]])) and (same := candidates.get((row["record_id"], wanted))):
                row["id"] = same.pop(0).id
        rows, olds = [row for row in rows if not row["id"]], [old for same in candidates.values() for old in same]


def _people(connection: sa.Connection, olds: Mapping[int, Any]) -> dict[int, int | None]:
    """Whose each old mention is. One that its record had dropped goes back to its person, who may live again."""
    dormant = {number: old.former_person_id for number, old in olds.items() if old.place is None}
    living = survivors(connection, filter(None, dormant.values()))
    current = {number: olds[old.same_as or number].person_id for number, old in olds.items()}
    return current | {number: living.get(person, person) for number, person in dormant.items()}


def _inherit(
    connection: sa.Connection, authors: list[list[Row]], olds: Mapping[int, Any], people: Mapping[int, int | None]
) -> None:
    """The mention that now stands for an author takes the oldest one's person, and the corrections of all."""
    bequests = []
    for lead, *twins in authors:
        known = [olds[number] for number in sorted(row["id"] for row in (lead, *twins)) if number in olds]
        lead["person_id"], *displaced = dict.fromkeys(filter(None, (people[old.id] for old in known))) or [None]
        for twin, person in zip(twins, displaced, strict=False):
            twin["former_person_id"] = person
        bequests += [(former, lead["id"]) for old in known if (former := old.same_as or old.id) != lead["id"]]
    sides, side = defaultdict[int, dict[int, Any]](dict), t.corrected_mentions
    for row in rows_in(connection, sa.select(side), side.c.mention_id, (n for pair in bequests for n in pair)):
        sides[row.mention_id][row.correction_id] = row
    inherited = {
        (heir, correction): {
            "correction_id": correction,
            "mention_id": heir,
            "moved": row.moved,
            "overrules_ids": row.overrules_ids,
        }
        for former, heir in bequests
        for correction, row in sides[former].items()
        if correction not in sides[heir]
    }
    insert_all(connection, side, inherited.values())


def _retire(
    connection: sa.Connection, dropped: list[Any], people: Mapping[int, int | None], withdrawn: set[int]
) -> None:
    """An undone import's authors are deleted, unless a correction speaks of them."""
    doomed, column = {old.id for old in dropped if old.record_id in withdrawn}, t.corrected_mentions.c.mention_id
    doomed -= {row.mention_id for row in rows_in(connection, sa.select(column), column, doomed)}
    delete_in(connection, t.mentions.c.id, doomed)
    dormant = (old.id for old in dropped if old.id not in doomed)
    update_all(connection, t.mentions, ({"target": n, "former_person_id": people[n], **_DORMANT} for n in dormant))
