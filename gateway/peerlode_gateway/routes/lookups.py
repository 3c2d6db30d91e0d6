from collections.abc import Mapping
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter
from pydantic import Field

from peerlode_core.paging import MOST_ITEMS
from peerlode_core.stubs.disambiguator.v1.network_pb2 import LookUpRequest
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.routes.network import Paper
from peerlode_gateway.shapes import Body, Page, Profile, Services, Shape, Venue

T = TypeVar("T")
router = APIRouter(tags=["network"])


class Ids(Body):
    ids: list[Annotated[str, Field(max_length=1000)]] = Field(max_length=MOST_ITEMS)


class Lookup(Shape, Generic[T]):
    id: str = Field(description="As it was asked for.")
    found: T | None
    error: str | None = Field(description="Why nothing was found.")


@router.post("/people/lookup")
@needs(Scope.READ)
def look_up_people(services: Services, asked: Ids) -> Page[Lookup[Profile]]:
    """Many people at once, in the order asked, by peerlode id, source id or ORCID. A merged id finds its survivor."""
    found = services.network.LookUp(LookUpRequest(people=asked.ids))
    return Page[Lookup[Profile]].model_validate(_page(asked, found.people, found.errors))


@router.post("/papers/lookup")
@needs(Scope.READ)
def look_up_papers(services: Services, asked: Ids) -> Page[Lookup[Paper]]:
    """Many papers at once, in the order asked, by peerlode id, source id or DOI."""
    found = services.network.LookUp(LookUpRequest(papers=asked.ids))
    return Page[Lookup[Paper]].model_validate(_page(asked, found.papers, found.errors))


@router.post("/venues/lookup")
@needs(Scope.READ)
def look_up_venues(services: Services, asked: Ids) -> Page[Lookup[Venue]]:
    """Many venues at once, in the order asked, by id, name or acronym."""
    found = services.network.LookUp(LookUpRequest(venues=asked.ids))
    return Page[Lookup[Venue]].model_validate(_page(asked, found.venues, found.errors))


def _page(asked: Ids, found: Mapping[str, Any], errors: Mapping[str, str]) -> dict[str, Any]:
    items = [{"id": one, "found": found.get(one), "error": errors.get(one)} for one in asked.ids]
    return {"items": items, "next_cursor": None}
