"""Addresses that may be a person's homepage: those that records list, and what a search engine finds."""

import threading
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from peerlode_core import links
from peerlode_core.errors import PeerlodeError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Subject
from peerlode_core.web import BusyError, JsonApi

MOST_CANDIDATES = 6
SEARCH_PACE = 1.0  # seconds; the engines behind SearXNG ban those who ask faster
# These have a page for everyone, which is nobody's homepage.
_DIRECTORIES = """
    aclanthology.org acm.org/profile arxiv.org d-nb.info dblp.org dblp.uni-trier.de doi.org facebook.com id.loc.gov
    ieeexplore.ieee.org instagram.com isni.org linkedin.com mathgenealogy.org openalex.org orcid.org researchgate.net
    scholar.google. scopus.com semanticscholar.org twitter.com viaf.org webofscience.com wikidata.org x.com youtube.com
    zbmath.org
"""
_PREFIXES = tuple(f".{name}{'/' * (not name.endswith('.'))}" for name in _DIRECTORIES.split())
_DOCUMENTS = ".pdf", ".ps", ".gz", ".zip", ".doc", ".docx", ".ppt", ".pptx", ".bib", ".jpg", ".png"


class SearchError(Exception):
    """The search engine is of no use just now, for anyone."""


class Search:
    """SearXNG's JSON API. Threads may share one."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._turn = settings, threading.Lock()
        self._api: JsonApi | None = None
        self.failure = ""  # while it is set, the engine is not asked

    def find(self, subject: Subject) -> list[str]:
        if not (url := self._settings.searxng_url):
            return []
        # A word that begins with ! or : would choose an engine or a language.
        words = (word.lstrip("!:<?") for word in f"{subject.name} {subject.institution} homepage".split())
        with self._turn:
            if self.failure:
                raise SearchError(self.failure)
            try:
                self._api = self._api or JsonApi(
                    "SearXNG", url, self._settings.contact, pace=SEARCH_PACE, backoff=0.25, inspect=_inspect
                )
                reply = self._api.get("search", {"q": " ".join(words), "format": "json"})
            except PeerlodeError as error:
                advice = " Its settings.yml must list json under search.formats." * ("403" in str(error))
                self.failure = f"{error}{advice}"
                raise SearchError(self.failure) from None
        if not (found := reply["results"]) and reply.get("unresponsive_engines"):
            raise UnavailableError("SearXNG found nothing, but some of its engines did not answer.")
        return worth_fetching(one["url"] for one in found if isinstance(one, dict) and isinstance(one.get("url"), str))


def worth_fetching(addresses: Iterable[str]) -> list[str]:
    kept: dict[str, str] = {}
    for url in filter(None, map(links.cleaned, addresses)):
        parts = urlsplit(url.lower())
        place = f".{parts.hostname}/{parts.path[1:].partition('/')[0]}/"
        if not any(prefix in place for prefix in _PREFIXES) and not parts.path.endswith(_DOCUMENTS):
            kept.setdefault(links.identity(url), url)
    return list(kept.values())[:MOST_CANDIDATES]


def _inspect(reply: Any) -> None:
    if not isinstance(reply, dict) or not isinstance(reply.get("results"), list):
        raise BusyError("sent no list of results")
