"""people, person, paper and status."""

from typing import Annotated

import typer

from peerlode import output
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment

app = typer.Typer()
Person = Annotated[str, typer.Argument(help="A peerlode id, a source id or an ORCID.")]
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
def person(context: typer.Context, person: Person, form: FormatOption = Format.TABLE) -> None:
    """Show a person and their papers."""
    with connect(context) as api:
        profile = api.get(f"/v1/people/{segment(person)}")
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


@app.command()
def status(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """Show the network's size, the topic models, and unfinished work."""
    with connect(context, finishes_work=False) as api:
        found = api.get("/v1/status")
    rows = [(name, f"{found[name]}") for name in ("papers", "people", "venues") if found[name] is not None]
    rows += [
        (f"model {m['kind']}", f"version {m['version']}, {m['topics']} topics, trained by {m['backend']}")
        for m in found["models"]
    ]
    if graph := found["wikipedia"]:
        rows += [("Wikipedia", f"{graph['pages']:,} pages, {graph['categories']:,} categories")]
    rows += [("Wikipedia", advice) for advice in [found["wikipedia_advice"]] if advice]
    rows += [("dead letters", f"{s['dead_letters']:,} in {s['name']}") for s in found["services"] if s["dead_letters"]]
    rows += [("unfinished", work["error"] or f"{work['stage']}, {work['progress']:.0%}") for work in found["backlog"]]
    output.show(form, found, ("item", "value"), rows)
