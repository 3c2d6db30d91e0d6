"""harvests."""

import typer

app = typer.Typer()
