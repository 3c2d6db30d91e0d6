"""The command line."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from peerlode.listing import Listing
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
MODULES = """
    files exports harvests experts connections suggestions reviews wiki network corrections profile enrichment facts
    topics running keys roster backups cluster
"""
app = typer.Typer(
    cls=Listing,
    help="A self-hosted academic network and expert finder that answers with evidence.\n\n"
    '\b\nTo begin:\n  peerlode import papers.bib\n  peerlode experts "your subject"',
    epilog="Settings go anywhere on the line, or in PEERLODE_* variables: "
    + ", ".join(f"--{flag}" for flag in SETTING_FLAGS),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help, because rich's is slow to load and to draw
    context_settings={"max_content_width": 120},
)
for module in MODULES.split():
    app.add_typer(import_module(f"peerlode.commands.{module}").app)


def settings_in(arguments: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The settings' flags, and the other arguments."""
    parser = argparse.ArgumentParser("peerlode", add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    for flag in SETTING_FLAGS:
        parser.add_argument(f"--{flag}")
    flags, rest = parser.parse_known_args(arguments)
    return vars(flags), rest


def main() -> None:
    gc.set_threshold(100_000)  # importing libraries and reading files make millions of objects, and few cycles
    atexit.register(gc.freeze)  # nor need they be collected at the end
    settings, rest = settings_in(sys.argv[1:])
    try:
        app(rest, prog_name="peerlode", obj=settings)
    except (PeerlodeError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)
        messages.print(f"Error: {cause}", style="red")
        sys.exit(1)
