"""reviews."""

import typer

app = typer.Typer()
