"""Checks requests for enrichment, and queues their rows."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core import links
from peerlode_core.clients import Clients
from peerlode_core.database import insert_all
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_core.jobs import OPEN, JobState, now
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import ChoosePeopleRequest
from peerlode_core.stubs.disambiguator.v1.network_pb2 import IdentifyPeopleRequest
from peerlode_core.stubs.extractor.v1.enrichments_pb2 import StartEnrichmentRequest, WantedProfile
from peerlode_extractor.enriching.store import Outcome, enrichments, people
from peerlode_extractor.pages.page import LARGEST_PAGE

MOST_PEOPLE = 100_000  # in a list
LONGEST_NAME = 200
Row = tuple[int | None, bytes | None]  # the person, and the page that was given


def rows_of(request: StartEnrichmentRequest, clients: Clients) -> list[Row]:
    if bool(request.people) == (request.min_papers > 0):
        raise InvalidError("Give either a list of people, or the least number of papers.")
    if len(request.people) > MOST_PEOPLE:
        raise TooLargeError(f"A list has at most {MOST_PEOPLE:,} people.")
    if not request.people:
        return [
            (n, None) for n in clients.facts.ChoosePeople(ChoosePeopleRequest(min_papers=request.min_papers)).people
        ]
    given = []
    for place, wanted in enumerate(request.people, 1):
        try:
            given.append(_page_of(wanted))
        except InvalidError as error:
            raise InvalidError(f"Person {place:,}: {error}" if request.people[1:] else str(error)) from None
    references = [wanted.person for wanted in request.people if wanted.person.strip()]
    numbers = iter(clients.network.IdentifyPeople(IdentifyPeopleRequest(people=references)).numbers)
    return list(
        zip([next(numbers) if wanted.person.strip() else None for wanted in request.people], given, strict=True)
    )


def start(connection: sa.Connection, rows: Sequence[Row], removal: int) -> Any:
    job = enrichments.create(connection, people=len(rows))
    same = {"enrichment_id": job.id, "outcome": Outcome.WAITING.value, "attempts": 0, "removal": removal}
    stored = (
        same | {"row": place, "person_id": person, "wanted": page, "written_at": job.created_at if page else None}
        for place, (person, page) in enumerate(rows)
    )
    insert_all(connection, people, stored)
    return job


def cancel(connection: sa.Connection, reference: str) -> Any:
    """At once: what the worker is reading is not handed over."""
    job = enrichments.get(connection, reference)
    return enrichments.update(connection, job.id, state=JobState.CANCELLED) if job.state in OPEN else job


def resume(connection: sa.Connection, reference: str) -> Any:
    job = enrichments.get(connection, reference)
    failed = sa.update(people).where(people.c.enrichment_id == job.id, people.c.outcome == Outcome.FAILED)
    connection.execute(failed.values(outcome=Outcome.WAITING, attempts=0, notes=None))
    kept = people.c.enrichment_id == job.id, people.c.written_at.is_not(None)
    connection.execute(sa.update(people).where(*kept).values(written_at=now()))
    return job if job.state in OPEN else enrichments.update(connection, job.id, state=JobState.QUEUED, error="")


def counts(connection: sa.Connection, job: int) -> dict[str, int]:
    query = sa.select(people.c.outcome, sa.func.count()).where(people.c.enrichment_id == job)
    return {row[0]: row[1] for row in connection.execute(query.group_by(people.c.outcome))}


def _page_of(wanted: WantedProfile) -> bytes | None:
    name, is_upload = " ".join(wanted.name.split()), wanted.HasField("upload")
    has_page = is_upload or bool(wanted.url.strip())
    if not wanted.person.strip() and not (name and has_page):
        raise InvalidError("Give a person's id, or a page with the name of whoever it is about.")
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise InvalidError(f"A name has at most {LONGEST_NAME} characters, all printable.")
    if is_upload and not wanted.upload.strip():
        raise InvalidError("The page is empty.")
    if len(wanted.upload) > LARGEST_PAGE:
        raise TooLargeError(f"The page is larger than {LARGEST_PAGE // 1_000_000} MB.")
    url = str(links.parse(wanted.url)) if wanted.url.strip() else ""
    filename = "".join(filter(str.isprintable, wanted.filename.replace("\\", "/").rpartition("/")[2]))[-200:]
    page = WantedProfile(name=name, url=url, upload=wanted.upload if is_upload else None, filename=filename)
    return page.SerializeToString() if has_page else None
