"""Does the waiting harvests, a request or two a step. Each page commits with its cursor, so a restart carries on."""

import math
import time
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, NotFoundError, PeerlodeError, UnavailableError
from peerlode_core.jobs import JobState
from peerlode_core.settings import Settings
from peerlode_core.stubs.extractor.v1.harvests_pb2 import HarvestedPerson, WantedPerson
from peerlode_extractor.harvesting import finding
from peerlode_extractor.harvesting.crossref import Crossref
from peerlode_extractor.harvesting.openalex import OpenAlex
from peerlode_extractor.harvesting.providers import Page, Provider, Window
from peerlode_extractor.harvesting.store import Place, harvests, hold, people

GROUP = 50  # authors in one filter
SPARE_PAGES, SPARE_WORKS = 20, 1000  # beyond what the total accounts for, paging is taken to be endless
_KEY_ADVICE = " PEERLODE_OPENALEX_KEY is not set, and OpenAlex allows little without a key."


class _CancelledError(Exception):
    pass


class Harvester:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database, self._current = settings, database, 0

    def step(self) -> None:
        with self._database.read() as connection:
            job = harvests.waiting(connection)[0]
        self._current = job.id
        try:
            self._sleep(0)
            if job.targets is not None:
                self._fetch(job)
            elif job.kind == "people":
                self._find_next(job)
            else:
                target, label = self._provider(job).identify(job.kind, job.query)
                self._update(job, targets=[target], label=label)
        except _CancelledError:
            self._update(job, state=JobState.CANCELLED)
        except PeerlodeError as error:
            lacks_key = job.provider == "openalex" and not self._settings.openalex_key
            advice = _KEY_ADVICE if lacks_key and isinstance(error, UnavailableError) else ""
            is_worth_keeping = job.targets is not None or job.kind == "people"
            self._update(job, state=JobState.FAILED, error=f"{error}{advice}", saved=is_worth_keeping)

    def _find_next(self, job: Any) -> None:
        theirs = sa.select(people).where(people.c.harvest_id == job.id).order_by(people.c.id)
        with self._database.read() as connection:
            row = connection.execute(theirs.where(people.c.wanted.is_not(None)).limit(1)).first()
            count = connection.scalar(sa.select(sa.func.count()).where(people.c.harvest_id == job.id)) or 1
            findings = [] if row else [HarvestedPerson.FromString(one.finding) for one in connection.execute(theirs)]
        if not row:
            self._update(job, targets=list(dict.fromkeys(one.author for one in findings if one.author)), progress=0)
            return
        packed = finding.find(self._openalex, WantedPerson.FromString(row.wanted)).SerializeToString()
        with self._database.write() as connection:
            connection.execute(sa.update(people).where(people.c.id == row.id).values(wanted=None, finding=packed))
            harvests.update(connection, job.id, state=JobState.RUNNING, progress=(row.row + 1) / count)

    def _fetch(self, job: Any) -> None:
        place, provider = Place(*job.place), self._provider(job)
        targets, room = job.targets[place.group * GROUP :][:GROUP], job.most - place.fetched if job.most else None
        if not targets or room == 0:
            self._update(job, state=JobState.DONE, progress=1, refreshed_at=job.began_at)
            return
        window = Window(job.since, date.fromisoformat(job.refreshed_at[:10]) if job.only_new else None)
        try:
            page = provider.page("author" if job.kind == "people" else job.kind, targets, window, place.cursor)
        except (InvalidError, NotFoundError):  # what a cursor that has expired gets
            if place.cursor == "*" or place.is_second_pass:
                raise
            self._update(job, place=place.rewound(is_second_pass=True))
            return
        wanted = dict(islice(page.works.items(), room))
        following = _after(place, page, len(wanted), provider.CURSOR_IS_FRAGILE and len(wanted) != room)
        share = min((place.works + len(wanted)) / max(min(page.total, job.most or page.total), 1), 1)
        progress = (place.group + share) / math.ceil(len(job.targets) / GROUP)
        with self._database.write() as connection:
            hold(connection, job.id, wanted)
            facts = {"place": following, "available": place.earlier + page.total, "progress": progress}
            harvests.update(connection, job.id, state=JobState.RUNNING, **facts)

    def _provider(self, job: Any) -> Provider:
        return self._openalex if job.provider == "openalex" else self._crossref

    @cached_property
    def _openalex(self) -> OpenAlex:
        return OpenAlex(self._settings, self._sleep)

    @cached_property
    def _crossref(self) -> Crossref:
        return Crossref(self._settings, self._sleep)

    def _sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        cancelling = sa.select(harvests.table.c.cancelling).where(harvests.table.c.id == self._current)
        while True:
            with self._database.read() as connection:
                if connection.scalar(cancelling):
                    raise _CancelledError
            if (left := end - time.monotonic()) <= 0:
                return
            time.sleep(min(left, 0.25))

    def _update(self, job: Any, **values: Any) -> None:
        with self._database.write() as connection:
            harvests.update(connection, job.id, **{"state": JobState.RUNNING} | values)


def _after(place: Place, page: Page, taken: int, may_have_lost_pages: bool) -> Place:
    count = place.works + taken
    if page.cursor and (page.works or count < page.total):
        if count > 2 * page.total + SPARE_WORKS or (not page.works and place.pages > count + SPARE_PAGES):
            raise UnavailableError("The provider's pages do not come to an end.")
        return place._replace(cursor=page.cursor, pages=place.pages + 1, works=count)
    if may_have_lost_pages and count < page.total and not place.is_second_pass:
        return place.rewound(is_second_pass=True)
    return Place(place.group + 1, place.earlier + count)
