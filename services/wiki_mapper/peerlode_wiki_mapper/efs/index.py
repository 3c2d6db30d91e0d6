"""The expertise index: from the three levels of Wikipedia elements, and from terms and words, to papers and people."""

import zlib
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from peerlode_core.arrays import Array
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.postings import Postings
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.wikipedia.graph import Graph


class Paper(NamedTuple):
    id: int
    title: str  # empty for a paper that is no more
    authors: Iterable[int]


def word_number(stem: str) -> int:
    return zlib.crc32(stem.encode()) >> 1


@dataclass(frozen=True)
class ExpertiseIndex:
    """It holds numbers only. The two category levels lead to places in `pages.keys`, and so to papers."""

    words: Postings
    terms: Postings
    pages: Postings
    categories: Postings
    neighbours: Postings
    authors: Postings  # of a paper
    written: Postings  # a person's papers
    wording: Postings  # a paper's words
    mapped: Postings  # a paper's pages

    @classmethod
    def empty(cls) -> Self:
        return cls(*(Postings.of([], []) for _ in fields(cls)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(*(Postings.named(field.name, arrays) for field in fields(cls)))

    def arrays(self) -> dict[str, Array]:
        return {k: v for field in fields(self) for k, v in getattr(self, field.name).arrays(field.name).items()}

    @property
    def papers(self) -> int:
        return len(self.wording.keys)

    @property
    def paper_bound(self) -> int:
        """Above every paper's id."""
        return 1 + max(int(keys[-1]) if len(keys) else 0 for keys in (self.wording.keys, self.authors.keys))

    def rarity(self, counts: Array) -> Array:
        return np.asarray(np.log(1 + (self.papers + 1) / (counts + 0.5)))

    def changed(self, papers: Iterable[Paper], reader: Reader) -> Self:
        """With these papers added, replaced or removed."""
        ids, columns = array("q"), [(array("q"), array("i")) for _ in range(4)]
        for paper in papers:
            ids.append(paper.id)
            reading = reader.read(paper.title)
            found = map(word_number, reading.words), map(number, reading.terms), dict(reading.pages), paper.authors
            for (keys, owners), features in zip(columns, found, strict=True):
                if reading.words:
                    keys.extend(distinct := set(features))
                    owners.extend([paper.id] * len(distinct))

        def merged(old: Postings, keys: "array[int]", owners: "array[int]") -> Postings:
            old_keys, old_owners = old.pairs()
            kept = ~np.isin(old_owners, ids)
            return Postings.of(np.concatenate([old_keys[kept], keys]), np.concatenate([old_owners[kept], owners]))

        earlier = self.words, self.terms, self.pages, self.written
        words, terms, pages, written = (merged(old, *new) for old, new in zip(earlier, columns, strict=True))
        authors, wording, mapped = (Postings.of(*postings.pairs()[::-1]) for postings in (written, words, pages))
        return type(self)(words, terms, pages, *_levels(pages, reader.graph), authors, written, wording, mapped)


def _levels(pages: Postings, graph: Graph | None) -> tuple[Postings, Postings]:
    if not graph:
        return Postings.of([], []), Postings.of([], [])
    return Postings.of(*graph.categories(pages.keys)[::-1]), Postings.of(*graph.neighbourhood(pages.keys)[::-1])
