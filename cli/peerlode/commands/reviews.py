"""affinity, reviewers, panel, assign, exclude and exclusions."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from peerlode import output
from peerlode.output import Format, FormatOption, LimitOption
from peerlode.session import connect, segment
from peerlode_core.errors import InvalidError

app = typer.Typer()


class Export(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    HTML = "html"
    HOTCRP = "hotcrp"
    OPENREVIEW = "openreview"
    OPENREVIEW_ALTERNATES = "openreview-alternates"
    CMT = "cmt"
    EASYCHAIR = "easychair"


def _sheets(text: str) -> Any:
    return Option(metavar="FILE", help=text)


_POOL = "The reviewers: a sheet, or a list of names, e-mail addresses, ORCIDs or ids."
File = Annotated[Path | None, Argument(help="The manuscripts: a sheet, a bibliography, or one's text (- for stdin).")]
Text = Annotated[str | None, Option(help="One manuscript: its title, and on the next line its abstract.")]
Pool = Annotated[Path, Option(help=_POOL)]
OptionalPool = Annotated[Path | None, Option(help=f"{_POOL} By default, the whole network.")]
Form = Annotated[Export, Option("--format", case_sensitive=False, metavar="NAME", help=", ".join(Export))]
Outputs = Annotated[
    list[str] | None,
    Option(
        "--output", "-o", metavar="[FORMAT:]FILE", help="Write a file: pairs.xlsx, report.html or hotcrp:upload.csv."
    ),
]
Author = Annotated[list[str] | None, Option(metavar="WHO", help='Of the one manuscript: "Ann Lee (Tarn University)".')]
Authors = Annotated[Path | None, Option(help="A sheet with a row for each author of each manuscript.")]
Preset = Annotated[
    Literal["acl", "neurips", "nsf"], Option("--policy", help="Whose rules on conflicts.", case_sensitive=False)
]
Years = Annotated[int | None, Option(help="How far back this conflict counts, instead of the policy's; -1 is off.")]
Declared = Annotated[list[Path] | None, _sheets("A sheet of pairs, paper and reviewer, that are declared conflicts.")]
Overrides = Annotated[list[Path] | None, _sheets("Pairs that are no conflict, whatever the papers suggest.")]
OnlyClear = Annotated[bool, Option("--only-clear", help="Also set aside the pairs that could not be checked.")]


@app.command()
def affinity(
    context: typer.Context,
    pool: Pool,
    file: File = None,
    text: Text = None,
    form: Form = Export.TABLE,
    outputs: Outputs = None,
) -> None:
    """Score every manuscript against everyone in a pool."""
    _run(context, "affinity")


@app.command()
def reviewers(
    context: typer.Context,
    file: File = None,
    text: Text = None,
    pool: OptionalPool = None,
    limit: LimitOption = 10,
    form: Form = Export.TABLE,
    outputs: Outputs = None,
    author: Author = None,
    authors: Authors = None,
    preset: Preset = "acl",
    coauthor_years: Years = None,
    institution_years: Years = None,
    advisor_years: Years = None,
    conflicts: Declared = None,
    overrides: Overrides = None,
    only_clear: OnlyClear = False,
    with_conflicts: Annotated[bool, Option("--with-conflicts", help="Rank conflicted people with the others.")] = False,
) -> None:
    """Suggest reviewers, each with evidence and a verdict on conflicts of interest."""
    _run(context, "reviewers", limit=limit, with_conflicts=with_conflicts)


@app.command()
def panel(
    context: typer.Context,
    file: File = None,
    text: Text = None,
    pool: OptionalPool = None,
    field: Annotated[
        list[str] | None, Option(metavar="NAME", help="One to cover. By default, those of the text.")
    ] = None,
    size: Annotated[int, Option(min=1, help="The most people on a panel.")] = 6,
    form: Form = Export.TABLE,
    outputs: Outputs = None,
    author: Author = None,
    authors: Authors = None,
    preset: Preset = "acl",
    coauthor_years: Years = None,
    institution_years: Years = None,
    advisor_years: Years = None,
    conflicts: Declared = None,
    overrides: Overrides = None,
    only_clear: OnlyClear = False,
) -> None:
    """Find the few people who together cover all of a proposal's fields."""
    _run(context, "panels", limit=size)


@app.command()
def assign(
    context: typer.Context,
    pool: Pool,
    file: File = None,
    text: Text = None,
    per_paper: Annotated[int, Option(min=1, help="Reviewers for each manuscript.")] = 3,
    min_load: Annotated[int, Option(min=0, help="The fewest manuscripts for a reviewer.")] = 0,
    max_load: Annotated[int | None, Option(min=0, help="The most. By default, one more than an even share.")] = None,
    objective: Annotated[
        Literal["total", "fair"], Option(help="The best total, or the best for the worst-served paper.")
    ] = "total",
    alternates: Annotated[int, Option(min=0, help="Spare reviewers for each manuscript.")] = 0,
    bids: Annotated[
        list[Path] | None, _sheets("A sheet of paper, reviewer and bid: yes, maybe, no or a number.")
    ] = None,
    bid_weight: Annotated[float | None, Option(min=0, help="What the highest bid adds to a score: 0.2.")] = None,
    force: Annotated[list[Path] | None, _sheets("Pairs that must be assigned.")] = None,
    keep: Annotated[list[Path] | None, _sheets("An earlier assignment: all but its declined pairs stay.")] = None,
    declined: Annotated[list[Path] | None, _sheets("Pairs whose reviewer has declined.")] = None,
    form: Form = Export.TABLE,
    outputs: Outputs = None,
    authors: Authors = None,
    preset: Preset = "acl",
    coauthor_years: Years = None,
    institution_years: Years = None,
    advisor_years: Years = None,
    conflicts: Declared = None,
    overrides: Overrides = None,
    only_clear: OnlyClear = False,
) -> None:
    """Assign a whole call, within loads and free of conflicts."""
    loads = {"per_paper": per_paper, "min_load": min_load, "max_load": max_load}
    _run(context, "assignments", **loads, objective=objective, alternates=alternates, bid_weight=bid_weight)


@app.command()
def exclude(
    context: typer.Context,
    person: str,
    papers: Annotated[list[str] | None, Argument(help="Ids or DOIs.")] = None,
    before: Annotated[int | None, Option(min=1, max=9999, help="Also every paper of an earlier year.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Leave a person's old papers out of their expertise, in every call from now on."""
    with connect(context) as api:
        _show_exclusions(
            form, [api.post("/v1/exclusions", {"person": person, "papers": papers or [], "before": before})]
        )


@app.command()
def exclusions(
    context: typer.Context,
    undo: Annotated[str | None, Option(metavar="ID", help="Lift this one.")] = None,
    limit: LimitOption = 100,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the exclusions in force, newest first."""
    with connect(context) as api:
        if undo:
            output.messages.print(f"{api.post(f'/v1/exclusions/{segment(undo)}/undo')['id']} is lifted.")
        found = api.collect("/v1/exclusions", limit)["items"]
    if not found:
        output.messages.print("No exclusion is in force.")
    _show_exclusions(form, found)


def _show_exclusions(form: Format, items: list[Any]) -> None:
    output.show_items(form, items, ("id", "person_id", "before", "paper_ids", "created_at"))


def _run(context: typer.Context, task: str, **options: Any) -> None:
    """The options that these commands share are taken from the context."""
    from peerlode.calls import sending

    given = context.params
    call = sending.gather(given)
    for manuscript in call["manuscripts"] if given.get("field") else ():
        manuscript["fields"] = given["field"]
    if task != "affinity":
        policy = {name: given[name] for name in ("preset", "coauthor_years", "institution_years", "advisor_years")}
        options |= {"policy": policy, "only_clear": given["only_clear"]}
    outputs = [_output(text, given["form"]) for text in given["outputs"] or ()]
    sending.run(context, call | options | {"task": task}, given["form"], outputs)


def _output(text: str, form: str) -> tuple[str, Path]:
    name, _, rest = text.partition(":")
    if rest and name in list(Export)[1:]:
        return name, Path(rest)
    suffix = Path(text).suffix.lower()[1:]
    if suffix in (Export.XLSX, Export.HTML) or (form == Export.TABLE and suffix == Export.JSON):
        return suffix, Path(text)
    if form != Export.TABLE:
        return form, Path(text)
    if suffix not in ("", "csv", "txt"):
        raise InvalidError(f"{text}: End the name in .csv, .xlsx, .html or .json, or choose a --format.")
    return Export.CSV, Path(text)
