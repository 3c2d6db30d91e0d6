"""OpenAlex's API."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from peerlode_core import ids
from peerlode_core.errors import InvalidError, NotFoundError
from peerlode_core.settings import Settings
from peerlode_core.text import plain
from peerlode_core.web import JsonApi
from peerlode_extractor.harvesting import identifiers
from peerlode_extractor.harvesting.providers import Page, Window, understood

NAME = "OpenAlex"
PAGE_SIZE = 100
LISTED_AUTHORS = 100  # a list of works cuts each one's authors off here
# Filtering by the date of indexing needs a paid plan, so a refresh goes back this far by the date of publication.
INDEXING_DELAY = timedelta(days=365)
_FIELDS = (
    "id,doi,ids,title,publication_year,primary_location,locations,authorships,abstract_inverted_index,referenced_works"
)
# For each kind of query: its entities, their ids' letter, the outside id that finds one, and the filter on works.
_KINDS: dict[str, tuple[str, str, str, Callable[[str], str | None], str]] = {
    "author": ("authors", "A", "orcid", ids.orcid, "authorships.author.id"),
    "institution": ("institutions", "I", "ror", identifiers.ror, "authorships.institutions.lineage"),
    "venue": ("sources", "S", "issn", identifiers.issn, "primary_location.source.id"),
}
Item = TypeVar("Item")


class Named(BaseModel):
    display_name: str | None = None


class Affiliation(BaseModel):
    institution: Named


class Entity(Named):
    """An author, an institution or a source."""

    id: Annotated[str, Field(pattern=r"(^|/)[A-Z][0-9]+$"), AfterValidator(lambda url: url.rpartition("/")[2])]
    works_count: int | None = None
    display_name_alternatives: list[str] | None = None
    display_name_acronyms: list[str] | None = None
    alternate_titles: list[str] | None = None
    orcid: str | None = None
    last_known_institutions: list[Named] | None = None
    affiliations: list[Affiliation] | None = None
    topics: list[Named] | None = None

    @property
    def names(self) -> list[str]:
        others = self.display_name_alternatives, self.display_name_acronyms, self.alternate_titles
        return [self.display_name or "", *(name for names in others for name in names or ())]

    @property
    def institutions(self) -> list[str]:
        """The latest first."""
        places = [*(self.last_known_institutions or ()), *(post.institution for post in self.affiliations or ())]
        return list(dict.fromkeys(place.display_name for place in places if place.display_name))


class _Meta(BaseModel):
    count: int
    next_cursor: str | None = None


class _Results(BaseModel, Generic[Item]):
    meta: _Meta
    results: list[Item]


class OpenAlex:
    CURSOR_IS_FRAGILE = False

    def __init__(self, settings: Settings, sleep: Callable[[float], None]) -> None:
        key = {"api_key": settings.openalex_key.get_secret_value()} if settings.openalex_key else {}
        self._api = JsonApi(NAME, settings.openalex_url, settings.contact, pace=0.05, secrets=key, sleep=sleep)

    def identify(self, kind: str, query: str) -> tuple[str, str]:
        if kind == "search":
            return query, ""
        if found := self.get(kind, query):
            return found.id, found.display_name or ""
        results, is_all = self.search(kind, query)
        main = [entity for entity in results if plain(entity.display_name or "") == plain(query)]
        exact = main or [entity for entity in results if plain(query) in map(plain, entity.names)]
        if len(exact) == 1 and (is_all or kind != "author"):
            return exact[0].id, exact[0].display_name or ""
        if not results:
            raise NotFoundError(f"OpenAlex has no {kind} {query!r}.")
        choices = (
            f"{e.id} ({', '.join([e.display_name or '?', *e.institutions[:1], f'{e.works_count or 0:,} works'])})"
            for e in (exact or results)[:6]
        )
        raise InvalidError(f"Give the {kind}'s id. {query!r} may be: {'; '.join(choices)}.")

    def get(self, kind: str, text: str) -> Entity | None:
        """By an OpenAlex id, or by an ORCID, a ROR id or an ISSN. None if the text is no id, or an unknown one."""
        entities, letter, scheme, canonical, _ = _KINDS[kind]
        outside = canonical(text)
        if key := identifiers.openalex(letter, text) or (outside and f"{scheme}:{outside}"):
            with suppress(NotFoundError):
                return understood(Entity, self._api.get(f"/{entities}/{key}"), NAME)
        return None

    def search(self, kind: str, name: str, at: Sequence[str] = ()) -> tuple[list[Entity], bool]:
        """The best matches, and whether those are all. `at` are the ids of an author's institutions."""
        words = " ".join(re.sub(r"[^\w'’-]", " ", name).split())  # the rest would be read as operators
        query: dict[str, str | int] = {"search": words, "per_page": PAGE_SIZE}
        if at:
            query["filter"] = f"affiliations.institution.id:{'|'.join(at)}"
        if not words:
            return [], True
        found = understood(_Results[Entity], self._api.get(f"/{_KINDS[kind][0]}", query), NAME)
        return found.results, found.meta.count <= len(found.results)

    def page(self, kind: str, targets: Sequence[str], window: Window, cursor: str) -> Page:
        query: dict[str, str | int] = {"per_page": PAGE_SIZE, "cursor": cursor, "select": _FIELDS}
        starts = [date(window.since, 1, 1)] if window.since else []
        starts += [window.last_run - INDEXING_DELAY] if window.last_run else []
        filters = [f"from_publication_date:{max(starts)}"] if starts else []
        if kind == "search":
            query["search"] = targets[0]
        else:
            filters.append(f"{_KINDS[kind][-1]}:{'|'.join(targets)}")
        if filters:
            query["filter"] = ",".join(filters)
        found = understood(_Results[dict[str, Any]], self._api.get("/works", query), NAME)
        works = {str(work.get("id")): self._with_all_authors(work) for work in found.results}
        return Page(works, found.meta.count, found.meta.next_cursor)

    def _with_all_authors(self, work: dict[str, Any]) -> Any:
        authors, key = work.get("authorships"), identifiers.openalex("W", str(work.get("id")))
        if key and isinstance(authors, list) and len(authors) == LISTED_AUTHORS:
            with suppress(NotFoundError):
                return self._api.get(f"/works/{key}", {"select": _FIELDS})
        return work
