"""Checks and records corrections. The next resolution carries them out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerlode_core import callers, ids
from peerlode_core.database import delete_in, insert_all, rows_in
from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.jobs import now
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import CorrectRequest
from peerlode_disambiguator import backlog, scope, spellings, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import feedback, matching
from peerlode_disambiguator.identity.feedback import Feedback, Kind
from peerlode_disambiguator.identity.names import LONGEST_NAME, parse
from peerlode_disambiguator.roster import confinement


class Recorded(NamedTuple):
    correction: int
    mentions: set[int]  # their people are the ones concerned
    wishes: dict[int, int | None]  # as in `carry_ids`


def record(connection: sa.Connection, kind: Kind, request: CorrectRequest) -> Recorded:
    person = store.find_person(connection, request.person)
    own = mentions_of(connection, person)
    if kind is Kind.MERGE:
        return _merge(connection, person, own, store.find_person(connection, request.other))
    if kind is Kind.SEPARATE:
        return _separate(connection, person, own, store.find_person(connection, request.other))
    if kind is Kind.RENAME:
        return _rename(connection, person, own, " ".join(request.name.split()), request.hide_former)
    papers = {store.find_paper(connection, reference) for reference in request.papers}
    if not papers or (len(papers) > 1 and kind is not Kind.SPLIT):
        raise InvalidError(f"To {kind}, name {'at least ' * (kind is Kind.SPLIT)}one paper.")
    if kind is Kind.CLAIM:
        return _claim(connection, person, own, papers.pop(), request.position if request.HasField("position") else None)
    return _part(connection, kind, person, own, papers)


def undo(connection: sa.Connection, reference: str) -> Recorded:
    row = connection.execute(
        sa.select(t.corrections).where(t.corrections.c.id == ids.CORRECTION.parse(reference))
    ).first()
    if not row or not confinement.of(connection).shows(store.heir(connection, row.person_id)):
        raise NotFoundError(f"There is no correction {reference!r}.")
    if row.kind == Kind.ERASE:
        raise ConflictError("An erasure cannot be undone: nothing of the person was kept.")
    if row.undone_at:
        raise ConflictError(f"{reference} is undone already.")
    sides = connection.execute(
        sa.select(t.corrected_mentions).where(t.corrected_mentions.c.correction_id == row.id)
    ).all()
    moved, stayed = ({side.mention_id for side in sides if side.moved == which} for which in (True, False))
    undone = {"undone_at": now(), "undone_by": callers.signature()}
    connection.execute(sa.update(t.corrections).where(t.corrections.c.id == row.id).values(undone))
    living = store.survivors(connection, filter(None, (row.person_id, row.other_id)))
    wishes: dict[int, int | None] = {}
    if row.kind in (Kind.SPLIT, Kind.DISOWN) and row.person_id in living:
        wishes = dict.fromkeys(moved | stayed, living[row.person_id])
    elif row.other_id and row.kind != Kind.SEPARATE:
        _release(connection, row.id, moved, stayed)
        if row.other_id in living and living[row.other_id] in (row.other_id, living.get(row.person_id)):
            wishes = dict.fromkeys(moved, row.other_id)
    owners = (found.person_id for found in rows_in(connection, sa.select(t.mentions), t.mentions.c.id, moved | stayed))
    backlog.mark_stale(connection, t.stale_persons, {*living.values(), *filter(None, owners)})
    return Recorded(row.id, moved | stayed, wishes)


def mentions_of(connection: sa.Connection, person: int) -> list[Any]:
    return list(connection.execute(store.MENTIONS.where(t.mentions.c.person_id == person)))


def log(connection: sa.Connection, kind: Kind, person: int, **details: Any) -> int:
    number = next(take_numbers(connection, "corrections", 1))
    made = {"created_at": now(), "made_by": callers.signature()}
    connection.execute(sa.insert(t.corrections).values(id=number, kind=kind, person_id=person, **made, **details))
    return number


def _merge(connection: sa.Connection, person: int, own: list[Any], other: int) -> Recorded:
    if other == person:
        raise ConflictError("Those two are one person already.")
    theirs = mentions_of(connection, other)
    number = _store(connection, Kind.MERGE, person, theirs, own, other_id=other)
    if together := {row.paper_id for row in own} & {row.paper_id for row in theirs}:
        raise ConflictError(f"They are both authors of {ids.PAPER.format(min(together))}, so they are two people.")
    return Recorded(number, _ids(own + theirs), dict.fromkeys(_ids(theirs), person))


def _separate(connection: sa.Connection, person: int, own: list[Any], other: int) -> Recorded:
    if other == person:
        raise ConflictError("Those two are one person. Split their papers instead.")
    theirs = mentions_of(connection, other)
    return Recorded(_store(connection, Kind.SEPARATE, person, theirs, own, other_id=other), _ids(own + theirs), {})


def _part(connection: sa.Connection, kind: Kind, person: int, own: list[Any], papers: set[int]) -> Recorded:
    if strange := papers - {row.paper_id for row in own}:
        raise ConflictError(f"{ids.PERSON.format(person)} is not an author of {ids.PAPER.format(min(strange))}.")
    moved, stayed = [row for row in own if row.paper_id in papers], [row for row in own if row.paper_id not in papers]
    if not stayed:
        raise ConflictError(
            f"That would leave {ids.PERSON.format(person)} no paper. Merge or erase the person instead."
        )
    number = _store(connection, kind, person, moved, stayed, left_behind=stayed)
    return Recorded(number, _ids(own), dict.fromkeys(_ids(moved)) if len(moved) <= len(stayed) else {})


def _claim(connection: sa.Connection, person: int, own: list[Any], paper: int, position: int | None) -> Recorded:
    authors = connection.execute(
        store.MENTIONS.where(t.mentions.c.paper_id == paper).order_by(t.mentions.c.position)
    ).all()
    held = [row for row in authors if row.person_id == person]
    profile = store.profiles(connection, [person])[person]
    names = {store.parsed(name) for name in (profile.name, *(row.printed for row in own))}
    alike = [
        row for row in authors if any(matching.match(name, store.parsed(row.printed)) is not None for name in names)
    ]
    chosen = held or alike if position is None else [row for row in authors if row.position == position]
    if len(chosen) != 1:
        places = f"0 to {authors[-1].position}" if authors else "it has no authors"
        raise InvalidError(f"Say which author of {ids.PAPER.format(paper)} is {profile.name}, by position ({places}).")
    if held and held != chosen:
        raise ConflictError(f"{profile.name} is author {held[0].position} of that paper already.")
    former = chosen[0].person_id
    left = [] if held else [row for row in mentions_of(connection, former) if row.paper_id != paper]
    stayed = [row for row in own if row.paper_id != paper]
    number = _store(connection, Kind.CLAIM, person, chosen, stayed, left_behind=left, other_id=None if held else former)
    return Recorded(number, _ids([*own, *chosen, *left]), {chosen[0].id: person})


def _rename(connection: sa.Connection, person: int, own: list[Any], name: str, hide: bool) -> Recorded:
    if len(name) > LONGEST_NAME or not name.isprintable() or not parse(name):
        raise InvalidError(f"The new name must be a name, of at most {LONGEST_NAME} characters.")
    profile = store.profiles(connection, [person])[person]
    hidden = [former for former in (profile.name, *profile.other_names) if former != name] if hide else []
    name_id = spellings.store(connection, [name])[name]
    return Recorded(
        _store(connection, Kind.RENAME, person, [], own, name_id=name_id, hidden_names=hidden), _ids(own), {}
    )


def _store(
    connection: sa.Connection,
    kind: Kind,
    person: int,
    moved: Sequence[Any],
    stayed: Sequence[Any],
    left_behind: Sequence[Any] = (),
    **details: Any,
) -> int:
    new, behind = Feedback(0, kind, _ids(moved), _ids(stayed)), _ids(left_behind)
    if clash := feedback.find_clash(scope.history_of(connection, new.moved | new.stayed | behind), new, behind):
        name = ids.CORRECTION.format(clash.id)
        raise ConflictError(f"That contradicts correction {name} ({clash.kind}). Undo {name} first.")
    number = log(connection, kind, person, **details)
    keys = store.source_ids(connection, [*moved, *left_behind])
    kept_ids = {value for row in left_behind for value in (*keys.get(row.id, ()), row.orcid) if value}
    sides = [
        {
            "mention_id": row.id,
            "moved": is_moved,
            "overrules_ids": is_moved and not kept_ids.isdisjoint((*keys.get(row.id, ()), row.orcid)),
        }
        for rows, is_moved in ((moved, True), (stayed, False))
        for row in rows
    ]
    insert_all(connection, t.corrected_mentions, ({"correction_id": number, **side} for side in sides))
    backlog.mark_stale(connection, t.stale_persons, (row.person_id for row in (*moved, *stayed)))
    return number


def _release(connection: sa.Connection, undone: int, moved: set[int], stayed: set[int]) -> None:
    """Later corrections saw the joined person, and would hold together what the undoing parts."""
    side = t.corrected_mentions
    query = sa.select(side).where(side.c.correction_id > undone)
    anchored = {(row.correction_id, row.moved) for row in rows_in(connection, query, side.c.mention_id, stayed)}
    brought = rows_in(connection, query, side.c.mention_id, moved)
    delete_in(connection, side.c.id, [row.id for row in brought if (row.correction_id, row.moved) in anchored])


def _ids(rows: Sequence[Any]) -> set[int]:
    return {row.id for row in rows}
