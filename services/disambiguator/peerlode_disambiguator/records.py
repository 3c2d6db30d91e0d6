"""Source records and their versions, as stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import batches, delete_in, insert_all, replace_all, rows_in
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.linkage.sources import Sourced


def load(connection: sa.Connection, column: Any, values: Iterable[Any]) -> list[Sourced]:
    """One whose imports were undone is empty, and has no paper."""
    rows, imports = list(rows_in(connection, sa.select(t.records), column, values)), defaultdict(set)
    query = sa.select(t.versions.c.record_id, t.versions.c.import_id)
    for number, job in rows_in(connection, query, t.versions.c.record_id, (row.id for row in rows)):
        imports[number].add(job)
    return [
        Sourced(number, source, key, Record.FromString(payload or b""), frozenset(imports[number]), paper or 0, first)
        for number, paper, first, source, key, _, payload in rows
    ]


def with_neighbours(connection: sa.Connection, old: Sequence[Sourced], new: Sequence[Sourced]) -> list[Sourced]:
    """The new records, and every stored one that shares a handle with them or with the old, however indirectly."""
    found, met, followed = list(new), {record.id for record in (*old, *new)}, set[int]()
    latest = [*old, *new]
    while handles := set[int]().union(*(record.handles for record in latest)) - followed:
        followed |= handles
        sharing = {row[0] for row in rows_in(connection, sa.select(t.handles.c.record_id), t.handles.c.handle, handles)}
        latest = load(connection, t.records.c.id, sharing - met)
        found += latest
        met |= sharing
    return found


def save(connection: sa.Connection, records: Iterable[Sourced]) -> None:
    rows = [
        {
            "id": record.id,
            "paper_id": record.paper or None,
            "first_paper_id": record.first_paper,
            "source": record.source,
            "key": record.key,
            "source_id": record.record.id or None,
            "payload": record.record.SerializeToString() or None,
        }
        for record in records
    ]
    replace_all(connection, t.records, rows)


def refile(connection: sa.Connection, old: Sequence[Sourced], new: Sequence[Sourced]) -> set[int]:
    """Replaces the old records' handles with the new ones', and returns the handles that came or went."""
    before, after = ({(handle, record.id) for record in side for handle in record.handles} for side in (old, new))
    filed = t.handles.c.handle == sa.bindparam("old"), t.handles.c.record_id == sa.bindparam("record")
    for batch in batches(before - after, 10_000):
        connection.execute(sa.delete(t.handles).where(*filed), [{"old": key, "record": n} for key, n in batch])
    insert_all(connection, t.handles, ({"handle": key, "record_id": number} for key, number in sorted(after - before)))
    return {handle for handle, _ in before ^ after}


def keep_versions(connection: sa.Connection, superseded: Iterable[Sourced], but: int) -> None:
    """Before an import changes a record, the other imports that gave it as it is get their own copy."""
    query = sa.update(t.versions).where(
        t.versions.c.record_id == sa.bindparam("record"), t.versions.c.import_id != but, t.versions.c.payload.is_(None)
    )
    for batch in batches(superseded, 10_000):
        connection.execute(query, [{"record": old.id, "payload": old.record.SerializeToString()} for old in batch])


def earlier_abstracts(connection: sa.Connection, records: Iterable[Sourced]) -> dict[int, str]:
    """By paper. Two files may have one entry under one key, and the poorer file may come second."""
    papers = {r.id: r.paper for r in records if not (r.has_lasting_id or r.record.abstract) and len(r.imports) > 1}
    query = sa.select(t.versions).where(t.versions.c.payload.is_not(None)).order_by(t.versions.c.import_id)
    rows = rows_in(connection, query, t.versions.c.record_id, papers)
    return {papers[row.record_id]: text for row in rows if (text := Record.FromString(row.payload).abstract)}


def discard(connection: sa.Connection, withdrawn: Collection[Sourced]) -> None:
    """After their mentions have gone, apart from those that a correction speaks of."""
    numbers = [record.id for record in withdrawn]
    kept = {row[0] for row in rows_in(connection, sa.select(t.mentions.c.record_id), t.mentions.c.record_id, numbers)}
    delete_in(connection, t.records.c.id, numbers)
    save(
        connection,
        (Sourced(r.id, r.source, r.key, Record(), frozenset(), 0, r.paper) for r in withdrawn if r.id in kept),
    )
