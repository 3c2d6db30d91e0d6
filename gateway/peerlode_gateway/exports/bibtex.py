"""Papers as BibTeX in UTF-8, in which every title and name is text, and never a command."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from anyascii import anyascii

from peerlode_core import ids
from peerlode_core.database import batches
from peerlode_core.stubs.disambiguator.v1.network_pb2 import Paper

# BibTeX counts even escaped braces, so they are spelt out.
_SPELT = {"\\": "backslash", "{": "braceleft", "}": "braceright", "^": "asciicircum", "~": "asciitilde"}
_SPELT |= {"<": "less", ">": "greater", "`": "asciigrave"}
_ESCAPES = str.maketrans(
    {sign: f"\\text{name}{{}}" for sign, name in _SPELT.items()} | {sign: f"\\{sign}" for sign in "#$%&_"}
)
_LIGATURE = re.compile(r"([-',])(?=\1)")
_BLANK = re.compile(r"[\s\x00-\x1f\x7f]+")
_SUFFIX = re.compile(r"([^,]+) ([^\s,]+),? (Jr\.?|Sr\.?|II|III|IV)")
# No source's type of publication is kept, so it is told from the venue's name. A bare acronym is most often a meeting.
_MEETING = re.compile(r"(?i:proc\.|proceedings|conference|workshop|symposium|congress|meeting)|^[A-Z][^ ]*[A-Z]$")
_JOURNAL = re.compile(r"(?i)journal|transactions|proceedings of the (national academy|royal society|ieee$)")


def write(papers: Iterable[Paper]) -> Iterator[bytes]:
    for batch in batches(papers, 500):
        yield "".join(map(_entry, batch)).encode()


def _entry(paper: Paper) -> str:
    is_meeting = _MEETING.search(paper.venue) and not _JOURNAL.search(paper.venue)
    kind = "inproceedings" if is_meeting else "article" if paper.venue else "misc"
    other_ids = {key.source: key.value for key in paper.source_ids}
    fields = {
        "author": " and ".join(_name(author.name) for author in paper.authors),
        "title": " ".join(map(_kept_in_case, _text(paper.title).split())),
        "booktitle" if is_meeting else "journal": _text(paper.venue),
        "year": str(paper.year or ""),
        "doi": _verbatim(paper.doi),
        "eprint": _verbatim(other_ids.get("arxiv", "")),
        "archiveprefix": "arXiv" * ("arxiv" in other_ids),
        "pmid": _verbatim(other_ids.get("pubmed", "")),
        "abstract": _text(paper.abstract),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{_key(paper)},\n{lines}}}\n\n"


def _key(paper: Paper) -> str:
    """The same in every export, and no other paper's: lin2019coral-17."""
    names = re.findall("[a-z]+", anyascii(paper.authors[0].name if paper.authors else "").lower())
    words = re.findall("[a-z]{4,20}", anyascii(paper.title[:200]).lower())
    return f"{''.join(names[-1:]) or 'paper'}{paper.year or ''}{''.join(words[:1])}-{ids.PAPER.parse(paper.id)}"


def _text(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", _BLANK.sub(" ", text).strip().translate(_ESCAPES))


def _kept_in_case(word: str) -> str:
    """Styles lower a title's case, which must spare "BERT"."""
    has_inner_capital = any(part[1:] != part[1:].lower() for part in word.split("-"))
    return f"{{{{{word}}}}}" if has_inner_capital and word[0] == "\\" else f"{{{word}}}" if has_inner_capital else word


def _name(name: str) -> str:
    text = _text(name)
    is_one_name = not {"and", "others"} & set(text.lower().split())
    if is_one_name and (found := _SUFFIX.fullmatch(text)):
        return f"{found[2]}, {found[3]}, {found[1]}"
    return text if is_one_name and "," not in text else f"{{{text}}}"


def _verbatim(identifier: str) -> str:
    return re.sub(r"[\\{}\s\x00-\x1f]", lambda found: quote(found[0]), identifier)
