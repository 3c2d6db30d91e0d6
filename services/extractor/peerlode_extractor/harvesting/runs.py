"""Checks requests for harvests, and queues their runs."""

import hashlib
from typing import Any

import sqlalchemy as sa

from peerlode_core import callers, ids
from peerlode_core.database import insert_all
from peerlode_core.errors import ConflictError, InvalidError, TooLargeError
from peerlode_core.jobs import OPEN, JobState, now
from peerlode_core.stubs.extractor.v1.harvests_pb2 import StartHarvestRequest
from peerlode_extractor.harvesting.store import Place, harvests, people

KINDS = {
    "openalex": ("institution", "author", "venue", "search", "people"),
    "crossref": ("institution", "author", "venue", "search"),
}
SEARCH_LIMIT = 1000  # a search matches millions, the best first
MOST_PEOPLE = 20_000
LONGEST_QUERY = 500
LARGEST_ROW = 4000  # bytes
_QUEUED = {"state": JobState.QUEUED, "error": "", "cancelling": False, "saved": True}


def start(connection: sa.Connection, request: StartHarvestRequest) -> Any:
    request.query = " ".join(request.query.split())
    _check(request)
    fingerprint = hashlib.blake2b(request.SerializeToString(deterministic=True), digest_size=16).hexdigest()
    own = sa.select(harvests.table).where(harvests.table.c.owner == callers.current())
    same = connection.execute(own.where(harvests.table.c.fingerprint == fingerprint)).first()
    if same and same.state != JobState.DONE:
        return refresh(connection, same, full=False)
    if same:
        job = harvests.update(connection, same.id, targets=None, **_QUEUED, **_new_run(len(same.imports)))
    else:
        most = request.limit or SEARCH_LIMIT * (request.kind == "search")
        asked = {"provider": request.provider, "kind": request.kind, "query": request.query, "since": request.since}
        job = harvests.create(connection, fingerprint=fingerprint, most=most, **asked, **_new_run(0))
    connection.execute(sa.delete(people).where(people.c.harvest_id == job.id))
    rows = ({"harvest_id": job.id, "row": n, "wanted": one.SerializeToString()} for n, one in enumerate(request.people))
    insert_all(connection, people, rows)
    return job


def refresh(connection: sa.Connection, job: Any, full: bool) -> Any:
    if job.targets is None and not job.fingerprint:
        raise ConflictError(f"What {ids.HARVEST.format(job.id)} asked for has expired. Start it anew.")
    if job.state in OPEN:
        return harvests.update(connection, job.id, cancelling=False, saved=True)
    if job.targets is not None and (full or job.state == JobState.DONE):
        connection.execute(sa.delete(people).where(people.c.harvest_id == job.id))  # they have served
        run = _new_run(len(job.imports), only_new=bool(job.refreshed_at) and not full)
    else:  # Crossref's cursor will have expired
        run = {"place": Place(*job.place).rewound()} if job.provider == "crossref" else {}
    return harvests.update(connection, job.id, **_QUEUED, **run)


def take_back(connection: sa.Connection, job: Any) -> None:
    """Once its imports are undone, its next run fetches everything."""
    harvests.update(connection, job.id, saved=False, refreshed_at=None, **_new_run(len(job.imports)))


def _new_run(earlier_imports: int, only_new: bool = False) -> dict[str, Any]:
    run = {"began_at": now(), "only_new": only_new, "earlier_imports": earlier_imports}
    return run | {"place": Place(), "available": 0, "progress": 0}


def _check(request: StartHarvestRequest) -> None:
    if request.provider not in KINDS:
        raise InvalidError(f"The provider is {' or '.join(KINDS)}.")
    if request.kind not in KINDS[request.provider]:
        raise InvalidError(f"From {request.provider}, harvest one of: {', '.join(KINDS[request.provider])}.")
    if bool(request.people) != (request.kind == "people"):
        raise InvalidError('A harvest of the kind "people", and no other, needs a list of people.')
    if not (request.query or request.people) or not request.query.isprintable():
        raise InvalidError(f"Say which {request.kind} to harvest, in printable text.")
    if (request.since and not 1000 <= request.since <= 9999) or request.limit < 0:
        raise InvalidError("The first year has four digits, and the limit cannot be negative.")
    if len(request.query) > LONGEST_QUERY or len(request.people) > MOST_PEOPLE:
        raise TooLargeError(f"A query has at most {LONGEST_QUERY} characters, and a list {MOST_PEOPLE:,} people.")
    if any(person.ByteSize() > LARGEST_ROW for person in request.people):
        raise TooLargeError(f"A person's row has at most {LARGEST_ROW:,} bytes.")
