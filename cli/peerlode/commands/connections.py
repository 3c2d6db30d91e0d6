"""path, coauthors and stats."""

from typing import Annotated, Any

import typer

from peerlode import hits, output
from peerlode.commands.network import Someone
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core.wording import counted

app = typer.Typer()


@app.command()
def path(
    context: typer.Context,
    source: Someone,
    target: Someone,
    gamma: Annotated[float | None, typer.Option(help="A chain may cost 1 + gamma times the cheapest (0.5).")] = None,
    max_hops: Annotated[int | None, typer.Option(min=1, help="The longest chain (6).")] = None,
    limit: LimitOption = 5,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank the chains of co-authors between two people. The lowest score is the closest."""
    with connect(context) as api:
        found = api.collect("/v1/associations", limit, source=source, target=target, gamma=gamma, max_hops=max_hops)
    if found["notice"]:
        messages.print(found["notice"])
    ranked = list(enumerate(found["items"], 1))
    if form is Format.CSV:
        rows = ((n, c["score"], *([one[key] for one in c["people"]] for key in ("id", "name"))) for n, c in ranked)
        output.write_csv(("rank", "score", "people", "names"), rows)
    else:
        output.show(form, found, ("#", "score", "chain"), ((n, chain["score"], _drawn(chain)) for n, chain in ranked))


@app.command()
def coauthors(
    context: typer.Context, person: Someone, limit: LimitOption = 20, form: FormatOption = Format.TABLE
) -> None:
    """List a person's co-authors, the closest first. JSON output also has the links among them."""
    with connect(context) as api:
        found = api.collect(f"/v1/people/{segment(person)}/coauthors", limit)
    if not found["items"]:
        messages.print(f"{found['person']['name']} has no co-authors.")
    rows = (
        (c["person"]["id"], c["person"]["name"], c["shared_papers"], hits.cite(c["latest"])) for c in found["items"]
    )
    output.show(form, found, ("id", "name", "shared_papers", "latest"), rows, found["person"]["name"])


@app.command()
def stats(context: typer.Context, person: Someone, form: FormatOption = Format.TABLE) -> None:
    """Show a person's papers, citations and h-index, in all and by year."""
    with connect(context) as api:
        found = api.get(f"/v1/people/{segment(person)}/statistics")
    nouns = {"papers": "paper", "coauthors": "co-author", "citations": "citation"}
    totals = ", ".join(counted(found[key], noun) for key, noun in nouns.items())
    if form is Format.TABLE:
        output.results.print(f"{found['person']['name']}: {totals}, h-index {found['h_index']}")
    if found["notice"]:
        messages.print(found["notice"])
    output.show(form, found, ("year", "papers", "citations"), (list(year.values()) for year in found["years"]))


def _drawn(chain: Any) -> str:
    first, *rest = (f"{person['name']} ({person['id']})" for person in chain["people"])
    lines = [first]
    for person, hop in zip(rest, chain["hops"], strict=True):
        newest = "".join(f": {hits.cite(paper)}" for paper in hop["papers"][:1])
        lines += [f"  ↓ {counted(hop['shared_papers'], 'paper')}{newest}", person]
    return "\n".join(lines) + "\n"
