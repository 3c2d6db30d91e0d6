"""A source's record, the handles that others may know it by, and how far each source is trusted."""

import re
from dataclasses import dataclass, field
from hashlib import blake2b

from anyascii import anyascii

from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.text import terms

NATIVE = "native"
# Whose fields a merged paper prefers: the user's own files, then what people curate. "" stands for any other source.
PRECEDENCE = NATIVE, "dblp", "pubmed", "crossref", "wos", "scopus", "openalex", "", "arxiv"
ORCID = "orcid"  # each of its records is one author's own entry for a paper, and may name nobody else

_GENERIC_WORDS = """
    abstracts acknowledgements acknowledgments addendum address afterword announcements author board book calendar call
    chair chief closing column commentary comments committee concluding conclusion conference contents contributors
    corner correction correspondence corrigendum cover discussion editor editorial erratum foreword front general guest
    index introduction invited issue keynote letter matter memoriam message news note obituary opening overview panel
    papers preface president proceedings program programme remarks reply report response retraction review reviewers
    section session special summary table talk untitled volume welcome workshop
"""
_GENERIC = frozenset(terms(_GENERIC_WORDS))
_LONGEST_GENERIC = 70  # characters
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) not in "+#")
_DOI = re.compile(r"10\.[0-9.]+/.")
_ARXIV_DOI = "10.48550/arxiv."

SourceKey = tuple[str, str]  # a source, and one of its ids


@dataclass(slots=True, eq=False)
class Sourced:
    id: int
    source: str
    key: str
    record: Record
    imports: frozenset[int]  # that listed it
    paper: int = 0
    first_paper: int = 0  # the id that its paper takes again if a merge comes apart
    ids: set[SourceKey] = field(init=False)
    title: bytes = field(init=False)
    handles: set[int] = field(init=False)

    def __post_init__(self) -> None:
        record = self.record
        self.ids = {canonical(other.source, other.value) for other in record.other_ids}
        if _DOI.match(record.doi):
            self.ids.add(canonical("doi", record.doi))
        if self.has_lasting_id:
            self.ids.add(canonical(self.source, record.id))
        self.title = anyascii(record.title).lower().encode().translate(None, _PUNCTUATION)
        self.handles = {_handle(*key) for key in self.ids}
        if record.id and not self.has_lasting_id:
            self.handles.update(_handle(f"{self.source} {job}", record.id) for job in self.imports)
        if record.year and record.authors and self.title:
            self.handles.add(_handle(str(record.year), self.title.decode()))

    @property
    def has_lasting_id(self) -> bool:
        """Otherwise its id, such as a BibTeX key, counts only inside its file."""
        return self.key == self.record.id

    @property
    def rank(self) -> tuple[int, str, str]:
        return PRECEDENCE.index(self.source if self.source in PRECEDENCE else ""), self.source, self.key

    def cited_handles(self) -> set[int]:
        own = self.source if self.has_lasting_id else f"{self.source} {max(self.imports)}"
        cited = {handle(other.source, other.value) for other in self.record.outside_references}
        for value in self.record.references:
            cited.add(handle(own, value))
            cited.add(handle("doi" if _DOI.match(value) else self.source, value))
        return cited


def canonical(source: str, value: str) -> SourceKey:
    """Crossref's ids are DOIs, an arXiv DOI is an arXiv id, and an arXiv id's version does not count."""
    if source in ("doi", "crossref"):
        value = value.lower()
        return ("arxiv", value.removeprefix(_ARXIV_DOI)) if value.startswith(_ARXIV_DOI) else ("doi", value)
    return source, re.sub(r"v[0-9]+$", "", value.lower()) if source == "arxiv" else value


def handle(source: str, value: str) -> int:
    return _handle(*canonical(source, value))


def guesses_authors(source: str) -> bool:
    """Whether an algorithm made its author ids. A spreadsheet's come from a publisher's."""
    return source in ("openalex", "scopus", "mag", "aminer") or source.startswith("sheet-")


def is_generic(title: str) -> bool:
    """Such as "Editorial" or "Message from the Chairs", which one author may write many times in a year."""
    return len(title) <= _LONGEST_GENERIC and all(word in _GENERIC or word.isdigit() for word in terms(title))


def _handle(kind: str, value: str) -> int:
    return int.from_bytes(blake2b(f"{kind}\n{value}".encode(), digest_size=8).digest(), signed=True)
