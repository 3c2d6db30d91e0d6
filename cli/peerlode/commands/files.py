"""import, convert and export."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer

from peerlode import output
from peerlode.output import Format, FormatOption, messages
from peerlode.session import connect
from peerlode_core.errors import InvalidError, PeerlodeError

if TYPE_CHECKING:
    from peerlode_core.stubs.common.v1.common_pb2 import Record

app = typer.Typer()
export = typer.Typer(help="Write the network's data to standard output.", no_args_is_help=True)
app.add_typer(export, name="export")


@app.command("import")
def import_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="JSON Lines or BibTeX, plain or compressed.")],
    source: Annotated[str | None, typer.Option(help="The namespace of the files' ids.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Import papers, and return when they are searchable."""
    for path in files:  # so that a mistyped name imports nothing
        if not path.is_fifo():
            path.open("rb").close()
    with connect(context, writes=True, finishes_work=False) as api:
        started = [api.upload("/v1/imports", _chunks(path), filename=_shown(path), source=source) for path in files]
        ended = [api.wait_for(f"/v1/imports/{job['job']['id']}", _describe) for job in started]
        for job in ended:
            _report(job)
    if form is not Format.TABLE:
        output.show_items(form, ended, ("filename", "read", "skipped", "added", "updated", "unchanged"))
    if any(job["job"]["state"] != "done" for job in ended):
        raise typer.Exit(1)


@app.command()
def convert(file: Path, form: FormatOption = Format.JSON) -> None:
    """Print a file's papers as native JSON Lines. Nothing is stored."""
    from peerlode_extractor.formats import native

    if form is Format.JSON:
        sys.stdout.buffer.writelines(map(native.write, read_records(file)))
    else:
        rows = (
            (r.id, r.title, [a.name for a in r.authors], r.year or None, r.venue, r.doi) for r in read_records(file)
        )
        output.show(form, None, ("id", "title", "authors", "year", "venue", "doi"), rows)


@export.command()
def authorships(context: typer.Context, form: FormatOption = Format.JSON) -> None:
    """Who wrote what, as JSON Lines of paper, position and person."""
    with connect(context) as api:
        if form is Format.JSON:
            sys.stdout.buffer.writelines(api.download("/v1/exports/authorships"))
        else:
            lines = b"".join(api.download("/v1/exports/authorships")).splitlines()
            output.show(
                form, None, ("paper", "position", "person"), (list(orjson.loads(line).values()) for line in lines)
            )


def read_records(path: Path) -> Iterator["Record"]:
    """Reports what it skips."""
    from peerlode_extractor import reading
    from peerlode_extractor.entries import Fault

    read = skipped = 0
    try:
        with path.open("rb") as file:
            for found in reading.read(file):
                if isinstance(found, Fault):
                    skipped += found.skipped
                    _print_problem(_shown(path), found.line, found.cause, found.skipped)
                else:
                    read += 1
                    yield found.record
    except PeerlodeError as error:
        raise InvalidError(f"{_shown(path)}: {error}") from None
    if skipped:
        messages.print(f"{_shown(path)}: {read:,} read, {skipped:,} skipped.")


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            yield chunk


def _shown(path: Path) -> str:
    return "".join(character if character.isprintable() else "?" for character in str(path))


def _describe(job: Any) -> str:
    return f"{Path(job['filename']).name}: {job['job']['stage'] or 'finishing'} ({job['read']:,} papers)"


def _print_problem(filename: str, line: int, cause: str, skipped: bool) -> None:
    messages.print(f"{filename}:{line}: {'skipped' if skipped else 'note'}: {cause}", style="yellow")


def _report(job: Any) -> None:
    for problem in job["problems"]:
        _print_problem(job["filename"], **problem)
    if unlisted := job["skipped"] - sum(problem["skipped"] for problem in job["problems"]):
        messages.print(
            f"{job['filename']}: {unlisted:,} more were skipped; `peerlode convert` lists all.", style="yellow"
        )
    counts = ", ".join(f"{job[name]:,} {name}" for name in ("added", "updated", "unchanged", "skipped"))
    messages.print(f"{job['filename']}: {counts}.")
    if job["job"]["state"] != "done":
        messages.print(f"Error: {job['filename']}: {job['job']['error'] or 'The import was cancelled.'}", style="red")
