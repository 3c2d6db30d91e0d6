"""BibTeX and BibLaTeX, a block at a time, so that a broken entry never costs its neighbours."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from peerlode_extractor.entries import LONGEST_RECORD, BadRecordError, Entry, Fault, Lines

NAME = "BibTeX"
SOURCE = "bibtex"
IDS_ARE_LOCAL = True

_VENUES = "journal", "journaltitle", "booktitle", "eventtitle", "school", "institution"
_READ = "title", "author", "abstract", "year", "date", "doi", *_VENUES
_RUNS_ON = re.compile(rf"""(?:[}}"]|^\w+\s)\s*\b(?:{"|".join(_READ)})\s*=""", re.IGNORECASE)
_BLOCK = re.compile(r"\s*@\s*[A-Za-z]+\s*[{(]")
_DELIMITER = re.compile(r'\\.|[{}"#]')
_LONGEST_LATEX = 1_000_000
_BROKEN = "broken BibTeX: a brace, a quote or a comma is missing"

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # what it logs is reported as faults
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
_macros = get_default_latex_context_db()
_macros.add_context_category("logos", [MacroTextSpec(logo, logo) for logo in ("TeX", "LaTeX", "BibTeX")], prepend=True)
_latex = LatexNodes2Text(_macros)


def recognises(line: str) -> bool:
    return _BLOCK.match(line) is not None


def read(lines: Lines) -> Iterator[Entry | Fault]:
    strings: dict[str, str] = {}
    for first, text in _blocks(lines):
        for block in parse_string(text, parse_stack=[]).blocks:
            line = first + (block.start_line or 0)
            if isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
                block = block.ignore_error_block or block
            try:
                if isinstance(block, model.String):
                    strings[block.key.lower()] = _expand(block.value, strings)
                elif isinstance(block, model.Entry):
                    yield Entry(line, _fields(block, strings))
                elif isinstance(block, model.ParsingFailedBlock):
                    yield Fault(line, _BROKEN)
            except BadRecordError as error:
                yield Fault(line, str(error))
            except RecursionError:
                yield Fault(line, "braces are nested too deeply")


def _blocks(lines: Lines) -> Iterator[tuple[int, str]]:
    first, held, size = 1, list[str](), 0
    for number, line in lines:
        if recognises(line) or size > LONGEST_RECORD:
            yield first, "".join(held)
            first, held, size = number, [], 0
        held.append("\n" if _is_comment(line) else line)
        size += len(line)
    yield first, "".join(held)


def _is_comment(line: str) -> bool:
    """A line that starts with % may also be the middle of an abstract."""
    return line.lstrip().startswith("%") and (line.count("{") >= line.count("}") or line.strip("% \t\n") == "}")


def _fields(entry: model.Entry, strings: dict[str, str]) -> dict[str, Any]:
    raw = {field.key.lower(): field.value for field in reversed(entry.fields)}
    # The parser takes stray text for part of the next field's name, and a field after a lost comma for part of a value.
    if any(re.search(r"[^\w.:+/-]", key) and key.endswith(_READ) for key in raw):
        raise BadRecordError("broken BibTeX: there is stray text between two fields")
    if any(_RUNS_ON.search(value) for value in raw.values()):
        raise BadRecordError(_BROKEN)

    def latex(*keys: str) -> str:
        return next(filter(None, (_expand(raw[key], strings) for key in keys if key in raw)), "")

    names = split_multiple_persons_names(" ".join(latex("author").split()))
    return {
        "id": entry.key,
        "title": _text(latex("title")),
        "abstract": _text(latex("abstract")),
        "year": _text(latex("year", "date")),
        "venue": _text(latex(*_VENUES)),
        "doi": re.sub(r"[\\{}]", "", latex("doi")),
        "authors": [_name(name) for name in names if name.lower() != "others"],
    }


def _expand(value: str, strings: dict[str, str]) -> str:
    """A field's value: quoted text, braced text and @string names, joined by #."""
    pieces, start, depth, quoted = [], 0, 0, False
    for mark in _DELIMITER.finditer(value) if "#" in value else ():
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not quoted:
            pieces.append(value[start : mark.start()].strip())
            start = mark.end()
    pieces.append(value[start:].strip())
    texts = [piece[1:-1] if piece.startswith(("{", '"')) else strings.get(piece.lower(), piece) for piece in pieces]
    if sum(map(len, texts)) > _LONGEST_LATEX:
        raise BadRecordError(f"a field is longer than {_LONGEST_LATEX:,} characters")
    return "".join(texts)


@lru_cache(maxsize=1 << 14)
def _name(latex: str) -> str:
    if "," not in latex:
        return _text(latex)
    parts = parse_single_name_into_parts(latex, strict=False)
    return _text(" ".join(parts.first + parts.von + parts.last + parts.jr))


def _text(latex: str) -> str:
    if not re.search(r"[\\$~`]|--|''", latex):
        return latex.replace("{", "").replace("}", "")
    # Exports leave %, & and a lone $ bare and mean them literally, where LaTeX would drop text.
    bare = r"(?<!\\)[%&$]" if len(re.findall(r"(?<!\\)\$", latex)) % 2 else r"(?<!\\)[%&]"
    try:
        return str(_latex.latex_to_text(re.sub(bare, r"\\\g<0>", latex)))
    except (LookupError, TypeError, AttributeError, ValueError):  # pylatexenc, on a macro without its arguments
        return re.sub(r"[\\{}]", "", latex)
