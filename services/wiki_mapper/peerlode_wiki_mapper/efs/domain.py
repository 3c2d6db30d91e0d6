"""What a corpus is about, which decides between senses where a title alone is too short to."""

from collections import Counter
from typing import NamedTuple, Self

import numpy as np

from peerlode_wiki_mapper.efs.senses import Signatures, Vector, summed, unit
from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.spelling import initials
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.names import KIND_BITS, Kind

MOST_PAGES, MOST_WORDS = 2000, 4000
LEAST_USES = 3  # of a name, before its initials are taken to stand for it


class Domain(NamedTuple):
    words: Vector
    acronyms: dict[str, list[tuple[int, int]]]  # by initials: the pages that the corpus names, and how often

    @classmethod
    def of(cls, graph: Graph, cvalues: CValues) -> Self:
        """From the corpus's repeated terms that are plainly a page's name."""
        which, named = graph.names.under(cvalues.numbers)
        kinds = named % (1 << KIND_BITS)
        plain = np.argsort(kinds, kind="stable")[: np.count_nonzero(kinds <= Kind.REDIRECT)]
        plain = plain[np.unique(which[plain], return_index=True)[1]]
        uses = Counter[int]()
        for node, count in zip(named[plain] >> KIND_BITS, cvalues.frequencies[which[plain]], strict=True):
            uses[int(node)] += int(count)
        signatures, commonest = Signatures(graph), uses.most_common(MOST_PAGES)
        acronyms: dict[str, list[tuple[int, int]]] = {}
        for node, count in commonest:
            if count >= LEAST_USES and len(short := initials(graph.title(node))) > 1:
                acronyms.setdefault(short, []).append((node, count))
        # Roots, so that a corpus's lesser subjects count beside its main one.
        words = summed((signatures.of(node), count**0.5) for node, count in commonest)
        return cls(unit({word: weight**0.5 for word, weight in words.items()}, MOST_WORDS), acronyms)
