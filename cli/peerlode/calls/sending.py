"""Gathers a call from its files, runs it, and writes the result."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
import typer

from peerlode import output
from peerlode.api import Api
from peerlode.calls import manuscripts, pairs, people, pools, showing
from peerlode.session import connect
from peerlode_core.errors import InvalidError, PeerlodeError

FEW_MANUSCRIPTS = 10  # with more, unidentified authors are left to the result's own columns
ALL = 1_000_000


def gather(
    file: Path | None, text: str | None, author: Sequence[str], authors: Path | None, pool: Path | None
) -> dict[str, Any]:
    if (file is None) == (text is None):
        raise InvalidError("Give either a file of manuscripts or --text.")
    found = manuscripts.read_manuscripts(file) if file else [manuscripts.of_text(text or "")]
    if author and len(found) != 1:
        raise InvalidError("--author is for one manuscript. For several, give a sheet with --authors.")
    for typed in author:
        found[0]["authors"].append(people.of_text(typed))
    if authors:
        manuscripts.add_authors(found, authors)
    return {"manuscripts": found, "pool": pools.read_pool(pool) if pool else [], "pairs": []}


def add_pairs(call: dict[str, Any], **files: Sequence[Path] | None) -> None:
    """The files are given by the kind of their pairs."""
    known = {manuscript["id"] for manuscript in call["manuscripts"]}
    members = {member.get(field) or "" for member in call["pool"] for field in ("id", "email", "name")}
    for kind, paths in files.items():
        call["pairs"] += (pair for path in paths or () for pair in pairs.read_pairs(path, kind, known, members))


def run(context: typer.Context, call: dict[str, Any], form: str, outputs: Sequence[tuple[str, Path]]) -> None:
    """The result is deleted from the server once it is written, and so is a job that is interrupted."""
    if form == "xlsx" and not outputs and sys.stdout.isatty():
        raise InvalidError("A workbook needs a file: add --output NAME.xlsx.")
    for _, path in outputs:
        if not path.parent.is_dir() or path.is_dir():
            raise InvalidError(f"{path} cannot be written: it is a folder, or its folder is missing.")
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
    pools.report_unidentified("In the pool", ((one["source_id"], one) for one in result["reviewers"]))
    for outcome in result["items"] if count <= FEW_MANUSCRIPTS and result["task"] != "affinity" else ():
        doubtful = ((one["name"] or one["source_id"], one) for one in outcome["unidentified_authors"])
        pools.report_unidentified(f"Among the authors of {outcome['id']}", doubtful)
    for line in *result["rules"], *result["notices"]:
        output.messages.print(line, style="yellow" if line in result["notices"] else None)
