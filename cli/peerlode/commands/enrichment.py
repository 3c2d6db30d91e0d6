"""enrich, and the facts of a profile."""

import typer

app = typer.Typer()
