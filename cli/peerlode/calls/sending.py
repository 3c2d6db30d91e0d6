"""Gathers a call from its files, runs it, and writes the result."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
import typer

from peerlode import output
from peerlode.api import Api
from peerlode.calls import pools, showing
from peerlode.calls.files import load
from peerlode.session import connect
from peerlode_core.errors import InvalidError, PeerlodeError
from peerlode_core.people_lists import tables
from peerlode_extractor.calls import gathering

FEW_MANUSCRIPTS = 10  # with more, unidentified authors are left to the result's own columns
ALL = 1_000_000


def gather(given: Mapping[str, Any]) -> dict[str, Any]:
    """From a command's options."""
    paths, text = _inputs(given), given["text"]
    if str(given["file"]) == "-" and text is None:
        text, paths["manuscripts"] = tables.text_of(sys.stdin.buffer), []
    files = {role: [load(name) for name in names] for role, names in paths.items()}
    return gathering.gather(
        files, text, given.get("author") or (), lambda notice: output.messages.print(notice, style="yellow")
    )


def run(context: typer.Context, call: dict[str, Any], form: str, outputs: Sequence[tuple[str, Path]]) -> None:
    """The result is deleted from the server once it is written, and so is a job that is interrupted."""
    if form == "xlsx" and not outputs and sys.stdout.isatty():
        raise InvalidError("A workbook needs a file: add --output NAME.xlsx.")
    # A new assignment holds all that --keep read from the old one, so it may take its place.
    read = [path for role, paths in _inputs(context.params).items() if role != "keep" for path in paths]
    for _, path in outputs:
        if not path.parent.is_dir() or path.is_dir():
            raise InvalidError(f"{path} cannot be written: it is a folder, or its folder is missing.")
        if path.is_file() and any(one.is_file() and one.samefile(path) for one in read):
            raise InvalidError(f"{path} is one of this command's inputs. Give the output another name.")
    with connect(context) as api:
        job = f"/v1/reviews/{api.post('/v1/reviews', call)['job']['id']}"
        try:
            ended = api.wait_for(job, lambda found: found["job"]["stage"])["job"]
            if ended["state"] != "done":
                raise PeerlodeError(ended["error"] or "The job was cancelled.")
            _deliver(api, job, len(call["manuscripts"]), form, outputs)
        finally:
            with suppress(PeerlodeError):
                api.post(f"{job}/cancel")


def _inputs(given: Mapping[str, Any]) -> dict[str, list[Path]]:
    named = {"manuscripts": given["file"], "authors": given.get("authors"), "pool": given.get("pool")}
    paths = {role: [Path(name)] for role, name in named.items() if name}
    return paths | {role: list(map(Path, given.get(role) or ())) for role in gathering.PAIR_FILES}


def _deliver(api: Api, job: str, count: int, form: str, outputs: Sequence[tuple[str, Path]]) -> None:
    forms = [name for name, _ in outputs] or [form]
    is_needed = count <= FEW_MANUSCRIPTS or "table" in forms or "json" in forms
    result = api.collect(f"{job}/result", ALL if is_needed else 1)

    def content(name: str) -> Any:
        if name == "json":
            return [orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE)]
        return api.download(f"{job}/exports/{name}")

    if forms == ["table"]:
        showing.show(result)
    elif not outputs:
        sys.stdout.buffer.writelines(content(form))
    for name, path in outputs:
        chunks = list(content(name))  # first, so that a failure leaves an earlier file whole
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(chunks)
    _report(result, with_authors=count <= FEW_MANUSCRIPTS and result["task"] != "affinity")
    if outputs:
        output.messages.print(f"Wrote {', '.join(str(path) for _, path in outputs)}.")
    elif form == "table" and result["task"] == "assignments":
        output.messages.print("To save it, with every pair's reasons, add: -o pairs.xlsx -o report.html")


def _report(result: Any, with_authors: bool) -> None:
    pools.report_unidentified("In the pool", ((one["source_id"], one) for one in result["reviewers"]))
    unknown = []
    for outcome in result["items"] if with_authors else ():
        authors = [(one["name"] or one["source_id"], one) for one in outcome["unidentified_authors"]]
        unknown += [f"{name} ({outcome['id']})" for name, one in authors if one["state"] == "unknown"]
        ambiguous = ((name, one) for name, one in authors if one["state"] == "ambiguous")
        pools.report_unidentified(f"Among the authors of {outcome['id']}", ambiguous)
    for rule in result["rules"]:
        output.messages.print(rule)
    if unknown:
        cause = "Authors who are not in the network, so their earlier co-authors are unknown"
        output.messages.print(f"{cause}: {', '.join(unknown)}.", style="yellow")
    for notice in result["notices"]:
        output.messages.print(notice, style="yellow")
