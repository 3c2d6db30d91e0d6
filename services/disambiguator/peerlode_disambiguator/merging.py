"""Decides anew which paper each record belongs to, around the records that changed, and keeps papers' ids working."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in, update_all
from peerlode_core.storage import take_numbers
from peerlode_disambiguator import backlog, deriving, records, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.linkage import duplicates
from peerlode_disambiguator.linkage.sources import Sourced


def update(connection: sa.Connection, old: Sequence[Sourced], new: Sequence[Sourced], commonness: Commonness) -> int:
    """Puts the `new` records in the place of the `old`, some of which may have no successor.

    Returns how many papers consist of records that the network did not have.
    """
    groups = duplicates.group(records.with_neighbours(connection, old, new))
    added = sum(not any(record.paper for record in group) for group in groups)
    before, successors = {record.id: record for record in old}, {record.id for record in new}
    withdrawn = [record for record in old if record.id not in successors]
    papers, merged = _number(connection, groups)

    moved = [(record, paper) for paper, group in papers.items() for record in group if record.paper != paper]
    rewritten = [record for record in new if record.id in before and _differs(before[record.id], record)]
    concerned = {record.paper for record in (*withdrawn, *rewritten)}
    concerned.update(number for record, paper in moved for number in (record.paper, paper))
    for record, paper in moved:
        record.paper, record.first_paper = paper, record.first_paper or paper
    records.save(connection, {*new, *(record for record, _ in moved)})
    handles = records.refile(connection, old, new)

    derived = {paper: group for paper, group in papers.items() if paper in concerned}
    ended = concerned - papers.keys() - {0}
    deriving.derive(connection, derived, commonness, ended, [record.id for record in withdrawn])
    records.discard(connection, withdrawn)
    _redirect(connection, merged, derived)
    if store.has_rows(connection, t.citations):
        handles = handles.union(*(record.handles for record, _ in moved))
        citing = rows_in(connection, sa.select(t.citations.c.paper_id), t.citations.c.handle, handles)
        backlog.mark_stale(connection, t.stale_papers, (row.paper_id for row in citing))
    return added


def _differs(old: Sourced, new: Sourced) -> bool:
    """Whether its paper may: an undone import may have given it an earlier abstract."""
    return old.record != new.record or new.imports < old.imports or old.cited_handles() != new.cited_handles()


def _number(connection: sa.Connection, groups: list[list[Sourced]]) -> tuple[dict[int, list[Sourced]], dict[int, int]]:
    """Each group under its paper's id, and the ids that were merged into others.

    An id stays with the record that it was made for, or else its paper's oldest. Of two ids, the older survives.
    """
    known = (record for group in groups for record in group if record.paper)
    keepers = {r.paper: r for r in sorted(known, key=lambda r: (r.first_paper == r.paper, -r.id))}
    papers, merged, homeless = {}, dict[int, int](), defaultdict(list)
    for group in groups:
        if claims := sorted(record.paper for record in group if keepers.get(record.paper) is record):
            papers[claims[0]] = group
            merged |= dict.fromkeys(claims[1:], claims[0])
        else:
            homeless[min(record.first_paper for record in group)].append(group)
    in_use = {row.id for row in rows_in(connection, sa.select(t.papers.c.id), t.papers.c.id, homeless)}
    papers |= {first: waiting.pop(0) for first, waiting in homeless.items() if first and first not in in_use}
    fresh = sorted((group for waiting in homeless.values() for group in waiting), key=lambda group: group[0].id)
    papers.update(zip(take_numbers(connection, "papers", len(fresh)), fresh, strict=True))
    return papers, merged


def _redirect(connection: sa.Connection, merged: dict[int, int], living: Collection[int]) -> None:
    """A redirect always leads straight to the paper."""
    if store.has_rows(connection, t.merged_papers):
        delete_in(connection, t.merged_papers.c.id, living)
    earlier = list(rows_in(connection, sa.select(t.merged_papers), t.merged_papers.c.merged_into, merged))
    update_all(connection, t.merged_papers, ({"target": r.id, "merged_into": merged[r.merged_into]} for r in earlier))
    insert_all(connection, t.merged_papers, ({"id": paper, "merged_into": heir} for paper, heir in merged.items()))
