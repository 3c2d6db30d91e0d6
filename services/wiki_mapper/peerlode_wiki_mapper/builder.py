"""Runs the jobs that make a graph. Nothing that answers queries changes until the whole graph is stored."""

import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from peerlode_core.database import Database, replace_all, rows_in
from peerlode_core.errors import ConflictError, PeerlodeError
from peerlode_core.jobs import JobState
from peerlode_core.settings import Settings
from peerlode_core.storage import set_blob
from peerlode_core.uploads import Uploads
from peerlode_core.web import JsonApi
from peerlode_wiki_mapper import store
from peerlode_wiki_mapper.store import fetched, graph_jobs
from peerlode_wiki_mapper.wikipedia.archive import read_archive
from peerlode_wiki_mapper.wikipedia.fetching import fetch_tables, wanted_terms
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.mediawiki import MediaWiki, check_reply

PACE, BACKOFF = 0.35, 5  # seconds; Wikimedia allows a named client 200 requests a minute
REPORT_SECONDS = 0.5


class _CancelledError(Exception):
    pass


class Builder:
    def __init__(self, settings: Settings, database: Database, uploads: Uploads) -> None:
        self._settings, self._database, self._uploads = settings, database, uploads

    def step(self) -> None:
        with self._database.read() as connection:
            job = store.open_job(connection)
        progress, outcome = _Progress(self._database, job.id, 0 if job.upload else job.handled), dict[str, Any]()
        try:
            progress.report("starting", 0)
            self._store(job.id, *self._build(job, progress))
        except _CancelledError:
            outcome = {"state": JobState.CANCELLED}
        except (PeerlodeError, MemoryError) as error:
            outcome = {"state": JobState.FAILED, "error": str(error) or "There is not enough memory."}
        if outcome:
            with self._database.write() as connection:
                graph_jobs.update(connection, job.id, handled=progress.handled, **outcome)
        if job.upload:
            self._uploads.discard(job.upload)

    def _build(self, job: Any, progress: "_Progress") -> tuple[dict[str, Any], bytes]:
        """Facts about the graph, and its arrays. They pass through a file, so that memory never holds them twice."""
        source, graph = self._load(job.upload, progress) if job.upload else ("api", self._fetch(job.terms, progress))
        progress.report("storing the graph", 0)
        facts = dict(zip(("pages", "categories", "redirects"), graph.arrays["totals"].tolist(), strict=True))
        with tempfile.TemporaryFile(dir=self._uploads.folder) as file:
            np.savez(file, allow_pickle=False, **graph.arrays)
            del graph
            file.seek(0)
            return facts | {"source": source}, file.read()

    def _load(self, upload: str, progress: "_Progress") -> tuple[str, Graph]:
        if not (path := self._uploads.path(upload)).exists():
            raise ConflictError("The upload is no longer on the server. Load the files again.")
        return read_archive(path, progress.report)

    def _fetch(self, most_terms: int, progress: "_Progress") -> Graph:
        with self._database.read() as connection:
            terms = wanted_terms(store.all_titles(connection), most_terms)
        site, contact = self._settings.wikipedia_url.rstrip("/"), self._settings.contact
        options: dict[str, Any] = {"pace": PACE, "backoff": BACKOFF, "inspect": check_reply, "sleep": progress.wait}
        with closing(JsonApi("Wikipedia", site, contact, **options)) as api:
            wikipedia = MediaWiki(
                api, _Answers(self._database, site), lambda done: progress.report(progress.stage, done)
            )
            tables = fetch_tables(wikipedia, terms, lambda stage: progress.report(stage, 0))
        if not tables.pages:
            raise ConflictError("Wikipedia has a page for none of the titles' terms.")
        return tables.graph(site)

    def _store(self, job: int, facts: dict[str, Any], packed: bytes) -> None:
        version = store.new_version()
        with self._database.write() as connection:
            set_blob(connection, store.graph_blob(version), packed)
            if graph_jobs.update(connection, job, graph=version, stage="mapping titles", **facts).cancelling:
                raise _CancelledError


class _Progress:
    def __init__(self, database: Database, job: int, handled: int) -> None:
        self._database, self._job, self._reported = database, job, 0.0
        self.stage, self.handled, self._done = "", handled, 0.0

    def report(self, stage: str, done: float, handled: int = 0) -> None:
        is_due = stage != self.stage or time.monotonic() > self._reported + REPORT_SECONDS
        self.stage, self._done, self.handled = stage, done, max(handled, self.handled)
        if is_due:
            self._reported, facts = time.monotonic(), {"stage": stage, "progress": done, "handled": self.handled}
            with self._database.write() as connection:
                job = graph_jobs.update(connection, self._job, state=JobState.RUNNING, **facts)
            if job.cancelling:
                raise _CancelledError

    def wait(self, seconds: float) -> None:
        """Before each request. A long wait can still be cancelled."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, REPORT_SECONDS))
            self.report(self.stage, self._done)
        self.handled += 1


class _Answers:
    """What Wikipedia has said, so that a fetch resumes, and a later one asks only about new terms."""

    def __init__(self, database: Database, site: str) -> None:
        self._database, self._prefix = database, f"{site} "

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        with self._database.read() as connection:
            rows = rows_in(connection, sa.select(fetched), fetched.c.id, (self._prefix + key for key in keys))
            return {row.id.removeprefix(self._prefix): orjson.loads(row.answer) for row in rows}

    def put(self, answers: Mapping[str, Any]) -> None:
        rows = [{"id": self._prefix + key, "answer": orjson.dumps(answer)} for key, answer in answers.items()]
        with self._database.write() as connection:
            replace_all(connection, fetched, rows)
