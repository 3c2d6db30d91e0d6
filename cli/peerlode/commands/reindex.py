"""reindex."""

import typer

app = typer.Typer()
