"""Reads waiting uploads into events. Each batch commits with its place in the file, so a restart doubles nothing."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

from peerlode_core import calls, events, ids
from peerlode_core.database import Database, insert_all
from peerlode_core.errors import PeerlodeError
from peerlode_core.jobs import JobState
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPaper, ExtractedPerson, PapersExtracted
from peerlode_core.uploads import Uploads
from peerlode_extractor import identifiers, reading
from peerlode_extractor.entries import Fault, Person
from peerlode_extractor.repeats import without_repeats
from peerlode_extractor.store import imports, problems

MOST_PROBLEMS_KEPT = 1000
Item = ExtractedPaper | ExtractedPerson | Fault


class Importer:
    def __init__(self, database: Database, uploads: Uploads) -> None:
        self._database, self._uploads = database, uploads

    def step(self) -> None:
        with self._database.read() as connection:
            job = imports.waiting(connection)[0]
        calls.follow(job.trail)
        path, failures = self._uploads.path(job.upload), list[str]()
        size = max(path.stat().st_size, 1)
        with path.open("rb") as file:
            items = _items(file, job.source, job.handled, failures)
            for batch in events.by_size(items, lambda item: 500 if isinstance(item, Fault) else item.ByteSize()):
                if job.cancelling:
                    break
                job = self._commit(job, batch, file.tell() / size)
        state = JobState.CANCELLED if job.cancelling else JobState.FAILED if failures else JobState.DONE
        with self._database.write() as connection:
            imports.update(connection, job.id, state=state, error="".join(failures), progress=1)
            drained = not imports.waiting(connection)
            events.publish(connection, PapersExtracted(import_id=ids.IMPORT.format(job.id), last=True, drained=drained))
        self._uploads.discard(job.upload)

    def _commit(self, job: Any, batch: list[Item], progress: float) -> Any:
        # An event has one version of a record, and an archive's later file may correct an earlier one.
        papers = {(item.source, item.key): item for item in batch if isinstance(item, ExtractedPaper)}.values()
        people = [item for item in batch if isinstance(item, ExtractedPerson)]
        skipped = [item for item in batch if isinstance(item, Fault) and item.skipped]
        noted = [item for item in batch if isinstance(item, Fault) and not item.skipped]
        kept = skipped[: max(MOST_PROBLEMS_KEPT - job.skipped, 0)] + noted[: max(MOST_PROBLEMS_KEPT - job.noted, 0)]
        rows = [{"import_id": job.id, **asdict(fault)} for fault in kept]
        with self._database.write() as connection:
            if papers or people:
                event = PapersExtracted(import_id=ids.IMPORT.format(job.id), papers=papers, people=people)
                events.publish(connection, event)
            insert_all(connection, problems, sorted(rows, key=lambda row: (row["file"], row["line"])))
            return imports.update(
                connection,
                job.id,
                state=JobState.RUNNING,
                progress=progress,
                handled=job.handled + len(batch),
                read=job.read + len(papers),
                people=job.people + len(people),
                skipped=job.skipped + len(skipped),
                noted=job.noted + len(noted),
            )


def _items(file: BinaryIO, source: str, handled: int, failures: list[str]) -> Iterator[Item]:
    try:
        for number, found in enumerate(without_repeats(reading.read(file))):
            if number < handled:
                continue
            if isinstance(found, Fault):
                yield found
            elif isinstance(found, Person):
                yield ExtractedPerson(**asdict(found))
            else:
                chosen = found.namespace if found.namespace in identifiers.PUBLIC else source or found.namespace
                yield ExtractedPaper(source=chosen, key=found.key, record=found.record)
    except PeerlodeError as error:
        failures.append(str(error))
