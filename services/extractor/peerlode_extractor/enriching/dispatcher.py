"""The loop behind enrichments. Its worker reads pages; it hands them over itself, having the channel."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids, rpc
from peerlode_core.clients import Clients
from peerlode_core.database import Database, update_all
from peerlode_core.jobs import OPEN, JobState, now
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import GetSubjectsRequest, Subject, SubmitPageRequest
from peerlode_core.stubs.extractor.v1.enrichments_pb2 import WantedProfile
from peerlode_core.worker import Worker
from peerlode_extractor.enriching.candidates import worth_fetching
from peerlode_extractor.enriching.forgetting import EXPIRED, Forgetting, last_removal
from peerlode_extractor.enriching.store import Outcome, enrichments, people
from peerlode_extractor.enriching.visits import Task, Visit

ROWS_A_STEP = 1000  # without a search engine, when most need no visit
VISITS_A_STEP = 8
ATTEMPTS = 3
WRITER_SECONDS = 1800  # a page waits its turn behind an import
_JOBS = enrichments.table


class Dispatcher:
    def __init__(
        self, database: Database, clients: Clients, worker: Worker, forgetting: Forgetting, can_search: bool
    ) -> None:
        self._database, self._clients, self._worker, self._forgetting = database, clients, worker, forgetting
        self._can_search = can_search

    def is_pending(self) -> bool:
        with self._database.read() as connection:
            return bool(enrichments.waiting(connection))

    def step(self) -> None:
        """The smallest job goes first, so that one person need not wait for everyone."""
        self._forgetting.run()
        with self._database.write() as connection:
            if not (job := min(enrichments.waiting(connection), key=lambda job: job.people, default=None)):
                return
            query = sa.select(people).where(people.c.enrichment_id == job.id, people.c.outcome == Outcome.WAITING)
            most = VISITS_A_STEP if self._can_search else ROWS_A_STEP
            rows = connection.execute(query.order_by(people.c.id).limit(most)).all()
            enrichments.update(connection, job.id, state=JobState.RUNNING if rows else JobState.DONE)
        if rows:
            self._work(job.id, rows[:1] if rows[0].attempts else rows)  # alone, it shows whether it was the cause

    def rest(self) -> None:
        self._worker.rest()
        self._forgetting.run()

    def _work(self, job: int, rows: Sequence[Any]) -> None:
        removal = last_removal(self._clients)
        asked = GetSubjectsRequest(people=[row.person_id for row in rows if row.person_id])
        subjects, settled, due = self._clients.facts.GetSubjects(asked).subjects, [], list[tuple[Any, Task]]()
        for row in rows:
            subject = subjects.get(row.person_id) if row.person_id else Subject()
            if end := self._without_a_visit(row, subject):
                settled.append(_ended(row, end[0], end[1:], removal))
            elif subject is not None:
                due.append((row, Task(subject, WantedProfile.FromString(row.wanted) if row.wanted else None)))
            if len(due) == VISITS_A_STEP:
                break
        self._record(settled)
        try:
            visits = self._worker.call("visit", [task for _, task in due]) if due else []
        except Exception:
            self._worker.call("visit", [])  # raises if the service is only shutting down, which is no row's fault
            self._record([{"target": row.id, "attempts": row.attempts + 1} for row, _ in due])
            raise
        for (row, task), visit in zip(due, visits, strict=True):
            if not visit.stopped_by and self._is_open(job):
                self._hand_over(row, task, visit, removal)
        if cause := next((visit.stopped_by for visit in visits if visit.stopped_by), None):
            with self._database.write() as connection:
                running = sa.update(_JOBS).where(_JOBS.c.id == job, _JOBS.c.state.in_(OPEN))
                connection.execute(running.values(state=JobState.FAILED, error=cause))

    def _without_a_visit(self, row: Any, subject: Subject | None) -> tuple[Outcome, str] | None:
        if subject is None:
            return Outcome.NONE, "They are no longer in the network."
        if row.attempts >= ATTEMPTS:
            return Outcome.FAILED, f"Reading their pages failed {ATTEMPTS} times; the log has the cause."
        if row.wanted == EXPIRED:
            return Outcome.FAILED, "The page that was given is no longer kept. Give it again."
        if not (row.wanted or self._can_search or worth_fetching(subject.homepages)):
            return Outcome.NONE, "No page of theirs is known. Give one, or set PEERLODE_SEARXNG_URL to search for it."
        return None

    def _hand_over(self, row: Any, task: Task, visit: Visit, removal: int) -> None:
        """If this is cut short and done again, the disambiguator finds that the pages say what they said."""
        outcomes, notes = [Outcome.FAILED if visit.has_failed else Outcome.NONE], list[str]()
        page_ids, person = [], row.person_id
        for page in visit.pages:
            try:
                taken = self._clients.fact_writer.SubmitPage(
                    SubmitPageRequest(person=row.person_id, page=page), WRITER_SECONDS
                )
            except Exception as error:
                self._record([{"target": row.id, "attempts": row.attempts + (not rpc.is_outage(error))}])
                raise
            if taken.state == "attached":
                is_theirs, person = taken.asked in (0, taken.person), person or taken.person
                outcomes.append(Outcome.ATTACHED if is_theirs else Outcome.NAMESAKE)
                verdict = f"Attached to {ids.PERSON.format(taken.person)}. "
            else:
                outcomes.append(Outcome.REVIEW if taken.state == "waiting" else Outcome.NONE)
                verdict = f"{taken.page_id} waits for review. " * (taken.state == "waiting")
            page_ids.append(taken.page_id)
            place = "" if taken.is_discreet or task.subject.is_discreet else page.url or page.filename
            notes.append(f"{place or 'A page'}: {verdict}{taken.reason}")
        if visit.notes:
            notes += ["A page was not taken."] if task.subject.is_discreet and not task.given else visit.notes
        ended = _ended(row, min(outcomes, key=list(Outcome).index), notes, removal)
        self._record([ended | {"person_id": person, "page_ids": " ".join(page_ids)}])

    def _is_open(self, job: int) -> bool:
        with self._database.read() as connection:
            return connection.scalar(sa.select(_JOBS.c.state).where(_JOBS.c.id == job)) in OPEN

    def _record(self, changes: list[dict[str, Any]]) -> None:
        if changes:
            with self._database.write() as connection:
                update_all(connection, people, changes)


def _ended(row: Any, outcome: Outcome, notes: Sequence[str], removal: int) -> dict[str, Any]:
    """The given page stays with a row that failed, for another try."""
    lines = "\n".join(" ".join("".join(filter(str.isprintable, note)).split()) for note in dict.fromkeys(notes))
    kept = {"wanted": row.wanted if outcome == Outcome.FAILED else None, "notes": lines, "written_at": now()}
    return {"target": row.id, "outcome": outcome.value, "removal": removal, **kept}
