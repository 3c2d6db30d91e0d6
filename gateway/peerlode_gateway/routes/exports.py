from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from peerlode_core import ids
from peerlode_core.clients import Clients
from peerlode_core.errors import InvalidError
from peerlode_core.paging import MOST_ITEMS
from peerlode_core.stubs.common.v1.common_pb2 import Page
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as network
from peerlode_core.stubs.search.v1 import search_pb2 as search
from peerlode_core.stubs.search.v1.connections_pb2 import ExportGraphRequest, ExportGraphResponse
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.downloads import begun, described, file
from peerlode_gateway.exports import bibtex, graphml, tables
from peerlode_gateway.routes.search import Filters
from peerlode_gateway.shapes import Services

router = APIRouter(prefix="/exports", tags=["exports"], default_response_class=StreamingResponse)


class Part(Filters):
    """A mistyped parameter is refused, since without it the whole network would be exported."""

    is_in_url = True
    person: str | None = Field(None, min_length=1, description="Export this person's part of the network.")
    q: str | None = Field(None, min_length=1, description="Export what this search finds. With neither, everything.")
    limit: int = Field(100, ge=1, le=MOST_ITEMS, description="How many of the search's best.")

    def search(self) -> dict[str, Any] | None:
        if self.q and self.person:
            raise InvalidError("Export either a person or a search, not both.")
        if self.q:
            return self.asking(self.q, Page(limit=self.limit))
        if unused := sorted(self.model_dump(exclude_defaults=True).keys() - {"person", "format"}):
            raise InvalidError(f"Only a search takes {' and '.join(unused)}.")
        return None


class PaperExport(Part):
    format: Literal["bibtex", "csv"] = Field("bibtex", description="peerlode can import either again.")


class GraphExport(Part):
    format: Literal["graphml", "csv"] = Field("graphml", description="The CSV has the links alone.")


@router.get("/papers", responses=described("bib", "csv"))
@needs(Scope.READ)
def export_papers(services: Services, part: Annotated[PaperExport, Query()]) -> StreamingResponse:
    """A person's papers, a search's, or all of them, as BibTeX or CSV."""
    papers = begun(_papers(services, part))
    return (
        file("papers.csv", tables.papers(papers)) if part.format == "csv" else file("papers.bib", bibtex.write(papers))
    )


@router.get("/people", responses=described("csv"))
@needs(Scope.READ)
def export_people(services: Services, part: Annotated[Part, Query()]) -> StreamingResponse:
    """A person and their co-authors, a search's experts with their evidence, or everyone, as CSV."""
    if asked := part.search():
        return file("experts.csv", tables.experts(_experts(services, asked)))
    graph = begun(services.connections.ExportGraph(ExportGraphRequest(around=part.person or "", without_links=True)))
    return file("people.csv", tables.people(person for piece in graph for person in piece.people))


@router.get("/coauthors", responses=described("graphml", "csv"))
@needs(Scope.READ)
def export_coauthors(services: Services, part: Annotated[GraphExport, Query()]) -> StreamingResponse:
    """The co-author graph around a person, among a search's experts, or whole, as GraphML or CSV."""
    request = ExportGraphRequest(around=part.person or "")
    if asked := part.search():
        request.among.SetInParent()  # even if nobody was found
        request.among.people.extend(ids.PERSON.parse(one.person.id) or 0 for one in _experts(services, asked))
    graph: Iterator[ExportGraphResponse] = begun(services.connections.ExportGraph(request))
    if part.format == "csv":
        return file("coauthors.csv", tables.links(link for piece in graph for link in piece.links))
    return file("coauthors.graphml", graphml.write(graph))


@router.get("/authorships", responses=described("jsonl"))
@needs(Scope.READ)
def export_authorships(services: Services) -> StreamingResponse:
    """Who wrote what, as JSON Lines of `paper`, `position` and `person`."""

    def lines(piece: network.ExportAuthorshipsResponse) -> bytes:
        rows = zip(piece.papers, piece.positions, piece.people, strict=True)
        return b"".join(
            orjson.dumps({"paper": paper, "position": at, "person": who}) + b"\n" for paper, at, who in rows
        )

    pieces = begun(services.network.ExportAuthorships(network.ExportAuthorshipsRequest()))
    return file("authorships.jsonl", map(lines, pieces))


def _papers(services: Clients, part: Part) -> Iterator[network.Paper]:
    if asked := part.search():
        best = [hit.paper.id for hit in services.search.FindPapers(search.FindPapersRequest(**asked)).items]
        found = services.network.LookUp(network.LookUpRequest(papers=best)).papers
        yield from (found[paper] for paper in best if paper in found)
        return
    request = network.ListPapersRequest(person=part.person or "", page=Page(limit=MOST_ITEMS))
    while True:
        page = services.network.ListPapers(request)
        yield from page.items
        if not page.next_cursor:
            return
        request.page.cursor = page.next_cursor


def _experts(services: Clients, asked: dict[str, Any]) -> Iterable[search.Expert]:
    return list(services.search.FindExperts(search.FindExpertsRequest(**asked)).items)
