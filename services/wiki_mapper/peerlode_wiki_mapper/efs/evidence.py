"""Why an expert matches: the concepts in their best titles that the proposal shares, or is related to."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.concepts import Concept, concepts_of
from peerlode_wiki_mapper.efs.index import ExpertiseIndex
from peerlode_wiki_mapper.efs.matching import Weights, page_scores
from peerlode_wiki_mapper.efs.reading import Phrase, Reader, Reading

PAPERS_READ, CONCEPTS_SHOWN = 5, 3


class Matcher:
    def __init__(self, index: ExpertiseIndex, reader: Reader, proposal: Reading) -> None:
        self._index, self._words, self._phrases = index, set(proposal.words), cache(reader.phrases)
        self._pages: set[int] = set()
        if reader.graph and proposal.pages:
            nodes = np.unique([node for node, _ in proposal.pages])
            scores = page_scores(index, reader.graph, nodes, np.ones(len(nodes)), Weights(neighbour=0))
            self._pages = set(index.pages.keys[scores > 0].tolist())

    def concepts(self, titles: Sequence[str]) -> list[Concept]:
        matching = (list(filter(self._matches, self._phrases(title))) for title in titles)
        return concepts_of(matching, self._index)[:CONCEPTS_SHOWN]

    def _matches(self, phrase: Phrase) -> bool:
        return phrase.node in self._pages or not self._words.isdisjoint(terms(phrase.key))
