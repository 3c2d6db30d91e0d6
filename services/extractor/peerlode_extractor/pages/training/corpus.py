"""The data sets that the shipped models learn from: ArnetMiner's annotated pages, WebKB and labelled homepages."""

import gzip
import html
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import orjson

from peerlode_extractor.pages import emails
from peerlode_extractor.pages.document import Document, document_of, tidy
from peerlode_extractor.pages.lexicon import word_set
from peerlode_extractor.pages.mentions import year_of
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import LEVELS, PROPERTIES, Page
from peerlode_extractor.pages.tokens import ALLOWED, OTHER, TAGS, tokens_of
from peerlode_extractor.pages.training.examples import Example, read_folder

_PARTS = {"univ": "university", "major": "major", "date": "date"}
_PROPERTIES = {f"{level}{short}": f"{level}_{part}" for level in LEVELS for short, part in _PARTS.items()}
_PROPERTIES |= {prop: prop for prop in PROPERTIES} | {"pic": "photo"}
_KINDS = "|".join([*_PROPERTIES, "contactinfo|introduction|res(?:interests|activity)|publication|education|\\w+degree"])
_MARKUP = re.compile(rf"\[(/?)({_KINDS})\]|(<IMAGE [^>]*>|</?(?:b|font)\b[^>]*>)")
_NO_NAMES = word_set(
    "home page homepage welcome web dr prof mr ms about www index info information personal world wide "
    "project projects curriculum vitae resume links publications new quick search contact news site map"
)

Marked = list[tuple[str, int, int]]  # a tag, and its start and end, counted in visible characters


def read_corpus(folder: Path) -> list[Example]:
    homepages = read_folder(folder / "homepages")
    sites = {
        row["file"]: row["site"]
        for row in map(orjson.loads, (folder / "homepages/labels.jsonl").read_bytes().splitlines())
    }
    others = [
        Example(page, name, sites.get(row.get("homepage_file"), row["file"]), is_homepage=False)
        for row in _rows(folder / "other-pages.jsonl.gz")
        for page in [_document(row)]
        for name in [Name.of(row["name"]) if row.get("name") else guessed_name(page)]
    ]
    twice = {example.document.url for example in homepages}
    return (
        homepages
        + others
        + read_tagged(folder)
        + [page for page in read_webkb(folder) if page.document.url not in twice]
    )


def read_webkb(folder: Path) -> list[Example]:
    documents = ((row, _document(row)) for row in _rows(folder / "webkb.jsonl.gz"))
    return [
        Example(page, guessed_name(page), row["site"], is_homepage=row["is_homepage"], is_name_guessed=True)
        for row, page in documents
    ]


def read_tagged(folder: Path) -> list[Example]:
    """Text with inline tags, such as [phduniv]...[/phduniv]."""
    return [_tagged(row["file"], row["text"]) for row in _rows(folder / "arnetminer-tagged.jsonl.gz")]


def read_spans(folder: Path) -> list[Example]:
    """Tokenised text without line breaks, in which degrees are not told apart."""
    found = []
    for row in _rows(folder / "arnetminer-spans.jsonl.gz"):
        text = row["text"]
        marked = [
            (_PARTS.get(s["type"], s["type"]), _visible(text[: s["start"]]), _visible(text[: s["end"]]))
            for s in row["spans"]
        ]
        for spaced, joined in (r" ([,.:;)])", r"\1"), (r"\( ", "("), (r" ([-/@']) ", r"\1"), (r"\+ (?=\d)", "+"):
            text = re.sub(spaced, joined, text)
        text = re.sub(r"(?<=\w\.) (?=[a-z]|[A-Z]\.|\d)", "", text)
        found.append(
            _annotated(row["file"], re.sub(r"(?<=[a-z]{3}\.) | (?=\* )", "<br>", html.escape(text)), marked, {})
        )
    return found


def guessed_name(document: Document) -> Name:
    """These data sets do not say whose a page is, so every page gets the first name-like words that it has."""
    for text in [document.metadata.title, *(line.text for line in document.lines[:12])]:
        tokens = tokens_of(text[:100], Name())
        words = [token.word.removesuffix("'s") for token in tokens]
        codes = "".join(
            "w" if word in _NO_NAMES else "Z" if token.word.endswith("'s") else token.code
            for word, token in zip(words, tokens, strict=True)
        )
        if found := re.search(r"(?<![CAFUVDo])(?:[CAL]{0,3}Z|[CA][CALR]{1,3}(?![CAFUVDnr]))", codes):
            return Name(
                tuple(part for word in words[found.start() : found.end()] for part in re.findall(r"[^\W\d]+", word))
            )
    return Name()


def _rows(path: Path) -> Iterator[Any]:
    with gzip.open(path) as file:
        yield from map(orjson.loads, file)


def _document(row: dict[str, str]) -> Document:
    return document_of(Page(row["url"], row["html"].encode()))


def _visible(text: str) -> int:
    return len(tidy(text).replace(" ", ""))


def _tagged(file: str, text: str) -> Example:
    markup, marked, opened, at, seen = [], [], {}, 0, 0
    labels: dict[str, list[str]] = {}
    for match in _MARKUP.finditer(text):
        seen += _visible(text[at : match.start()])
        markup += [html.escape(text[at : match.start()]), (match[3] or "").replace("<IMAGE", "<img").replace("\n", " ")]
        at, prop = match.end(), _PROPERTIES.get(match[2] or "")
        if prop and not match[1]:
            opened[prop] = seen, at
        elif prop and prop in opened:
            start, inside = opened.pop(prop)
            printed = text[inside : match.start()]
            marked.append((prop.rpartition("_")[2], start, seen))
            values = re.findall(r'src="([^"]*)"', printed) if prop == "photo" else [tidy(_MARKUP.sub("", printed))]
            labels.setdefault(prop, []).extend(values)
    return _annotated(file, "".join([*markup, html.escape(text[at:])]).replace("\n", "<br>"), marked, labels)


def _annotated(file: str, markup: str, marked: Marked, labels: dict[str, list[str]]) -> Example:
    document = document_of(Page("", markup.encode()))
    name = guessed_name(document)
    for prop, values in labels.items():
        if prop == "email":
            labels[prop] = [found for value in values for _, _, found in emails.addresses_in(value, name)]
        elif prop == "affiliation":  # one span holds a department and its university
            labels[prop] = [
                *values,
                *(part for value in values for part in re.findall(r"\w+ University|University of \w+", value)),
            ]
        elif prop.endswith("_date"):
            labels[prop] = list(map(year_of, values))
    unscored = {"homepage", *(prop for prop, values in labels.items() if not any(values))} if labels else PROPERTIES
    unscored = {*unscored, *({"interests"} - labels.keys())}  # not every annotator marked them
    example = Example(document, name, file, labels, frozenset(unscored), is_homepage=None)
    example.tags = _tags(example, marked)
    example.marked = [span for span in marked if span[0] in TAGS and span[1] < span[2]]
    return example


def offsets_of(example: Example) -> list[tuple[int, int]]:
    """Each token's start and end, counted in the page's visible characters."""
    reading, lines = example.tagged.reading, example.document.lines
    starts = [0, *accumulate(len(line.text) - line.text.count(" ") for line in lines)]
    found = []
    for token, number in zip(reading.tokens, reading.line_at, strict=True):
        edges = (0, 0) if token.code == "I" else (token.start, token.end)
        start, end = (starts[number] + edge - lines[number].text.count(" ", 0, edge) for edge in edges)
        found.append((start, end))
    return found


def _tags(example: Example, marked: Marked) -> list[str]:
    tags = []
    for token, (start, end) in zip(example.tagged.reading.tokens, offsets_of(example), strict=True):
        if token.code == "I":
            tags.append("photo" if token.text in example.labels.get("photo", ()) else OTHER)
        else:
            around = (tag for tag, left, right in marked if left < end and start < right and tag in ALLOWED[token.type])
            tags.append(next(around, OTHER))
    return tags
