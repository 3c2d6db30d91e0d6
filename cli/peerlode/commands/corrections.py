"""The commands that correct who is who."""

from typing import Annotated, Any

import typer

from peerlode import output
from peerlode.commands.network import Paper, Person
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core import ids

app = typer.Typer()


@app.command()
def merge(context: typer.Context, person: Person, other: Person, form: FormatOption = Format.TABLE) -> None:
    """These two are one person. The second id will redirect to the first."""
    _correct(context, form, kind="merge", person=person, other=other)


@app.command()
def separate(context: typer.Context, person: Person, other: Person, form: FormatOption = Format.TABLE) -> None:
    """These are two people, and stay so."""
    _correct(context, form, kind="separate", person=person, other=other)


@app.command()
def split(context: typer.Context, person: Person, papers: list[str], form: FormatOption = Format.TABLE) -> None:
    """These papers are by one other person. The larger part keeps the id."""
    _correct(context, form, kind="split", person=person, papers=papers)


@app.command()
def claim(
    context: typer.Context,
    person: Person,
    paper: Paper,
    position: Annotated[
        int | None, typer.Option(min=0, help="Which author, from 0, if the name does not tell.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """This paper is this person's."""
    _correct(context, form, kind="claim", person=person, paper=paper, position=position)


@app.command()
def disown(context: typer.Context, person: Person, paper: Paper, form: FormatOption = Format.TABLE) -> None:
    """This paper is not this person's."""
    _correct(context, form, kind="disown", person=person, paper=paper)


@app.command()
def rename(
    context: typer.Context,
    person: Person,
    name: str,
    hide_former: Annotated[
        bool, typer.Option("--hide-former", help="Show the new name everywhere, on old papers too.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Give a person another name."""
    _correct(context, form, kind="rename", person=person, name=name, hide_former=hide_former)


@app.command()
def erase(
    context: typer.Context,
    person: Person,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Take a person out of the network for good. Later imports do not bring them back."""
    if not yes:
        typer.confirm(f"Erasing {person} cannot be undone. Go on?", abort=True, err=True)
    _correct(context, form, kind="erase", person=person)


@app.command()
def undo(
    context: typer.Context,
    what: Annotated[str, typer.Argument(metavar="ID", help="Of a correction, an import or a harvest.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Undo a correction, an import or a harvest."""
    jobs = "imports" if ids.IMPORT.parse(what) else "harvests" if ids.HARVEST.parse(what) else None
    with connect(context, writes=True) as api:
        result = api.post(f"/v1/{jobs or 'corrections'}/{segment(what)}/undo")
        if jobs:
            api.catch_up()
    if not jobs:
        messages.print(f"Undid {result['correction']['id']}.")
        _show_people(form, result)
    elif form is Format.TABLE:
        messages.print(
            f"Undid {what}: {result['removed']:,} records removed, {result['restored']:,} back at an earlier version, "
            f"{result['kept']:,} kept because other imports have them."
        )
    else:
        output.show(form, result, list(result), [list(result.values())])


@app.command()
def corrections(context: typer.Context, limit: LimitOption = 50, form: FormatOption = Format.TABLE) -> None:
    """List the corrections, newest first."""
    with connect(context) as api:
        found = api.collect("/v1/corrections", limit)["items"]
    if not found:
        messages.print("Nothing has been corrected.")
    output.show_items(form, found, ("id", "kind", "person_id", "other_id", "paper_ids", "created_at", "undone_at"))


@app.command()
def doubts(context: typer.Context, limit: LimitOption = 10, form: FormatOption = Format.TABLE) -> None:
    """List the identities that were close calls, with the evidence."""
    with connect(context) as api:
        found = api.collect("/v1/doubts", limit)["items"]
    if not found:
        messages.print("No identity is in doubt.")
    columns = "question", "same person", "doubtful papers", "other papers", "in common"
    output.show(form, {"items": found}, columns, map(_doubt_cells, found))


@app.command()
def resolve(
    context: typer.Context,
    name: str,
    method: Annotated[str, typer.Option(help="hmrf (the ArnetMiner paper's) or default.")] = "hmrf",
    k: Annotated[int | None, typer.Option(min=1, help="How many people have the name; estimated if absent.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Group one name's papers anew, with a method that later imports keep to."""
    with connect(context, writes=True) as api:
        result = api.post("/v1/names/resolve", {"name": name, "method": method, "k": k})
    _show_people(form, result)


def _correct(context: typer.Context, form: Format, **correction: Any) -> None:
    with connect(context, writes=True) as api:
        result = api.post("/v1/corrections", correction)
    messages.print(f"Recorded as {result['correction']['id']}.")
    _show_people(form, result)


def _show_people(form: Format, result: Any) -> None:
    rows = ((person["id"], person["name"], len(person["paper_ids"])) for person in result["people"])
    output.show(form, result, ("id", "name", "papers"), rows)


def _doubt_cells(doubt: Any) -> tuple[str, ...]:
    def who(person: Any) -> str:
        return f"{person['name']} ({person['id']})"

    def titles(papers: list[Any]) -> str:
        return "\n".join(f"{paper['id']} {paper['title']}" for paper in papers[:3]) + "\n"

    question = (
        f"Is {who(doubt['other'])} also {who(doubt['person'])}?"
        if doubt["other"]
        else f"Is {who(doubt['person'])} two people?"
    )
    common = (
        f"{kind}: {', '.join(values[:4])}"
        for kind in ("coauthors", "venues", "affiliations", "words")
        if (values := doubt[f"shared_{kind}"])
    )
    return (
        question,
        f"{doubt['probability']:.0%}",
        titles(doubt["papers"]),
        titles(doubt["compared_with"]),
        "\n".join(common),
    )
