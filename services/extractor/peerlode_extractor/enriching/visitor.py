"""The worker: fetches a person's candidate pages, picks the homepages, and reads them."""

import hashlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

from peerlode_core import links
from peerlode_core.errors import PeerlodeError
from peerlode_core.settings import Settings
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Fact, ReadPage, Subject
from peerlode_core.stubs.extractor.v1.enrichments_pb2 import WantedProfile
from peerlode_extractor.enriching.candidates import Search, SearchError, worth_fetching
from peerlode_extractor.enriching.fetcher import Fetcher
from peerlode_extractor.enriching.visits import Task, Visit
from peerlode_extractor.pages.document import document_of
from peerlode_extractor.pages.extraction import Extractor
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import Page

MOST_PAGES = 3  # that are read for one person; a search also finds namesakes'
LONGEST_TEXT = 2_000_000  # characters


class Visitor:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._fetcher, self._search = settings, Fetcher(settings), Search(settings)

    def visit(self, tasks: Sequence[Task]) -> list[Visit]:
        """Side by side, since most of it is waiting."""
        self._search.failure = ""
        try:
            _ = self._extractor
        except PeerlodeError as error:
            return [Visit(stopped_by=str(error)) for _ in tasks]
        with ThreadPoolExecutor(len(tasks) or 1) as threads:
            return list(threads.map(self._visit, tasks))

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._settings.profile_model)

    def _visit(self, task: Task) -> Visit:
        visit = Visit()
        try:
            if task.given is not None:
                self._take(visit, task.given, task.given.name or task.subject.name)
            else:
                self._look_for(visit, task.subject)
        except SearchError as error:
            visit.stopped_by = str(error)
        except PeerlodeError as error:
            visit.notes.append(str(error))
            visit.has_failed = True
        return visit

    def _take(self, visit: Visit, given: WantedProfile, name: str) -> None:
        if given.HasField("upload"):
            digest = hashlib.blake2b(given.upload, digest_size=16).hexdigest()
            read = ReadPage(name=name, filename=given.filename, digest=digest, found_by="given", confidence=1)
            self._read(visit, Page(given.url, given.upload), read)
        else:
            self._read(visit, self._fetcher.get(given.url), ReadPage(name=name, found_by="given", confidence=1))

    def _look_for(self, visit: Visit, subject: Subject) -> None:
        known = worth_fetching(subject.homepages)
        fetched, found = self._choose(visit, known, subject.name, "listed"), list[str]()
        if not visit.pages:
            tried = set(map(links.identity, known))
            found = [url for url in self._search.find(subject) if links.identity(url) not in tried]
            fetched += self._choose(visit, found, subject.name, "search")
        visit.has_failed = bool(known or found) and not fetched
        if not (known or found):
            visit.notes.append("No page was found.")

    def _choose(self, visit: Visit, urls: Iterable[str], name: str, found_by: str) -> int:
        """Returns how many could be fetched."""
        pages: dict[str, Page] = {}
        for url in urls:
            try:
                page = self._fetcher.get(url)
                pages.setdefault(links.identity(page.url), page)
            except PeerlodeError as error:
                visit.notes.append(str(error))
        chosen = self._extractor.rank(list(pages.values()), name)[:MOST_PAGES]
        for page, confidence in chosen:
            try:
                is_buried = found_by == "search" and not _is_at_the_top(name, page)
                read = ReadPage(name=name, found_by=found_by, confidence=confidence, name_is_buried=is_buried)
                self._read(visit, page, read)
            except PeerlodeError as error:
                visit.notes.append(f"{page.url}: {error}")
        taken = {page.url for page, _ in chosen}
        visit.notes += (f"{p.url} does not look like their homepage." for p in pages.values() if p.url not in taken)
        return len(pages)

    def _read(self, visit: Visit, page: Page, read: ReadPage) -> None:
        """Nothing is fetched for an upload."""
        fetch = None if read.digest else self._fetcher.fetch
        profile = self._extractor.extract(page, read.name, fetch)
        if not profile.values:
            visit.notes.append(f"{page.url or 'The page'} says nothing of them.")
            return
        for field, value in profile.values.items():
            for text in value.text.split("; ") if field == "interests" else [value.text]:
                said = {"source": value.source, "text": value.evidence}
                read.facts.append(Fact(field=field, value=text, confidence=value.confidence, **said))
        texts = [profile.text]
        if fetch and profile.publications and (papers := fetch(profile.publications[0])):
            with suppress(PeerlodeError):
                texts.append(document_of(papers).text)
        read.url, read.text = page.url, "\n".join(texts)[:LONGEST_TEXT]
        visit.pages.append(read)


def _is_at_the_top(name: str, page: Page) -> bool:
    document = document_of(page)
    lines = [line for line in document.lines[:300] if line.text]
    tops = [*lines[:2], *[line for line in lines if line.heading][:3]]
    return any(Name.of(name).named_in(text) > 0.7 for text in (document.metadata.title, *(t.text[:200] for t in tops)))
