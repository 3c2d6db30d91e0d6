"""export."""

import sys
from enum import StrEnum
from typing import Annotated, Literal

import orjson
import typer

from peerlode import output
from peerlode.listing import Listing
from peerlode.output import Format, FormatOption
from peerlode.session import connect

app = typer.Typer()
export = typer.Typer(help="Write the network's data to standard output.", no_args_is_help=True)
app.add_typer(export, name="export", cls=Listing)


class PaperFormat(StrEnum):
    BIBTEX = "bibtex"
    CSV = "csv"


class GraphFormat(StrEnum):
    GRAPHML = "graphml"
    CSV = "csv"


class PeopleFormat(StrEnum):
    CSV = "csv"


@export.command()
def authorships(context: typer.Context, form: FormatOption = Format.JSON) -> None:
    """Who wrote what, as JSON Lines of paper, position and person."""
    with connect(context) as api:
        if form is Format.JSON:
            sys.stdout.buffer.writelines(api.download("/v1/exports/authorships"))
        else:
            lines = b"".join(api.download("/v1/exports/authorships")).splitlines()
            output.show(
                form, None, ("paper", "position", "person"), (list(orjson.loads(line).values()) for line in lines)
            )


@export.command()
def profiles(
    context: typer.Context,
    person: Annotated[
        list[str] | None, typer.Option(help="A peerlode id, a source id or an ORCID. May be repeated.")
    ] = None,
    form: Annotated[Literal["turtle", "jsonld", "vcard"], typer.Option("--format", case_sensitive=False)] = "turtle",
) -> None:
    """Everyone's profile or a --person's, as FOAF (turtle, jsonld) or vCard."""
    with connect(context) as api:
        sys.stdout.buffer.writelines(api.download("/v1/exports/profiles", person=person, format=form))


def _add_export(name: str, formats: type[StrEnum], summary: str) -> None:
    usual, *others = formats

    @export.command(name, help=summary)
    def write(
        context: typer.Context,
        person: Annotated[str | None, typer.Option(help="A peerlode id, a source id or an ORCID.")] = None,
        query: Annotated[str | None, typer.Option(help="A search, as for `experts` and `papers`.")] = None,
        limit: Annotated[int | None, typer.Option(min=1, max=1000, help="How many of the search's best: 100.")] = None,
        since: Annotated[int | None, typer.Option(min=1, max=9999, help="Search papers from this year on.")] = None,
        until: Annotated[int | None, typer.Option(min=1, max=9999, help="Search papers up to this year.")] = None,
        venue: Annotated[list[str] | None, typer.Option(help="Search this venue. May be repeated.")] = None,
        institution: Annotated[str | None, typer.Option(help="Search this institution's people.")] = None,
        form: Annotated[formats, typer.Option("--format", case_sensitive=False)] = usual,  # type: ignore[valid-type]
    ) -> None:
        search = {"limit": limit, "year_from": since, "year_to": until, "venue": venue, "institution": institution}
        with connect(context) as api:
            sys.stdout.buffer.writelines(
                api.download(f"/v1/exports/{name}", person=person, q=query, format=form if others else None, **search)
            )


_add_export("papers", PaperFormat, "All papers, a --person's or a --query's, as BibTeX or CSV.")
_add_export("people", PeopleFormat, "Everyone, a --person with their co-authors, or a --query's experts, as CSV.")
_add_export("coauthors", GraphFormat, "The co-author graph: whole, around a --person, or among a --query's experts.")
