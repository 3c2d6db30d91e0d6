from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from peerlode_core.stubs.disambiguator.v1 import facts_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.downloads import begun, described, file
from peerlode_gateway.routes.corrections import WRITER_SECONDS
from peerlode_gateway.shapes import Body, OptionalText, Page, Paging, PersonSummary, Services, Shape

router = APIRouter(tags=["profiles"])
_SUFFIXES = {"turtle": "ttl", "jsonld": "jsonld", "vcard": "vcf"}
_PRIVATE = "Only with the scope `contact`."
_FIELDS = """position, affiliation, address, phone, fax, email, homepage, photo, interests, or a degree's part:
phd, ms or bs, and then _university, _major or _date."""
Action = Literal["set", "clear", "revert"]
State = Literal["attached", "waiting", "rejected"]


class Fact(Shape):
    field: str = Field(description=_FIELDS)
    value: str
    confidence: float = Field(description="From 0 to 1.")
    origin: Literal["page", "edit"]
    source: OptionalText = Field(description="The page's URL, or the name of its file.")
    text: OptionalText = Field(description=f"What the value was read from. {_PRIVATE}")
    page_id: OptionalText
    by: OptionalText = Field(description=f"Who made the edit. {_PRIVATE}")
    time: str


class PersonFacts(Shape):
    person_id: str
    name: str
    facts: list[Fact]
    cleared: list[str] = Field(description="The fields that an edit keeps empty.")


class NewEdit(Body):
    field: str = Field(description=_FIELDS)
    action: Action = Field("set", description="`clear` keeps the field empty; `revert` hands it back to the pages.")
    values: list[str] = Field([], max_length=1000, description="For `set`: one, or for interests several.")


class Edit(Shape):
    field: str
    action: Action
    values: list[str]
    by: OptionalText = Field(description=_PRIVATE)
    time: str


class Claimant(Shape):
    person: PersonSummary
    papers: int = Field(description="How many of their papers the page lists.")
    same_institution: bool
    same_identifier: bool = Field(description="The page has their ORCID or their e-mail address.")


class ProfilePage(Shape):
    id: str
    state: State
    person_id: OptionalText
    name: OptionalText
    source: OptionalText = Field(description="Its URL, or the name of its file.")
    found_by: OptionalText = Field(description="`given`, `listed` in a record, or by `search`.")
    reason: str
    decided_by: OptionalText = Field(description=_PRIVATE)
    read_at: str
    facts: list[Fact]
    candidates: list[Claimant] = Field(description="Of a page that waits, likeliest first.")


class Acceptance(Body):
    person: str = Field("", description="Whose page it is. May be left out where there is one candidate.")


async def _keep_no_copy(response: Response) -> None:
    """An answer that is kept for an Idempotency-Key would outlast an erasure."""
    response.headers["Cache-Control"] = "no-store"


_UNKEPT = [Depends(_keep_no_copy)]


@router.get("/people/{person:path}/facts")
@needs(Scope.READ)
def get_person_facts(services: Services, person: str) -> PersonFacts:
    """What pages and editors say of a person, with the evidence. Contact details need the scope `contact`."""
    return PersonFacts.model_validate(services.facts.GetFacts(pb.GetFactsRequest(person=person)).found)


@router.post("/people/{person:path}/edits", dependencies=_UNKEPT)
@needs(Scope.WRITE)
def edit_person_fact(services: Services, person: str, edit: NewEdit) -> PersonFacts:
    """An edit outranks every page, now and later, until it is reverted."""
    request = pb.EditFactRequest(person=person, **edit.model_dump())
    return PersonFacts.model_validate(services.fact_writer.EditFact(request, WRITER_SECONDS).found)


@router.get("/people/{person:path}/edits")
@needs(Scope.READ)
def list_person_edits(services: Services, page: Paging, person: str) -> Page[Edit]:
    """Newest first."""
    return Page[Edit].model_validate(services.facts.ListEdits(pb.ListEditsRequest(person=person, page=page)))


@router.get("/pages")
@needs(Scope.WRITE)
def list_pages(
    services: Services,
    page: Paging,
    state: Annotated[State | None, Query(description="Those `waiting` are the review queue.")] = None,
    person: Annotated[str, Query(description="Only those attached to this person.")] = "",
) -> Page[ProfilePage]:
    """The homepages that have been read, oldest first, and at most 100 at a time."""
    found = services.facts.ListPages(pb.ListPagesRequest(state=state or "", person=person, page=page))
    return Page[ProfilePage].model_validate(found)


@router.post("/pages/{page}/accept", dependencies=_UNKEPT)
@needs(Scope.WRITE)
def accept_page(services: Services, page: str, acceptance: Acceptance | None = None) -> ProfilePage:
    """Attaches a page that waits, or moves one that is attached to the wrong person."""
    request = pb.DecidePageRequest(id=page, accept=True, person=acceptance.person if acceptance else "")
    return ProfilePage.model_validate(services.fact_writer.DecidePage(request, WRITER_SECONDS).decided)


@router.post("/pages/{page}/reject")
@needs(Scope.WRITE)
def reject_page(services: Services, page: str) -> ProfilePage:
    """Forgets what the page said. It is taken again only if someone gives it."""
    decided = services.fact_writer.DecidePage(pb.DecidePageRequest(id=page), WRITER_SECONDS).decided
    return ProfilePage.model_validate(decided)


@router.get("/exports/profiles", response_class=StreamingResponse, responses=described(*_SUFFIXES.values()))
@needs(Scope.READ)
def export_profiles(
    services: Services,
    form: Annotated[
        Literal["turtle", "jsonld", "vcard"], Query(alias="format", description="The first two are FOAF.")
    ] = "turtle",
    person: Annotated[list[str] | None, Query(description="May be repeated. Without it, everyone.")] = None,
) -> StreamingResponse:
    """Profiles as FOAF or vCard. Contact details need the scope `contact`."""
    pieces = begun(services.facts.ExportProfiles(pb.ExportProfilesRequest(format=form, people=person)))
    return file(f"profiles.{_SUFFIXES[form]}", (piece.chunk for piece in pieces))
