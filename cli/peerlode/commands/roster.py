"""The commands for the roster."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peerlode import output
from peerlode.listing import Listing
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect

app = typer.Typer()
commands = typer.Typer(
    no_args_is_help=True, help="Keep a list of people, outside which only admins see anyone but as a name on a paper."
)
app.add_typer(commands, name="roster", cls=Listing)


@commands.command("set")
def replace(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Persons, one a line, or a spreadsheet, as for --pool.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Replace the roster with the people in a file."""
    from peerlode.calls.pools import identities, read_pool, report_unidentified

    entries, labels = identities(read_pool(file))
    with connect(context) as api:
        replaced = api.put("/v1/roster", {"entries": entries})
    findings = replaced["findings"]
    report_unidentified("In the roster", zip(labels, findings, strict=True))
    messages.print(_in_words(replaced["roster"]))
    if form is not Format.TABLE:
        pairs = zip(labels, findings, strict=True)
        rows = ((label, found["state"], found["person"] and found["person"]["id"]) for label, found in pairs)
        output.show(form, replaced, ("entry", "state", "person"), rows)


@commands.command()
def show(context: typer.Context, limit: LimitOption = 100_000, form: FormatOption = Format.TABLE) -> None:
    """List the people on the roster."""
    with connect(context) as api:
        found = api.collect("/v1/roster", limit)
    messages.print(_in_words(found["roster"]))
    output.show_items(form, found["items"], ("id", "name", "orcid", "affiliation", "paper_count"))


@commands.command()
def remove(context: typer.Context) -> None:
    """Do without a roster, so that every caller sees everyone."""
    with connect(context) as api:
        messages.print(_in_words(api.delete("/v1/roster")))


def _in_words(roster: dict[str, Any]) -> str:
    if not roster["in_force"]:
        return "There is no roster, so every caller sees everyone."
    awaited = f" {roster['awaited']:,} more will join when an import brings their ids." * bool(roster["awaited"])
    return f"The roster has {roster['members']:,} {'person' if roster['members'] == 1 else 'people'}.{awaited}"
