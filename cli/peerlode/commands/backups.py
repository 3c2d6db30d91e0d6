"""backup and restore."""

import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from peerlode.output import messages
from peerlode.session import settings_of
from peerlode_core import ids
from peerlode_core.errors import InvalidError

if TYPE_CHECKING:
    from peerlode_core.settings import Settings

app = typer.Typer()
PIPE = "-"


@app.command()
def backup(
    context: typer.Context, file: Annotated[str, typer.Argument(help="The file to write, or - for standard output.")]
) -> None:
    """Save the network, the keys and the Wikipedia graph to one file. peerlode may be running."""
    from peerlode.backup import saving

    settings = _begin(context, is_terminal=file == PIPE and sys.stdout.isatty())
    if file == PIPE:
        saving.make_private(sys.stdout.buffer)
    with nullcontext(sys.stdout.buffer) if file == PIPE else saving.private_file(Path(file)) as opened:
        papers, unfinished = saving.save(settings, opened)
    messages.print(f"Backed up {papers:,} papers{f' to {file}' * (file != PIPE)}.")
    if unfinished:
        messages.print(
            f"Imports that had not ended are held only in part: {', '.join(map(ids.IMPORT.format, unfinished))}."
        )


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="The backup, or - for standard input.")],
    replace: Annotated[bool, typer.Option("--replace", help="Allow it to replace a network.")] = False,
) -> None:
    """Put a backup into a data folder or a cluster, whichever it came from. The services must be stopped."""
    settings = _begin(context, is_terminal=file == PIPE and sys.stdin.isatty())
    with nullcontext(sys.stdin.buffer) if file == PIPE else Path(file).open("rb") as opened:
        from peerlode.backup import restoring

        outcome = restoring.restore(settings, opened, replace)
    messages.print(f"Restored {outcome.papers:,} papers, as of {outcome.time}.")
    for cause in outcome.unread:
        messages.print(f"{cause} If it knew of a later erasure or revoked key, that is lost.", style="yellow")
    if outcome.erased:
        messages.print(f"Erased again, as they had been since the backup: {', '.join(outcome.erased)}.")
    if outcome.failed_imports:
        messages.print(f"These imports had not ended, so run them again: {', '.join(outcome.failed_imports)}.")
    starter = "Start the services, and they" if settings.database_url else "The next command, or `peerlode serve`,"
    messages.print(f"{starter} will rebuild search, topics and concepts.")


def _begin(context: typer.Context, is_terminal: bool) -> "Settings":
    settings = settings_of(context)
    if is_terminal:
        raise InvalidError(
            "A backup cannot pass through a terminal. Use `kubectl exec -i` without -t, or `docker compose exec -T`."
        )
    if settings.server and not settings.database_url:
        raise InvalidError(
            "This works on a data folder or a cluster's database, and not through --server. Run it there."
        )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that partial files are deleted
    return settings
