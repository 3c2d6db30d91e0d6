"""Does a call's heavy work, in a worker process. Between calls it keeps the pool's papers, and no manuscript."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from peerlode_core.database import Database, batches
from peerlode_core.errors import UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.stubs.search.v1.reviews_pb2 import Result
from peerlode_search import store
from peerlode_search.catalogue import Catalogue
from peerlode_search.edition import Edition
from peerlode_search.indexes import indexes_of
from peerlode_search.reviewing import shortlists
from peerlode_search.reviewing.affinity import Texts
from peerlode_search.reviewing.briefs import Brief
from peerlode_search.reviewing.conflicts import Conflicts
from peerlode_search.reviewing.library import Library
from peerlode_search.reviewing.matching import DIGITS, Matching
from peerlode_search.reviewing.notices import notices_of
from peerlode_search.reviewing.pool import Pool, party
from peerlode_search.reviewing.records import Records, Wanted, wanted_by
from peerlode_search.reviewing.vault import Vault
from peerlode_search.reviewing.verdicts import Verdicts

BATCH = 32
REPORT_SECONDS = 0.25
DEADLINE_HOURS = 6


class _Kept(NamedTuple):
    wanted: Wanted
    records: Records


class Matcher:
    def __init__(self, settings: Settings, folder: Path, database: Database) -> None:
        self._database, self._vault = database, Vault(database, settings.result_hours)
        self._library, self._indexes = Library(settings, database), indexes_of(settings, folder, database)
        self._edition = Edition(database, self._indexes, store.Stamp(0, 0), Catalogue.empty())
        self._kept: _Kept | None = None

    def match(self, job: str, brief: Brief) -> Result:
        """Papers in the result have only their ids."""
        try:
            return self._match(brief, self._reporter(job))
        finally:  # the worker holds on to its last arguments
            brief.call.Clear()
            brief.roster.others.clear()
            self._edition.forget_counts()

    def _match(self, brief: Brief, report: Callable[[str, float], None]) -> Result:
        call, screened = brief.call, brief.screened
        records = self._records(wanted_by(screened), partial(report, "reading the reviewers' papers"))
        parts, scores = list[Texts](), []
        for batch in batches(call.manuscripts, BATCH):
            report("reading the manuscripts", len(parts) * BATCH / len(call.manuscripts))
            parts.append(self._library.asked([(one.title, one.abstract) for one in batch], self._rarity))
            scores.append(records.expertise.scores(records.expertise.similarities(parts[-1])))
        pool = Pool(call, brief.roster, screened, brief.has_pool)
        result = Result(task=call.task, reviewers=pool.parties if brief.has_pool else ())
        for manuscript, authors in zip(call.manuscripts, brief.roster.authors, strict=True):
            doubtful = (author for author in authors if screened.others[author].state != "found")
            parties = [party(brief.roster.others[author], screened.others[author], True) for author in doubtful]
            result.items.add(id=manuscript.id, title=manuscript.title, unidentified_authors=parties)
        if call.task == "affinity":
            for outcome, row in zip(result.items, np.concatenate(scores).round(DIGITS), strict=True):
                outcome.scores.extend(row.tolist())
        else:
            titled = {place: records.titled(manuscript.title) for place, manuscript in enumerate(call.manuscripts)}
            conflicts = Conflicts(call, brief.roster, screened, pool, self._edition.catalogue, titled)
            verdicts = Verdicts(conflicts, pool, call.only_clear)
            result.rules.append(conflicts.windows.in_words())
            texts = Texts.joined(parts)
            self._task(brief)(Matching(call, pool, records, texts, np.concatenate(scores), verdicts, result, report))
        result.notices.extend([*pool.notices, *notices_of(result, records.expertise.written.lengths.tolist())])
        return result

    def _task(self, brief: Brief) -> Callable[[Matching], None]:
        def read(texts: Sequence[str]) -> Texts:
            return self._library.asked([(text, "") for text in texts], self._rarity)

        if brief.call.task == "reviewers":
            return shortlists.suggest
        from peerlode_search.reviewing import assignments, panels  # SciPy's solvers are slow to import

        if brief.call.task == "panels":
            return partial(panels.compose, fields=brief.fields, read=read)
        return assignments.assign

    def _records(self, wanted: Wanted, report: Callable[[float], None]) -> Records:
        with self._database.read() as connection:
            if (stamp := store.stamp(connection)) != self._edition.stamp:
                self._edition = Edition(self._database, self._indexes, stamp, store.catalogue(connection))
                self._kept = None
        if not self._kept or self._kept.wanted != wanted:
            self._kept = _Kept(wanted, Records(wanted, self._edition.catalogue, self._library, report))
        return self._kept.records

    def _rarity(self, terms: Counter[str]) -> dict[str, float]:
        size = len(self._edition.catalogue.ids) + 1
        return {term: math.log(size / (uses + 0.5)) for term, uses in self._edition.frequencies(terms).items()}

    def _reporter(self, job: str) -> Callable[[str, float], None]:
        began = last = time.monotonic()

        def report(stage: str, progress: float) -> None:
            nonlocal last
            if time.monotonic() - last > REPORT_SECONDS:
                self._vault.report(job, stage, progress)
                last = time.monotonic()
                if last - began > DEADLINE_HOURS * 3600:
                    raise UnavailableError(f"The job was stopped after {DEADLINE_HOURS} hours, while {stage}.")

        return report
