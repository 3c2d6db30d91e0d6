from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from peerlode_core.stubs.disambiguator.v1 import corrections_pb2 as pb
from peerlode_gateway.shapes import (
    Body,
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
    hide_former: bool = False


class Erase(Body):
    """Cannot be undone."""

    kind: Literal["erase"]
    person: str


class Correction(Shape):
    id: str
    kind: str
    person_id: str
    other_id: OptionalText
    paper_ids: list[str]
    created_at: str
    undone_at: OptionalText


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
    probability: float
    person: PersonSummary
    other: Annotated[
        PersonSummary | None, BeforeValidator(lambda person: person if getattr(person, "id", "") else None)
    ]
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
def make_correction(
    services: Services,
    correction: Annotated[Merge | Split | Claim | Disown | Rename | Erase, Field(discriminator="kind")],
) -> Corrected:
    """A correction that contradicts another answers 409 and names it."""
    fields = correction.model_dump()
    if "paper" in fields:
        fields["papers"] = [fields.pop("paper")]
    return Corrected.model_validate(services.corrections.Correct(pb.CorrectRequest(**fields), WRITER_SECONDS))


@router.get("/corrections")
def list_corrections(services: Services, page: Paging) -> Page[Correction]:
    return Page[Correction].model_validate(services.corrections.ListCorrections(pb.ListCorrectionsRequest(page=page)))


@router.post("/corrections/{correction}/undo")
def undo_correction(services: Services, correction: str) -> Corrected:
    return Corrected.model_validate(services.corrections.Undo(pb.UndoRequest(id=correction), WRITER_SECONDS))


@router.post("/imports/{job}/undo")
def undo_import(services: Services, job: str) -> UndoneImport:
    """The import is running again until searches reflect its undoing."""
    return UndoneImport.model_validate(services.corrections.UndoImport(pb.UndoImportRequest(id=job), WRITER_SECONDS))


@router.get("/doubts")
def list_doubts(services: Services, page: Paging) -> Page[Doubt]:
    """Identities that were close calls, those with most at stake first."""
    return Page[Doubt].model_validate(services.corrections.ListDoubts(pb.ListDoubtsRequest(page=page)))


@router.post("/names/resolve")
def resolve_name(services: Services, choice: NameMethod) -> People:
    """Groups one name's papers anew with the chosen method, which later imports keep to."""
    return People.model_validate(
        services.corrections.ResolveName(pb.ResolveNameRequest(**choice.model_dump()), WRITER_SECONDS)
    )
