"""suggest and rising."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peerlode import hits, output
from peerlode.commands.files import read_records
from peerlode.commands.network import Someone
from peerlode.listing import Listing
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core import ids
from peerlode_core.errors import InvalidError

app = typer.Typer()
suggest = typer.Typer(help="Suggest venues, papers to cite or to read, and similar people.", no_args_is_help=True)
app.add_typer(suggest, name="suggest", cls=Listing)


def _add_for_manuscripts(name: str, layout: hits.Layout, summary: str) -> None:
    @suggest.command(name, help=summary)
    def for_manuscripts(
        context: typer.Context,
        file: Annotated[Path | None, typer.Argument(help="Manuscripts, in any format that `import` reads.")] = None,
        text: Annotated[str, typer.Option(help="A title and abstract, in place of a file.")] = "",
        author: Annotated[list[str] | None, typer.Option(help="An author of that text. May be repeated.")] = None,
        limit: LimitOption = 10,
        form: FormatOption = Format.TABLE,
    ) -> None:
        if bool(file) == bool(text) or (file and author):
            raise InvalidError("Give either a file, or --text and its --author.")
        drafts: list[tuple[str, Any]] = [(text, {"title": text, "authors": list(map(_author, author or ()))})]
        if file:
            drafts = [(record.id or record.title, _draft(record)) for record in read_records(file)]
        answers = []
        with connect(context) as api, output.progress_bar() as bar:
            for label, draft in bar.track(drafts, description="suggesting"):
                answers.append({"query": label, **api.collect(f"/v1/suggestions/{name}", limit, draft)})
                if notice := answers[-1]["notice"]:
                    messages.print(f"{label}: {notice}" if file else notice)
        hits.show(form, layout, answers)


def _add_for_person(name: str, route: str, layout: hits.Layout, summary: str) -> None:
    @suggest.command(name, help=summary)
    def for_person(
        context: typer.Context, person: Someone, limit: LimitOption = 10, form: FormatOption = Format.TABLE
    ) -> None:
        with connect(context) as api:
            found = api.collect(f"/v1/people/{segment(person)}/{route}", limit)
        if found["notice"]:
            messages.print(found["notice"])
        hits.show(form, layout, [{"query": person, **found}])


_add_for_manuscripts("venues", hits.VENUES, "Suggest where to send a manuscript.")
_add_for_manuscripts("citations", hits.PAPERS, "Suggest papers for a manuscript to cite.")
_add_for_person("reading", "reading", hits.PAPERS, "Suggest papers for a person to read.")
_add_for_person("people", "similar", hits.PEOPLE, "List the people whose work is most like a person's.")


@app.command()
def rising(context: typer.Context, venue: str, limit: LimitOption = 10, form: FormatOption = Format.TABLE) -> None:
    """List the topics whose share of a venue's papers has grown most."""
    with connect(context) as api:
        found = api.collect(f"/v1/venues/{segment(venue)}/rising", limit)
    messages.print(found["notice"])
    columns = "topic", "label", "share_before", "share_lately"
    rows = ((*(t[key] for key in columns), "".join(map(hits.cite, t["papers"][:1]))) for t in found["items"])
    output.show(form, found, (*columns, "example"), rows, venue)


def _author(typed: str) -> dict[str, str]:
    return {"orcid" if ids.orcid(typed) else "id" if ids.PERSON.parse(typed) else "name": typed}


def _draft(record: Any) -> dict[str, Any]:
    fields = "name", "affiliation", "orcid", "email", "id"
    authors = [{field: getattr(author, field) for field in fields} for author in record.authors]
    return {"title": record.title, "abstract": record.abstract, "authors": authors}
