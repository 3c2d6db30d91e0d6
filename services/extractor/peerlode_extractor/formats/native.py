"""The native format: JSON Lines, a paper a line."""

from collections.abc import Iterator
from typing import Any

import orjson

from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_extractor.entries import Entry, Fault, Lines

NAME = "JSON Lines"
SOURCE = "native"
IDS_ARE_LOCAL = False


def recognises(line: str) -> bool:
    return line.lstrip().startswith("{") and '"' in line


def read(lines: Lines) -> Iterator[Entry | Fault]:
    for number, line in lines:
        if text := line.strip():
            try:
                yield Entry(number, orjson.loads(text.removesuffix(",")))
            except orjson.JSONDecodeError as error:
                yield Fault(
                    number,
                    "the line is not UTF-8"
                    if "surrogates" in error.msg and not error.pos
                    else f"not JSON: {error.msg} at column {error.pos + 1}",
                )


def write(record: Record) -> bytes:
    fields: dict[str, Any] = {field.name: value for field, value in record.ListFields()}
    if record.authors:
        fields["authors"] = [{field.name: value for field, value in author.ListFields()} for author in record.authors]
    return orjson.dumps(fields, default=list, option=orjson.OPT_APPEND_NEWLINE)
