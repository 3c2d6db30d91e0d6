"""Labelled pages. A folder of them has `labels.jsonl`, with a line for each page."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from peerlode_core.decoding import blocks_of, decode
from peerlode_core.errors import InvalidError, PeerlodeError
from peerlode_core.text import fold
from peerlode_extractor.cleaning import is_missing
from peerlode_extractor.entries import Fault
from peerlode_extractor.pages.document import Document, document_of
from peerlode_extractor.pages.features import Columns, columns_of
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import PROPERTIES, Page
from peerlode_extractor.pages.tagging import Tagged
from peerlode_extractor.syntax import json

_ABOUT = {"file", "name", "url", "site", "unscored", "is_homepage", "template"}
_SHAPE = 'A line is a JSON object with a "file" and a "name".'


@dataclass(eq=False)
class Example:
    document: Document
    name: Name
    site: str  # its pages stay in one fold
    labels: dict[str, list[str]] = field(default_factory=dict)  # the acceptable values; none if the fact is absent
    unscored: frozenset[str] = frozenset(PROPERTIES)  # the properties that nobody labelled
    is_homepage: bool | None = True  # None if the page classifier is not to learn from it
    is_generated: bool = False
    is_name_guessed: bool = False
    tags: list[str] | None = None  # of the tokens, if an annotator marked the spans
    marked: list[tuple[str, int, int]] = field(default_factory=list)  # those spans, counted in visible characters

    @cached_property
    def tagged(self) -> Tagged:
        return Tagged.by_rules(self.document, self.name)

    @cached_property
    def columns(self) -> Columns:
        return columns_of(self.tagged.reading, self.tagged.mentions)

    @property
    def has_facts(self) -> bool:
        return not self.unscored.issuperset(PROPERTIES)


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def is_right(prop: str, value: str, accepted: list[str]) -> bool:
    """Whether the value is an accepted one, or holds one and little else."""
    got, wanted = squeezed(value), [text for text in map(squeezed, accepted) if text]
    if prop == "interests":
        shared = sum(
            len(part)
            for part in map(squeezed, value.split(";"))
            if any(part in text or text in part for text in wanted)
        )
        return bool(wanted) and shared > 0.6 * len(got) and shared > 0.2 * sum(map(len, set(wanted)))
    if prop in ("photo", "phone", "fax"):
        return got.endswith(tuple(wanted))
    slack = 0 if prop == "email" or prop.endswith("_date") else 20 + sum(map(len, wanted))
    return got in wanted or (len(got) <= slack and any(text in got for text in wanted))


def read_folder(folder: Path) -> list[Example]:
    path, found = folder / "labels.jsonl", []
    with path.open("rb") as file:
        text = "".join(decode(blocks_of(file)))
    try:
        rows = list(json.values(text, iter([text])))
    except InvalidError as error:
        raise InvalidError(f"{path}: {error}") from None
    for row in rows:
        if isinstance(row, Fault):
            raise InvalidError(f"{path}, line {row.line}: {row.cause}")
        try:
            found.append(_example(folder, row[1]))
        except (PeerlodeError, OSError) as error:
            raise InvalidError(f"{path}, line {row[0]}: {error}") from None
    if not found:
        raise InvalidError(f"{path} labels no page. {_SHAPE}")
    return found


def _example(folder: Path, row: Any) -> Example:
    if not isinstance(row, dict) or not all(isinstance(row.get(key), str) for key in ("file", "name")):
        raise InvalidError(_SHAPE)
    lists = {key: _strings(key, value) for key, value in row.items() if key != "is_homepage"}
    if unknown := sorted((lists.keys() - _ABOUT | set(lists.get("unscored", ()))) - set(PROPERTIES)):
        raise InvalidError(f"{unknown[0]!r} is no property. They are: {', '.join(PROPERTIES)}.")
    if not isinstance(is_homepage := row.get("is_homepage", True), bool):
        raise InvalidError('"is_homepage" is true or false.')
    document = document_of(Page("".join(lists.get("url", ())), (folder / row["file"]).read_bytes()))
    labels = {prop: lists[prop] for prop in PROPERTIES if lists.get(prop)}
    unscored = {*lists.get("unscored", ()), *({"interests", "homepage"} - lists.keys())} if is_homepage else PROPERTIES
    site = "".join(lists.get("site", ())) or row["file"]
    return Example(document, Name.of(row["name"]), site, labels, frozenset(unscored), is_homepage)


def _strings(key: str, value: Any) -> list[str]:
    values = value if isinstance(value, list) else [] if is_missing(value) else [value]
    if not all(isinstance(item, str | int | float) for item in values):
        raise InvalidError(f"{key!r} is a string or a list of strings.")
    texts = (item if isinstance(item, str) else str(item).removesuffix(".0") for item in values)
    return list(filter(None, map(str.strip, texts)))
