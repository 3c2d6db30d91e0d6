"""Crossref's REST API. It knows people and institutions only by the ids that publishers deposit."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from pydantic import BaseModel, Field

from peerlode_core import ids
from peerlode_core.errors import InvalidError
from peerlode_core.settings import Settings
from peerlode_core.web import JsonApi
from peerlode_extractor.harvesting import identifiers
from peerlode_extractor.harvesting.providers import Page, Window, understood

NAME = "Crossref"
PAGE_SIZE = 200  # with their references, 1,000 works can take longer than a reply may
_BY_ID: dict[str, tuple[str, Callable[[str], str | None], str]] = {
    "author": ("orcid", ids.orcid, "an ORCID"),
    "institution": ("ror-id", identifiers.ror, "a ROR id"),
    "venue": ("issn", identifiers.issn, "an ISSN"),
}


class _Works(BaseModel):
    items: list[dict[str, Any]]
    total: int = Field(alias="total-results")
    cursor: str | None = Field(None, alias="next-cursor")


class _Reply(BaseModel):
    message: _Works


class Crossref:
    CURSOR_IS_FRAGILE = True

    def __init__(self, settings: Settings, sleep: Callable[[float], None]) -> None:
        self._api = JsonApi(NAME, settings.crossref_url, settings.contact, pace=1, sleep=sleep)

    def identify(self, kind: str, query: str) -> tuple[str, str]:
        if kind == "search":
            return query, ""
        _, canonical, what = _BY_ID[kind]
        if target := canonical(query):
            return target, ""
        if kind == "venue" and "," not in query:  # a comma would begin another filter
            return query, ""
        raise InvalidError(f"Crossref needs {what} for this {kind}. OpenAlex also takes a name.")

    def page(self, kind: str, targets: Sequence[str], window: Window, cursor: str) -> Page:
        query: dict[str, str | int] = {"rows": PAGE_SIZE, "cursor": cursor}
        filters = [f"from-pub-date:{window.since}"] if window.since else []
        if window.last_run:
            filters.append(f"from-index-date:{window.last_run - timedelta(days=1)}")
        if kind == "search":
            query |= {"query.bibliographic": targets[0], "sort": "score"}
        else:
            name, canonical, _ = _BY_ID[kind]
            filters += (f"{name if canonical(target) else 'container-title'}:{target}" for target in targets)
        if filters:
            query["filter"] = ",".join(filters)
        found = understood(_Reply, self._api.get("/works", query), NAME).message
        works = {str(work.get("DOI")).lower(): work for work in found.items}
        return Page(works, found.total, found.cursor if len(found.items) >= PAGE_SIZE else None)
