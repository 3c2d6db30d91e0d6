from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from peerlode_core.stubs.disambiguator.v1 import corrections_pb2 as pb
from peerlode_core.stubs.extractor.v1.extractor_pb2 import GetImportRequest
from peerlode_gateway.access import CurrentCaller, Scope, needs
from peerlode_gateway.shapes import (
    Body,
    IfSet,
    OptionalText,
    Page,
    Paging,
    PaperSummary,
    PersonSummary,
    Profile,
    Services,
    Shape,
)

router = APIRouter(tags=["corrections"])
WRITER_SECONDS = 1800  # a correction waits its turn behind an import
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class Merge(Body):
    """`other`'s id will redirect to `person`'s."""

    kind: Literal["merge"]
    person: str
    other: str


class Separate(Body):
    """These are two people, and stay so whatever later evidence suggests."""

    kind: Literal["separate"]
    person: str
    other: str


class Split(Body):
    """`papers` are by one other person."""

    kind: Literal["split"]
    person: str
    papers: list[str] = Field(max_length=20_000)


class Claim(Body):
    kind: Literal["claim"]
    person: str
    paper: str
    position: Count | None = Field(None, description="Which author, from 0, if the name does not tell.")


class Disown(Body):
    kind: Literal["disown"]
    person: str
    paper: str


class Rename(Body):
    kind: Literal["rename"]
    person: str
    name: str
    hide_former: bool = Field(False, description="Show the former names nowhere, not even on papers.")


class Erase(Body):
    """Cannot be undone."""

    kind: Literal["erase"]
    person: str


class Correction(Shape):
    id: str
    kind: str
    person_id: str
    other_id: OptionalText = Field(description="The person who was merged in, or split off.")
    paper_ids: list[str]
    created_at: str
    made_by: OptionalText
    undone_at: OptionalText
    undone_by: OptionalText


class People(Shape):
    people: list[Profile]


class Corrected(People):
    correction: Correction


class UndoneImport(Shape):
    """Counts of the import's records."""

    removed: int = Field(description="No other import had them.")
    restored: int = Field(description="Back at an earlier version.")
    kept: int = Field(description="Another import has them as they are.")


class Doubt(Shape):
    kind: Literal["maybe_same", "maybe_two"]
    probability: float = Field(description="That the two are one person.")
    person: PersonSummary
    other: IfSet[PersonSummary]
    papers: list[PaperSummary]
    compared_with: list[PaperSummary]
    shared_coauthors: list[str]
    shared_venues: list[str]
    shared_affiliations: list[str]
    shared_words: list[str]


class NameMethod(Body):
    name: str
    method: Literal["default", "hmrf"]
    k: Count | None = Field(None, description="How many people have the name; estimated if absent.")


@router.post("/corrections", status_code=201)
@needs(Scope.WRITE)
def make_correction(
    services: Services,
    caller: CurrentCaller,
    correction: Annotated[Merge | Separate | Split | Claim | Disown | Rename | Erase, Field(discriminator="kind")],
) -> Corrected:
    """A correction that contradicts another answers 409 and names it. An erasure needs the scope admin."""
    if correction.kind == "erase":
        caller.require(Scope.ADMIN)
    fields = correction.model_dump()
    if "paper" in fields:
        fields["papers"] = [fields.pop("paper")]
    return Corrected.model_validate(services.corrections.Correct(pb.CorrectRequest(**fields), WRITER_SECONDS))


@router.get("/corrections")
@needs(Scope.WRITE)
def list_corrections(services: Services, page: Paging) -> Page[Correction]:
    """The record of corrections, newest first."""
    return Page[Correction].model_validate(services.corrections.ListCorrections(pb.ListCorrectionsRequest(page=page)))


@router.post("/corrections/{correction}/undo")
@needs(Scope.WRITE)
def undo_correction(services: Services, correction: str) -> Corrected:
    """Takes a correction back. An erasure cannot be undone."""
    return Corrected.model_validate(services.corrections.Undo(pb.UndoRequest(id=correction), WRITER_SECONDS))


@router.post("/imports/{job}/undo")
@needs(Scope.WRITE)
def undo_import(services: Services, job: str) -> UndoneImport:
    """Takes back what an import brought. The import is running again until searches reflect its undoing."""
    services.extractor.GetImport(GetImportRequest(id=job))  # another caller's is not found
    return UndoneImport.model_validate(services.corrections.UndoImport(pb.UndoImportRequest(id=job), WRITER_SECONDS))


@router.get("/doubts")
@needs(Scope.WRITE)
def list_doubts(services: Services, page: Paging) -> Page[Doubt]:
    """Identities that were close calls, those with most at stake first."""
    return Page[Doubt].model_validate(services.corrections.ListDoubts(pb.ListDoubtsRequest(page=page)))


@router.post("/names/resolve")
@needs(Scope.ADMIN)
def resolve_name(services: Services, choice: NameMethod) -> People:
    """Groups one name's papers anew with the chosen method, which later imports keep to."""
    return People.model_validate(
        services.corrections.ResolveName(pb.ResolveNameRequest(**choice.model_dump()), WRITER_SECONDS)
    )
