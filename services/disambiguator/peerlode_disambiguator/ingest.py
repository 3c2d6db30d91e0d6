"""Takes in an import's records, and takes them back when it is undone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from peerlode_core.database import batches, insert_all, rows_in
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPaper
from peerlode_disambiguator import erasures, merging, records
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.linkage import duplicates
from peerlode_disambiguator.linkage.sources import Sourced, SourceKey

RECORDS_AT_ONCE = 10_000


def ingest(
    connection: sa.Connection, job: int, papers: Sequence[ExtractedPaper], commonness: Commonness
) -> Counter[str]:
    """Counts the records that added a paper, updated one, or changed nothing."""
    incoming = {(paper.source, paper.key): paper.record for paper in papers}
    known = _earlier_versions(connection, job, incoming)
    numbers, pairs = (
        take_numbers(connection, "records", len(incoming) - len(known)),
        list[tuple[Sourced | None, Sourced]](),
    )
    for (source, key), record in incoming.items():
        if old := known.get((source, key)):
            is_stale = max(old.imports, default=0) > job  # a dead letter, replayed after a later import
            newest = old if is_stale else replace(old, key=key, record=record)
            pairs.append((old, replace(newest, imports=old.imports | {job})))
        else:
            pairs.append((None, Sourced(next(numbers), source, key, record, frozenset([job]))))
    erasures.blank_out(connection, [(new, old.record if old else Record()) for old, new in pairs])
    changed = [(old, new) for old, new in pairs if not old or old.record != new.record]
    records.keep_versions(connection, (old for old, _ in changed if old), but=job)
    sighted = (new.id for old, new in pairs if not old or job not in old.imports)
    insert_all(connection, t.versions, ({"record_id": number, "import_id": job} for number in sighted))
    touched = [(old, new) for old, new in pairs if _matters(old, new)]
    added = merging.update(connection, [old for old, _ in touched if old], [new for _, new in touched], commonness)
    return Counter(added=added, updated=len(changed) - added, unchanged=len(papers) - len(changed))


def withdraw(connection: sa.Connection, job: int, commonness: Commonness) -> Counter[str]:
    """Each record goes back to what the newest other import said of it. Counts those removed, restored and kept."""
    counts = Counter(removed=0, restored=0, kept=0)
    listed = list(connection.scalars(sa.select(t.versions.c.record_id).where(t.versions.c.import_id == job)))
    for batch in batches(listed, RECORDS_AT_ONCE):
        stored = records.load(connection, t.records.c.id, batch)
        connection.execute(
            sa.delete(t.versions).where(t.versions.c.import_id == job, t.versions.c.record_id.in_(batch))
        )
        query = sa.select(t.versions.c.record_id, t.versions.c.payload).order_by(t.versions.c.import_id)
        newest = dict(rows_in(connection, query, t.versions.c.record_id, batch))
        pairs = []
        for old in (old for old in stored if old.id in newest):
            record = Record.FromString(newest[old.id]) if newest[old.id] else old.record
            pairs.append((old, replace(old, record=record, imports=old.imports - {job})))
        restored = [(old, new) for old, new in pairs if old.record != new.record]
        erasures.blank_out(connection, [(new, old.record) for old, new in restored])
        records.keep_versions(connection, (old for old, _ in restored), but=job)
        touched, gone = [pair for pair in pairs if _matters(*pair)], [old for old in stored if old.id not in newest]
        merging.update(connection, gone + [old for old, _ in touched], [new for _, new in touched], commonness)
        counts.update(removed=len(gone), restored=len(restored), kept=len(pairs) - len(restored))
    return counts


def _matters(old: Sourced | None, new: Sourced) -> bool:
    """Where ids count only inside a file, so does which files list the record."""
    return not old or old.record != new.record or not new.has_lasting_id


def _earlier_versions(
    connection: sa.Connection, job: int, incoming: dict[SourceKey, Record]
) -> dict[SourceKey, Sourced]:
    """By key; but where an id counts only inside its file, correcting the title or the year changes the key."""
    stored = records.load(connection, t.records.c.key, (key for _, key in incoming))
    known = {(old.source, old.key): old for old in stored if (old.source, old.key) in incoming}
    unknown = {key: record for key, record in incoming.items() if key not in known and record.id not in ("", key[1])}
    taken, namesakes = {old.id for old in known.values()}, defaultdict(list)
    for old in records.load(connection, t.records.c.source_id, (record.id for record in unknown.values())):
        if old.id not in taken and job not in old.imports and not old.has_lasting_id:
            namesakes[old.source, old.record.id].append(old)
    for (source, key), record in unknown.items():
        candidates = namesakes[source, record.id]
        if match := next((old for old in candidates if duplicates.is_correction(old.record, record)), None):
            candidates.remove(match)
            known[source, key] = match
    return known
