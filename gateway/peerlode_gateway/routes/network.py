from typing import Literal

import orjson
from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response
from pydantic import Field

from peerlode_core.cloudevents import cloud_event
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.shapes import (
    OptionalInt,
    OptionalText,
    Page,
    Paging,
    PersonSummary,
    Profile,
    Services,
    Shape,
    SourceId,
    Venue,
)

router = APIRouter(tags=["network"])


class Authorship(Shape):
    position: int = Field(description="From 0.")
    person_id: OptionalText = Field(description="None for someone outside the roster, who is only a name.")
    name: str
    affiliation: OptionalText = Field(description="As this paper prints it.")


class Paper(Shape):
    id: str
    source_ids: list[SourceId]
    title: str
    abstract: OptionalText
    year: OptionalInt
    venue: OptionalText
    venue_id: OptionalText
    doi: OptionalText
    authors: list[Authorship]
    references: list[str] = Field(description="The ids of the cited papers that the network has.")


class ProfileChange(Shape):
    person_id: str
    version: int
    profile: Profile | None
    changed_fields: list[str]
    merged_into: OptionalText
    split_into: list[str]


class ProfileEvent(Shape):
    """A CloudEvent. A tombstone has no data."""

    specversion: Literal["1.0"]
    id: str
    source: str
    type: str
    subject: str
    time: str
    data: ProfileChange | None


@router.get("/people")
@needs(Scope.READ)
def list_people(services: Services, page: Paging, name: str = "") -> Page[PersonSummary]:
    """With `name`, those who may have it in any spelling, most papers first."""
    return Page[PersonSummary].model_validate(services.network.ListPeople(pb.ListPeopleRequest(name=name, page=page)))


@router.get("/people/{person:path}/papers")
@needs(Scope.READ)
def list_person_papers(services: Services, page: Paging, person: str) -> Page[Paper]:
    """A person's papers, with their authors."""
    return Page[Paper].model_validate(
        services.network.ListPapers(pb.ListPapersRequest(person=person or " ", page=page))
    )


@router.get(
    "/people/{person:path}", response_model=Profile, responses={301: {"description": "Merged into another person."}}
)
@needs(Scope.READ)
def get_person(services: Services, person: str) -> Profile | RedirectResponse:
    """By peerlode id, source id or ORCID."""
    found = services.network.GetPerson(pb.GetPersonRequest(person=person))
    if found.moved:  # not to be cached, because the merge can be undone
        return RedirectResponse(f"/v1/people/{found.profile.id}", 301, {"Cache-Control": "no-store"})
    return Profile.model_validate(found.profile)


@router.get("/papers")
@needs(Scope.READ)
def list_papers(services: Services, page: Paging) -> Page[Paper]:
    """Every paper, in the order in which they came."""
    return Page[Paper].model_validate(services.network.ListPapers(pb.ListPapersRequest(page=page)))


@router.get("/papers/{paper:path}")
@needs(Scope.READ)
def get_paper(services: Services, paper: str) -> Paper:
    """By peerlode id, source id or DOI."""
    return Paper.model_validate(services.network.GetPaper(pb.GetPaperRequest(paper=paper)).paper)


@router.get("/venues")
@needs(Scope.READ)
def list_venues(services: Services, page: Paging) -> Page[Venue]:
    """Every venue that has papers."""
    return Page[Venue].model_validate(services.network.ListVenues(pb.ListVenuesRequest(page=page)))


@router.get("/venues/{venue:path}")
@needs(Scope.READ)
def get_venue(services: Services, venue: str) -> Venue:
    """By id, or by any name or acronym that a record has for it."""
    return Venue.model_validate(services.network.GetVenue(pb.GetVenueRequest(venue=venue)).venue)


@router.get("/changes", response_model=Page[ProfileEvent])
@needs(Scope.READ)
def list_changes(services: Services, page: Paging) -> Response:
    """Profile events, oldest first. `next_cursor` is always set: at an empty page, keep it and ask again later."""
    found = services.network.ListChanges(pb.ListChangesRequest(page=page))
    body = {"items": list(map(cloud_event, found.items)), "next_cursor": found.next_cursor}
    return Response(orjson.dumps(body), media_type="application/json")  # exactly what the profile topic carries
