"""The calls that EFS needs of MediaWiki's Action API. Each answer is kept, so that nothing is asked twice."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypedDict

from peerlode_core.errors import UnavailableError
from peerlode_core.web import BusyError, JsonApi

TITLES_A_REQUEST = 50
MOST_CONTINUATIONS = 200
SEARCH_RESULTS = 10
PREFIX = "Category:"


class Page(TypedDict):
    """Where a title leads, after normalisation and redirects."""

    title: str
    summary: str
    categories: list[str]  # without the prefix, and without hidden ones
    is_upkeep: bool  # a disambiguation page or a hidden category
    size: list[int]  # of a category: its pages and its subcategories


class Cache(Protocol):
    def get(self, keys: Iterable[str]) -> dict[str, Any]: ...

    def put(self, answers: Mapping[str, Any]) -> None: ...


def check_reply(reply: Any) -> None:
    """Errors come with status 200."""
    if not isinstance(reply, dict):
        raise UnavailableError("Wikipedia's reply is not that of the MediaWiki API.")
    if error := reply.get("error"):
        code, info = (error.get("code"), error.get("info")) if isinstance(error, dict) else (error, "")
        if code in ("maxlag", "ratelimited", "readonly") or "busy" in str(code) or str(code).startswith("internal_api"):
            raise BusyError(f"is busy ({code})")
        raise UnavailableError(f"Wikipedia refused a request: {str(info or code)[:300]}")


class MediaWiki:
    def __init__(self, api: JsonApi, cache: Cache, progress: Callable[[float], None]) -> None:
        self._api, self._cache, self._progress = api, cache, progress

    def pages(self, titles: Iterable[str]) -> dict[str, Page]:
        """Those of the titles that exist."""
        return {title: page for title, page in self._ask("page", titles, TITLES_A_REQUEST, self._pages).items() if page}

    def search(self, phrases: Iterable[str]) -> dict[str, list[str]]:
        return self._ask("search", phrases, 1, self._search)

    def subcategories(self, categories: Iterable[str]) -> dict[str, list[str]]:
        return self._ask("members", categories, 1, self._members)

    def _ask(self, kind: str, items: Iterable[str], size: int, ask: Callable[..., list[Any]]) -> dict[str, Any]:
        keys = {item: f"{kind} {item}" for item in items}
        known = self._cache.get(keys.values())
        new = [item for item, key in keys.items() if key not in known]
        for start in range(0, len(new), size):
            self._progress(start / len(new))
            batch = new[start : start + size]
            try:
                answers = dict(zip(map(keys.__getitem__, batch), ask(*batch), strict=True))
            except (KeyError, TypeError, AttributeError):
                raise UnavailableError("Wikipedia's reply is not that of the MediaWiki API.") from None
            self._cache.put(answers)
            known |= answers
        return {item: known[key] for item, key in keys.items()}

    def _pages(self, *titles: str) -> list[Page | None]:
        query = {"titles": "|".join(titles), "redirects": "1", "prop": "categories|pageprops|categoryinfo"}
        query |= {"clshow": "!hidden", "cllimit": "500", "ppprop": "disambiguation|hiddencat|wikibase-shortdesc"}
        pages: dict[str, Page] = {}
        moved: dict[str, str] = {}
        for reply in self._replies(query):
            moved |= {move["from"]: move["to"] for kind in ("normalized", "redirects") for move in reply.get(kind, ())}
            for found in reply.get("pages", {}).values():
                properties = found.get("pageprops", {})
                if found.keys() & {"missing", "invalid"} or found["ns"] not in (0, 14):
                    continue
                page = pages.setdefault(
                    found["title"], Page(title=found["title"], summary="", categories=[], is_upkeep=False, size=[])
                )
                page["categories"] += [link["title"].partition(":")[2] for link in found.get("categories", ())]
                page["summary"] = properties.get("wikibase-shortdesc", page["summary"])
                page["is_upkeep"] |= bool(properties.keys() & {"disambiguation", "hiddencat"})
                if counts := found.get("categoryinfo"):
                    page["size"] = [counts["pages"], counts["subcats"]]
        normal = (moved.get(title, title) for title in titles)
        return [pages.get(moved.get(title, title)) for title in normal]

    def _search(self, phrase: str) -> list[list[str]]:
        query = {"list": "search", "srsearch": phrase, "srnamespace": "0", "srlimit": str(SEARCH_RESULTS), "srprop": ""}
        return [[hit["title"] for hit in next(self._replies(query))["search"]]]

    def _members(self, category: str) -> list[list[str]]:
        query = {"list": "categorymembers", "cmtitle": PREFIX + category, "cmtype": "subcat", "cmlimit": "500"}
        members = (member for reply in self._replies(query) for member in reply["categorymembers"])
        return [[member["title"].partition(":")[2] for member in members if member["ns"] == 14]]

    def _replies(self, query: dict[str, str]) -> Iterator[Any]:
        following: dict[str, str] = {}
        for _ in range(MOST_CONTINUATIONS):
            reply = self._api.get(
                "/w/api.php", {"action": "query", "format": "json", "maxlag": "5", **query, **following}
            )
            yield reply["query"]
            if not (following := reply.get("continue")):
                return
        raise UnavailableError(f"Wikipedia's answer did not end after {MOST_CONTINUATIONS} replies.")
