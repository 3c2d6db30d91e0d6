"""The clues of many mentions, as one sparse matrix."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from peerlode_core.arrays import Array
from peerlode_disambiguator.identity import clues
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.mentions import Mention


@dataclass(frozen=True)
class Evidence:
    matrix: csr_array  # [mention, code], 1 where the mention has the clue
    weights: Array  # [code]
    channels: Array  # [code]
    years: Array  # [mention], 0 if unknown
    team_sizes: Array
    ids: Array

    @classmethod
    def of(cls, mentions: Sequence[Mention], frequencies: clues.Frequencies, commonness: Commonness) -> Self:
        citations = _self_citations(mentions)
        own_names = {name: clues.name_codes(name, commonness) for name in {mention.name for mention in mentions}}
        own = np.array([own_names[mention.name] for mention in mentions], np.uint32)
        extra = [clues.affiliation_codes(m.affiliation) + citations.get(m.id, []) for m in mentions]
        numbers = np.arange(len(mentions), dtype=np.int32)
        rows = np.repeat(numbers, [len(mention.paper.codes) for mention in mentions])
        codes = np.concatenate([mention.paper.codes for mention in mentions])
        others = (codes != own[rows, 0]) & (codes != own[rows, 1])
        rows = np.concatenate((rows[others], np.repeat(numbers, list(map(len, extra)))))
        codes = np.concatenate((codes[others], np.array([code for listed in extra for code in listed], np.uint32)))
        ordered = np.sort(codes)
        distinct = ordered[np.diff(ordered, prepend=np.uint32(0xFFFFFFFF)) != 0]
        cells = rows, np.searchsorted(distinct, codes).astype(np.int32)
        return cls(
            csr_array((np.ones(len(rows), np.float32), cells), shape=(len(mentions), len(distinct))),
            frequencies.weights(distinct),
            clues.channels(distinct).astype(np.uint8),
            np.array([mention.paper.year for mention in mentions], np.float32),
            np.array([mention.paper.team_size for mention in mentions], np.float32),
            np.array([mention.id for mention in mentions]),
        )


def _self_citations(mentions: Sequence[Mention]) -> dict[int, list[int]]:
    """Codes shared by a paper and those that cite it under the same family name and initial."""
    if not any(mention.paper.cites for mention in mentions):
        return {}
    authors = {(m.paper.id, m.name.first[:1], m.name.last): m.id for m in mentions}
    found: dict[int, set[int]] = defaultdict(set)
    for mention in mentions:
        for paper in mention.paper.cites:
            if (cited := authors.get((paper, mention.name.first[:1], mention.name.last))) is not None:
                found[cited].update(clues.citation_codes(paper))
                found[mention.id].update(clues.citation_codes(paper))
    return {mention: sorted(codes) for mention, codes in found.items()}
