"""import, imports and convert."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from peerlode import inputs, output
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core.errors import InvalidError, PeerlodeError

if TYPE_CHECKING:
    from peerlode_core.stubs.common.v1.common_pb2 import Record
    from peerlode_extractor.records import Found

_FILES = typer.Argument(help='Files in any format that peerlode reads, archives, folders, URLs, or "-" for stdin.')

app = typer.Typer()


@app.command("import")
def import_files(
    context: typer.Context,
    files: Annotated[list[str], _FILES],
    source: Annotated[str | None, typer.Option(help="The namespace of the files' own ids.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Import papers, and return when they are searchable."""
    named = inputs.named(files)
    with connect(context, writes=True, finishes_work=False) as api:
        started = [api.upload("/v1/imports", file.chunks, filename=file.shown, source=source) for file in named]
        ended = [api.wait_for(f"/v1/imports/{job['job']['id']}", _describe) for job in started]
        for job in ended:
            _report(job)
    if form is not Format.TABLE:
        output.show_items(form, ended, ("filename", "read", "skipped", "added", "updated", "unchanged"))
    if any(job["job"]["state"] != "done" for job in ended):
        raise typer.Exit(1)


@app.command()
def imports(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(help="An import's id, to see its problems too.")] = None,
    limit: LimitOption = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """List imports, newest first."""
    with connect(context) as api:
        found = api.get(f"/v1/imports/{segment(job)}") if job else api.collect("/v1/imports", limit)
    if not job and not found["items"]:
        messages.print("Nothing has been imported.")
    short = form is Format.TABLE
    rows = (
        (
            item["job"]["id"],
            item["job"]["created_at"][: 10 if short else None],
            Path(item["filename"]).name if short else item["filename"],
            "undone" if item["undone"] else item["job"]["state"],
            *(item[count] for count in ("read", "added", "skipped")),
        )
        for item in ([found] if job else found["items"])
    )
    output.show(form, found, ("id", "started", "file", "state", "read", "added", "skipped"), rows)
    if job and short:
        _report(found)


@app.command()
def convert(files: Annotated[list[str], _FILES], form: FormatOption = Format.JSON) -> None:
    """Print the files' papers as native JSON Lines. Nothing is stored."""
    from peerlode_extractor.formats import native

    papers = _papers(files)
    if form is Format.JSON:
        with open(sys.stdout.fileno(), "wb", buffering=1 << 18, closefd=False) as file:
            file.writelines(native.write(found.fields) for found in papers)
    else:
        records = (found.record for found in papers)
        rows = ((r.id, r.title, [a.name for a in r.authors], r.year or None, r.venue, r.doi) for r in records)
        output.show(form, None, ("id", "title", "authors", "year", "venue", "doi"), rows)


def read_records(path: Path) -> Iterator["Record"]:
    """Reports what it skips."""
    return (found.record for found in _papers([str(path)]))


def _papers(names: list[str]) -> Iterator["Found"]:
    """A file that fails costs no other: failures are raised at the end."""
    failures = []
    for file in inputs.named(names):
        try:
            yield from _papers_of(file)
        except PeerlodeError as error:
            failures.append(str(error) if str(error).startswith(file.shown) else f"{file.shown}: {error}")
    if failures:
        raise InvalidError("\n".join(failures))


def _papers_of(file: inputs.Input) -> Iterator["Found"]:
    from peerlode_extractor import reading
    from peerlode_extractor.entries import Fault
    from peerlode_extractor.records import Found
    from peerlode_extractor.unpacking import as_file

    read = skipped = 0
    for item in reading.read(as_file(file.chunks)):
        if isinstance(item, Found):
            read += 1
            yield item
        elif isinstance(item, Fault):
            skipped += item.skipped
            _print_problem(file.shown, item.file, item.line, item.cause, item.skipped)
    if skipped:
        messages.print(f"{file.shown}: {read:,} read, {skipped:,} skipped.")


def _describe(job: Any) -> str:
    return f"{Path(job['filename']).name}: {job['job']['stage'] or 'finishing'} ({job['read']:,} papers)"


def _print_problem(filename: str, file: str | None, line: int | None, cause: str, skipped: bool) -> None:
    place = ":".join(str(part) for part in (filename, file, line) if part)
    messages.print(f"{place}: {'skipped' if skipped else 'note'}: {cause}", style="yellow")


def _report(job: Any) -> None:
    for problem in job["problems"]:
        _print_problem(job["filename"], **problem)
    if unlisted := job["skipped"] - sum(problem["skipped"] for problem in job["problems"]):
        messages.print(
            f"{job['filename']}: {unlisted:,} more were skipped; `peerlode convert` lists all.", style="yellow"
        )
    counts = ", ".join(f"{job[name]:,} {name}" for name in ("added", "updated", "unchanged", "skipped"))
    counts += f"; records of people: {job['people']:,}" if job["people"] else ""
    messages.print(f"{job['filename']}: {counts}.")
    if job["job"]["state"] != "done":
        messages.print(f"Error: {job['filename']}: {job['job']['error'] or 'The import was cancelled.'}", style="red")
