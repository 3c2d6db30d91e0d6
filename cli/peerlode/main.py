"""The command line."""

import argparse
import sys
from importlib import import_module

import typer

from peerlode.output import messages
from peerlode_core.errors import PeerlodeError

SETTING_FLAGS = (
    "data",
    "server",
    "host",
    "port",
    "max-upload-mb",
    "disambiguation",
    "name-model",
    "topics",
    "max-sweeps",
    "seed",
    "sampler",
    "threads",
    "encoder",
    "result-hours",
    "contact",
    "wikipedia-url",
    "openalex-url",
    "openalex-key",
    "crossref-url",
    "searxng-url",
    "profile-model",
)
COMMANDS = """
    files harvests experts reviews connections suggestions network profile enrichment corrections roster topics wiki
    serve keys backups reindex cluster
"""

app = typer.Typer(
    help="A self-hosted academic network and expert finder that answers with evidence.",
    epilog="Settings go anywhere on the line, or in PEERLODE_* variables: "
    + ", ".join(f"--{flag}" for flag in SETTING_FLAGS),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in COMMANDS.split():
    app.add_typer(import_module(f"peerlode.commands.{module}").app)


def main() -> None:
    parser = argparse.ArgumentParser("peerlode", add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    for flag in SETTING_FLAGS:
        parser.add_argument(f"--{flag}")
    flags, rest = parser.parse_known_args()
    try:
        app(rest, prog_name="peerlode", obj=vars(flags))
    except (PeerlodeError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)
        messages.print(f"Error: {cause}", style="red")
        sys.exit(1)
