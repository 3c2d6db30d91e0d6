"""Stores source records, derives papers and mentions from them, and notes what must be resolved again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, replace_all, rows_in, update_all
from peerlode_core.storage import blob, set_blob, take_numbers
from peerlode_core.stubs.common.v1.common_pb2 import Author, Record
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPaper
from peerlode_core.text import plain
from peerlode_disambiguator import contact, erasures
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import clues, matching
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.names import parse
from peerlode_disambiguator.store import parsed

Derived = tuple[int, str, Record]  # a paper's id, and the source and the record that it comes from
# Ways to tell that a mention in a newer version of a record is an old one, surest first.
_SAME_AUTHOR: tuple[Callable[[Any, str], Hashable], ...] = (
    lambda mention, _: mention["source_id"],
    lambda mention, printed: (printed, mention["position"]),
    lambda _, printed: printed,
    lambda _, printed: (parsed(printed).first[:1], parsed(printed).last),
)


def frequencies(connection: sa.Connection) -> clues.Frequencies:
    packed = blob(connection, "frequencies")
    return clues.Frequencies.from_bytes(packed) if packed else clues.Frequencies()


def mark_stale(connection: sa.Connection, table: sa.Table, numbers: Iterable[int]) -> None:
    replace_all(connection, table, [{"id": number} for number in sorted(set(numbers))])


def ingest(
    connection: sa.Connection, job: int, papers: Sequence[ExtractedPaper], commonness: Commonness
) -> Counter[str]:
    """Counts the papers added, updated and unchanged. No two of them have one key."""
    query = sa.select(t.records).where(t.records.c.is_current)
    known = {(row.source, row.key): row for row in rows_in(connection, query, t.records.c.key, (p.key for p in papers))}
    stored = {key: Record.FromString(row.payload) for key, row in known.items()}
    erasures.blank_out(connection, [(p.source, p.record, stored.get((p.source, p.key), Record())) for p in papers])
    added = sum((paper.source, paper.key) not in known for paper in papers)
    numbers = take_numbers(connection, "papers", added)
    derived, rows, superseded = list[Derived](), [], []
    for paper in papers:
        old = known.get((paper.source, paper.key))
        if old and stored[paper.source, paper.key] == paper.record:
            continue
        if old:
            superseded.append({"target": old.id, "is_current": False})
        derived.append((old.paper_id if old else next(numbers), paper.source, paper.record))
        origin = {"import_id": job, "source": paper.source, "key": paper.key, "source_id": paper.record.id or None}
        rows.append(
            {"paper_id": derived[-1][0], **origin, "is_current": True, "payload": paper.record.SerializeToString()}
        )
    update_all(connection, t.records, superseded)
    insert_all(connection, t.records, rows)
    codes = derive(connection, derived, commonness)
    if added:
        counted, updated = frequencies(connection), {row.paper_id for row in known.values()}
        counted.add(found for paper, found in codes.items() if paper not in updated)
        set_blob(connection, "frequencies", counted.to_bytes())
    return Counter(added=added, updated=len(superseded), unchanged=len(papers) - len(rows))


def derive(connection: sa.Connection, papers: Sequence[Derived], commonness: Commonness) -> dict[int, clues.Codes]:
    venues = _venue_ids(connection, dict.fromkeys(record.venue for _, _, record in papers))
    teams = {paper: _named(record) for paper, _, record in papers}
    name_ids = store_names(connection, (printed for team in teams.values() for _, printed, _ in team))
    codes, rows, mentions = {}, [], defaultdict[int, list[dict[str, Any]]](list)
    for paper, source, record in papers:
        for position, printed, author in teams[paper]:
            affiliation, email = contact.separate(author.affiliation) if author.affiliation else ("", "")
            mentions[paper].append(
                {
                    "paper_id": paper,
                    "position": position,
                    "name_id": name_ids[printed],
                    "affiliation": affiliation or None,
                    "email": author.email.lower() or email or None,
                    "orcid": author.orcid or None,
                    "source": source if author.id else None,
                    "source_id": author.id or None,
                }
            )
        team, places = (
            [parsed(printed) for _, printed, _ in teams[paper]],
            [m["affiliation"] or "" for m in mentions[paper]],
        )
        codes[paper] = clues.paper_codes(record.title, record.abstract, record.venue, team, places, commonness)
        facts = {"year": record.year or None, "venue_id": venues.get(record.venue), "doi": record.doi or None}
        text = {"title": record.title, "abstract": record.abstract, "clues": codes[paper].astype("<u4").tobytes()}
        rows.append({"id": paper, "team_size": len(record.authors), **facts, **text})
    replace_all(connection, t.papers, rows)
    delete_in(connection, t.citations.c.paper_id, teams)
    cited = (
        {"paper_id": paper, "source": source, "key": key}
        for paper, source, record in papers
        for key in record.references
    )
    insert_all(connection, t.citations, cited)
    _store_mentions(connection, {paper: mentions[paper] for paper in teams}, {v: k for k, v in name_ids.items()})
    mark_stale(connection, t.stale_names, name_ids.values())
    mark_stale(connection, t.stale_papers, teams)
    return codes


def store_names(connection: sa.Connection, printed: Iterable[str]) -> dict[str, int]:
    wanted = dict.fromkeys(printed)
    known = {row.printed: row.id for row in rows_in(connection, sa.select(t.names), t.names.c.printed, wanted)}
    fresh = [name for name in wanted if name not in known]
    new = dict(zip(fresh, take_numbers(connection, "names", len(fresh)), strict=True))
    insert_all(connection, t.names, ({"id": number, "printed": name} for name, number in new.items()))
    keys = ({"key": key, "name_id": number} for name, number in new.items() for key in matching.keys(parsed(name)))
    insert_all(connection, t.name_keys, keys)
    return known | new


def _named(record: Record) -> list[tuple[int, str, Author]]:
    """The authors who are somebody: "et al." is not, but a nameless author with an id is."""
    named = ((position, a.name if parse(a.name) else a.id or a.orcid, a) for position, a in enumerate(record.authors))
    return [(position, author.name or printed, author) for position, printed, author in named if printed]


def _venue_ids(connection: sa.Connection, names: Iterable[str]) -> dict[str, int]:
    keys = {name: key for name in names if (key := plain(name))}
    known = {row.key: row.id for row in rows_in(connection, sa.select(t.venues), t.venues.c.key, keys.values())}
    fresh = {key: name for name, key in reversed(keys.items()) if key not in known}
    known.update(zip(reversed(fresh), take_numbers(connection, "venues", len(fresh)), strict=True))
    insert_all(connection, t.venues, ({"id": known[key], "key": key, "name": name} for key, name in fresh.items()))
    return {name: known[key] for name, key in keys.items()}


def _store_mentions(connection: sa.Connection, teams: dict[int, list[dict[str, Any]]], printed: dict[int, str]) -> None:
    """In a newer version of a record, an author keeps their mention, and with it their person and corrections."""
    query = sa.select(t.mentions, t.names.c.printed).join(t.names, t.names.c.id == t.mentions.c.name_id)
    before = defaultdict(list)
    for row in rows_in(connection, query.order_by(t.mentions.c.id), t.mentions.c.paper_id, teams):
        before[row.paper_id].append(row)
    kept, dropped = [], []
    for paper, olds in before.items():
        waiting = teams[paper]
        for key in _SAME_AUTHOR:
            candidates = defaultdict(list)
            for old in olds:
                candidates[key(old._mapping, old.printed)].append(old)
            unmatched = []
            for new in waiting:
                if (wanted := key(new, printed[new["name_id"]])) and candidates[wanted]:
                    kept.append({"target": candidates[wanted].pop(0).id, **new})
                else:
                    unmatched.append(new)
            waiting, olds = unmatched, [old for same in candidates.values() for old in same]
        teams[paper] = waiting
        dropped += [{"target": old.id, "position": None, "person_id": None} for old in olds]
    mark_stale(
        connection, t.stale_persons, (old.person_id for olds in before.values() for old in olds if old.person_id)
    )
    update_all(connection, t.mentions, kept)
    update_all(connection, t.mentions, dropped)
    fresh = [mention for team in teams.values() for mention in team]
    for mention, number in zip(fresh, take_numbers(connection, "mentions", len(fresh)), strict=True):
        mention["id"] = number
    insert_all(connection, t.mentions, fresh)
