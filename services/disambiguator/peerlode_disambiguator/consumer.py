"""The network's one writer: it takes in papers, pages, corrections and edits, a transaction for each."""

from collections import Counter
from itertools import groupby

import sqlalchemy as sa

from peerlode_core import events, ids
from peerlode_core.database import Database, replace_all
from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, set_counter
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import CorrectRequest
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import (
    DecidePageRequest,
    EditFactRequest,
    SubmitPageRequest,
    SubmitPageResponse,
)
from peerlode_core.stubs.events.v1.internal_pb2 import PapersExtracted
from peerlode_disambiguator import backlog, corrections, erasing, ingest, listings, publishing, resolver, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.backlog import CONSUMED, DUE, PROGRESS, UNRESOLVED
from peerlode_disambiguator.facts import attaching, editing, forgetting
from peerlode_disambiguator.identity.feedback import Kind
from peerlode_disambiguator.identity.scorer import Scorer

EVENTS_A_STEP = 16
MOST_UNRESOLVED = 250_000  # papers; resolving once is cheaper than in parts, but takes memory


class Consumer:
    def __init__(self, settings: Settings, database: Database, extracted: events.EventLog[PapersExtracted]) -> None:
        self._database, self._extracted = database, extracted
        self._scorer, self._always_hmrf = Scorer.load(settings.name_model), settings.disambiguation == "hmrf"

    def step(self) -> None:
        with self._database.read() as connection:
            position, unresolved = counter(connection, CONSUMED), counter(connection, UNRESOLVED)
        if unresolved < MOST_UNRESOLVED and (batch := self._extracted.after(position, EVENTS_A_STEP)):
            with self._database.write() as connection:
                for _, run in groupby((event for _, event in batch), lambda event: event.import_id):
                    unresolved += self._ingest(connection, list(run))
                set_counter(connection, CONSUMED, batch[-1][0])
                set_counter(connection, UNRESOLVED, unresolved)
                set_counter(connection, DUE, int(batch[-1][1].drained or unresolved >= MOST_UNRESOLVED))
        else:
            self._resolve(unfinished=position < self._extracted.last())

    def correct(self, request: CorrectRequest) -> tuple[int, list[int]]:
        """The correction, and the people whom it concerns."""
        if request.kind not in list(Kind):
            raise InvalidError(f"A correction's kind is one of: {', '.join(Kind)}.")
        self._resolve_first()
        with self._database.write() as connection:
            if request.kind == Kind.ERASE:
                result = (
                    erasing.erase(connection, store.find_person(connection, request.person), self._scorer.commonness),
                    list[int](),
                )
            else:
                result = self._carry_out(connection, corrections.record(connection, Kind(request.kind), request))
            if request.hide_former:
                hidden = connection.scalar(
                    sa.select(t.corrections.c.hidden_names).where(t.corrections.c.id == result[0])
                )
                publishing.purge_history(connection, hidden or ())
                forgetting.drop_waiting(connection, hidden or ())
        if request.kind == Kind.ERASE:
            self._database.forget_deleted()
        return result

    def undo(self, reference: str) -> tuple[int, list[int]]:
        self._resolve_first()
        with self._database.write() as connection:
            return self._carry_out(connection, corrections.undo(connection, reference))

    def choose_method(self, printed: str, method: str, k: int) -> list[int]:
        if method not in ("default", "hmrf") or k < 0 or (k and method != "hmrf"):
            raise InvalidError('The method is "default" or "hmrf", and only "hmrf" takes a number of people.')
        self._resolve_first()
        name = store.parsed(printed)
        with self._database.write() as connection:
            same = [
                number for number, other in store.names_matching(connection, [name]).items() if other.key == name.key
            ]
            mentions = set(connection.scalars(sa.select(t.mentions.c.id).where(t.mentions.c.name_id.in_(same))))
            if not mentions:
                raise NotFoundError(f"No paper has an author named {printed!r}.")
            if method == "hmrf" and not k <= len(mentions) <= resolver.MOST_FOR_HMRF:
                limits = f"from k to {resolver.MOST_FOR_HMRF:,} papers, and this name has {len(mentions):,}"
                raise InvalidError(f"The HMRF takes {limits}.")
            connection.execute(sa.delete(t.name_methods).where(t.name_methods.c.key == name.key))
            if method == "hmrf":
                connection.execute(sa.insert(t.name_methods).values(key=name.key, k=k or None))
            backlog.mark_stale(connection, t.stale_names, same)
            return self._carry_out(connection, corrections.Recorded(0, mentions, {}))[1]

    def undo_import(self, reference: str) -> Counter[str]:
        job = ids.IMPORT.parse(reference) or 0
        that = t.imports.c.id == job
        with self._database.write() as connection:
            row = connection.execute(sa.select(t.imports).where(that)).first()
            if not row:
                raise NotFoundError(f"The network has nothing of an import {reference!r}.")
            if row.undone or not row.complete:
                state = "undone already" if row.undone else "still being read. Cancel it, or wait for its end"
                raise ConflictError(f"{reference} is {state}.")
            counts = ingest.withdraw(connection, job, self._scorer.commonness)
            listings.withdraw(connection, job)
            connection.execute(sa.update(t.imports).where(that).values(undone=True, network_position=None))
            for name in UNRESOLVED, DUE:
                set_counter(connection, name, counter(connection, name) + 1)
        self._resolve()
        with self._database.write() as connection:
            forgetting.drop_unclaimed(connection)
        self._database.forget_deleted()
        return counts

    def submit_page(self, request: SubmitPageRequest) -> SubmitPageResponse:
        self._resolve_first()
        with self._database.write() as connection:
            outcome, people = attaching.submit(connection, request, self._scorer.commonness)
            resolver.republish(connection, people)
        return outcome

    def decide_page(self, request: DecidePageRequest) -> int:
        self._resolve_first()
        with self._database.write() as connection:
            page, people = attaching.decide(connection, request.id, request.accept, request.person)
            resolver.republish(connection, people)
        return page

    def edit_fact(self, request: EditFactRequest) -> str:
        """Returns the person's id."""
        self._resolve_first()
        with self._database.write() as connection:
            resolver.republish(connection, [person := editing.edit(connection, request)])
        return ids.PERSON.format(person)

    def _ingest(self, connection: sa.Connection, run: list[PapersExtracted]) -> int:
        """The events are of one import. Returns how much there is to resolve."""
        job, papers = ids.IMPORT.parse(run[0].import_id) or 0, [paper for event in run for paper in event.papers]
        counts = ingest.ingest(connection, job, papers, self._scorer.commonness)
        listings.ingest(connection, job, [person for event in run for person in event.people])
        before = connection.execute(sa.select(t.imports).where(t.imports.c.id == job)).first()
        totals = {name: count + (getattr(before, name) if before else 0) for name, count in counts.items()}
        replace_all(connection, t.imports, [{"id": job, "complete": run[-1].last, **totals}])
        return counts["added"] + counts["updated"] or int(backlog.is_stale(connection))

    def _resolve_first(self) -> None:
        """A correction speaks of people, so every stored mention must have one."""
        with self._database.read() as connection:
            unresolved = counter(connection, UNRESOLVED)
        if unresolved:
            self._resolve()

    def _resolve(self, unfinished: bool = False) -> None:
        with self._database.read() as connection:
            examined = resolver.examine(connection, self._scorer, self._always_hmrf, self._report)
        with self._database.write() as connection:
            resolver.commit(connection, *examined, {}, unfinished)
            finished = sa.update(t.imports).where(t.imports.c.complete, t.imports.c.network_position.is_(None))
            connection.execute(finished.values(network_position=events.last_published(connection)))
            for name in UNRESOLVED, DUE, PROGRESS:
                set_counter(connection, name, 0)

    def _report(self, share: float) -> None:
        with self._database.write() as connection:
            set_counter(connection, PROGRESS, round(share * 100))

    def _carry_out(self, connection: sa.Connection, recorded: corrections.Recorded) -> tuple[int, list[int]]:
        owners = resolver.commit(
            connection, *resolver.examine(connection, self._scorer, self._always_hmrf), recorded.wishes
        ).owners
        return recorded.correction, sorted({owners[mention] for mention in recorded.mentions if mention in owners})
