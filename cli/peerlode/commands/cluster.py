"""run, migrate and dead-letters."""

import typer

app = typer.Typer()
