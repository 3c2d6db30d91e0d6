"""A page with what the rules and the CRF make of its tokens."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from peerlode_core.arrays import Array
from peerlode_extractor.pages.crf import Crf
from peerlode_extractor.pages.document import Document
from peerlode_extractor.pages.features import columns_of
from peerlode_extractor.pages.mentions import Mention, mentions_of
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.tokens import TAGS

_EDGES = ",.(-:;/|&oaigt"


@dataclass(frozen=True)
class Tagged:
    reading: Reading
    mentions: list[Mention]
    marginals: Array = field(repr=False)  # token by tag

    @classmethod
    def by_rules(cls, document: Document, name: Name) -> Self:
        reading = Reading(document, name)
        return cls(reading, mentions_of(reading), np.zeros((len(reading.tokens), len(TAGS))))

    def by(self, crf: Crf) -> Self:
        return replace(self, marginals=crf.marginals(self.reading, columns_of(self.reading, self.mentions)))

    def probability(self, tag: str, span: Span) -> float:
        sums = self._sums[TAGS.index(tag)]
        return (sums[span.end] - sums[span.start]) / (span.end - span.start)

    def spans(self, tag: str, least: float = 0.4) -> list[Span]:
        """The runs of tokens that have the tag. Only an address goes on over a line break."""
        runs: list[Span] = []
        lines = self.reading.line_at
        for place in np.flatnonzero(self.marginals[:, TAGS.index(tag)] > least).tolist():
            goes_on = runs and runs[-1].end == place and lines[place] - lines[place - 1] <= (tag == "address")
            runs.append(Span(runs.pop().start if goes_on else place, place + 1))
        return list(dict.fromkeys(span for run in runs if (span := trimmed(self.reading, self._whole(run, tag)))))

    def _whole(self, span: Span, tag: str) -> Span:
        """With the rest of any name that it cuts through."""
        start, end = span
        for other in self.mentions if tag in ("address", "affiliation", "university") else ():
            if other.kind != "date" and other.span.start < span.end and span.start < other.span.end:
                start, end = min(start, other.span.start), max(end, other.span.end)
        return Span(start, end)

    @cached_property
    def declared(self) -> dict[str, str]:
        """What JSON-LD says of this person."""
        found: dict[str, str] = {}
        for person in self.reading.document.metadata.persons:
            if self.reading.name.named_in(person.get("name", "")) > 0.7:
                found = person | found
        return found

    @cached_property
    def summary(self) -> str:
        """The title and the description, in lower case."""
        metadata = self.reading.document.metadata
        return f"{metadata.title} {metadata.description} {' '.join(self.declared.values())}".lower()

    @cached_property
    def _sums(self) -> list[list[float]]:
        return list(np.vstack([np.zeros(len(TAGS)), self.marginals.cumsum(axis=0)]).T.tolist())


def trimmed(reading: Reading, span: Span) -> Span | None:
    """Without punctuation and small words at its ends, or a bracket that it does not close."""
    codes = re.sub(r"\([^)]*$", "", reading.codes[span.start : span.end]).rstrip(_EDGES)
    if "(" not in codes:
        codes = codes.rstrip(_EDGES + ")")
    if codes and reading.tokens[span.start].text == "The":
        return Span(span.start, span.start + len(codes))
    kept = codes.lstrip(_EDGES.replace("(", ")") if codes.endswith(")") else _EDGES + ")")
    return Span(span.start + len(codes) - len(kept), span.start + len(codes)) if kept else None
