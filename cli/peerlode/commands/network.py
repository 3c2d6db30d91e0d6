"""people, person and paper."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from peerlode import output
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core.errors import InvalidError, NotFoundError

if TYPE_CHECKING:
    from peerlode.api import Api

app = typer.Typer()
Person = Annotated[str, typer.Argument(help="A peerlode id, a source id or an ORCID.")]
Someone = Annotated[str, typer.Argument(help="A peerlode id, a source id, an ORCID, or a name that one person has.")]
Paper = Annotated[str, typer.Argument(help="A peerlode id, a source id or a DOI.")]


@app.command()
def people(
    context: typer.Context,
    name: Annotated[str, typer.Argument()] = "",
    limit: LimitOption = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the people who may have a name."""
    with connect(context) as api:
        found = api.collect("/v1/people", limit, name=name)["items"]
    if not found:
        messages.print("Nobody in the network has that name." if name else "The network is empty.")
    output.show_items(form, found, ("id", "name", "paper_count", "affiliation", "orcid"))


@app.command()
def person(context: typer.Context, person: Someone, form: FormatOption = Format.TABLE) -> None:
    """Show a person and their papers."""
    with connect(context) as api:
        profile = _profile(api, person)
        papers = api.collect(f"/v1/people/{profile['id']}/papers", len(profile["paper_ids"]))["items"]
    pages = dict.fromkeys((profile["homepage"], *profile["homepages"]))
    facts = profile["id"], profile["orcid"], profile["position"], profile["affiliation"], *pages
    title = " · ".join(filter(None, (profile["name"], *profile["other_names"], *facts)))
    rows = ((p["id"], p["year"], p["venue"], p["title"]) for p in sorted(papers, key=lambda p: -(p["year"] or 0)))
    output.show(form, profile | {"papers": papers}, ("id", "year", "venue", "title"), rows, title)


@app.command()
def paper(context: typer.Context, paper: Paper, form: FormatOption = Format.TABLE) -> None:
    """Show a paper and who its authors are."""
    with connect(context) as api:
        found = api.get(f"/v1/papers/{segment(paper)}")
    rows = ((a["position"], a["person_id"], a["name"], a["affiliation"]) for a in found["authors"])
    title = " · ".join(str(found[key]) for key in ("title", "venue", "year", "id") if found[key])
    output.show(form, found, ("position", "id", "name", "affiliation"), rows, title)


def _profile(api: "Api", person: str) -> Any:
    try:
        return api.get(f"/v1/people/{segment(person)}")
    except NotFoundError:
        if " " not in person.strip() or not (named := api.collect("/v1/people", 2, name=person)["items"]):
            raise
    if len(named) > 1:
        raise InvalidError(f'Several people may have that name. For their ids: peerlode people "{person}"')
    return api.get(f"/v1/people/{named[0]['id']}")
