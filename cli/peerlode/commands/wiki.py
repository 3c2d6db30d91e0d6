"""wiki."""

import typer

app = typer.Typer()
