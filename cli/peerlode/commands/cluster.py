"""run, migrate and dead-letters."""

import logging
from typing import Annotated, Literal

import typer

from peerlode import output
from peerlode.output import Format, FormatOption, messages
from peerlode.session import settings_of, stop_request
from peerlode_core.errors import PeerlodeError

app = typer.Typer()
Process = Literal["gateway", "extractor", "disambiguator", "topic_model", "wiki_mapper", "search"]


@app.command()
def run(context: typer.Context, name: Annotated[Process, typer.Argument(help="The gateway, or a service.")]) -> None:
    """Run one process of a cluster, until SIGTERM."""
    stopped = stop_request()  # before the imports: a container's first process has no default handlers

    from peerlode.cluster import processes
    from peerlode_core.telemetry import logs

    settings = settings_of(context)
    logs.start(name, settings)
    try:
        processes.run(settings, name, stopped)
    except PeerlodeError as error:
        logging.getLogger(__name__).critical("%s", error)
        raise typer.Exit(1) from None


@app.command()
def migrate(context: typer.Context) -> None:
    """Make or upgrade a cluster's schemas, and make or check its topics. It is safe to repeat."""
    from peerlode.cluster import logs

    for topic in logs.prepare(settings_of(context)):
        messages.print(f"Made the topic {topic}.")
    messages.print("The schemas and topics are ready.")


@app.command()
def dead_letters(
    context: typer.Context,
    action: Annotated[Literal["list", "replay", "discard"], typer.Argument()] = "list",
    form: FormatOption = Format.TABLE,
) -> None:
    """List the messages that a cluster's services could not use, or replay or discard the events among them."""
    from peerlode.cluster import letters

    if action == "list":
        output.show_items(form, list(letters.listed(settings_of(context))), letters.COLUMNS)
    else:
        messages.print(f"Events {action}ed: {letters.clear(settings_of(context), replays=action == 'replay')}.")
