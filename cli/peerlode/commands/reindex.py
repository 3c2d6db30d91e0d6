"""reindex."""

from typing import Any

import typer

from peerlode import output
from peerlode.output import Format, FormatOption, messages
from peerlode.session import connect
from peerlode_core.errors import PeerlodeError, UnavailableError

app = typer.Typer()


@app.command()
def reindex(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """Build the paper index anew. Searches are answered meanwhile."""
    with connect(context, writes=True, finishes_work=False) as api:
        job = api.post("/v1/reindexings")["job"]["id"]
        messages.print(f"Rebuilding as {job}. It outlives Ctrl-C; `peerlode cancel {job}` then ends it.")
        ended = api.wait_for(f"/v1/reindexings/{job}", _describe)
    if ended["job"]["state"] != "done":
        raise PeerlodeError("The rebuild was cancelled.")
    output.show(form, ended, ("job", "papers"), [[job, ended["papers"]]])


def _describe(rebuild: Any) -> str:
    if error := rebuild["job"]["error"]:
        raise UnavailableError(f"{error} The rebuild goes on when it can.")
    return f"rebuilding the index ({rebuild['papers']:,} papers)"
