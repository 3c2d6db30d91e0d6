"""The pages that a phrase may mean, ranked, before its sentence is looked at."""

import math
from typing import NamedTuple

from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.domain import Domain
from peerlode_wiki_mapper.efs.senses import Signatures, Vector, dot
from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.spelling import is_generic, spelled
from peerlode_wiki_mapper.terms.tagging import is_english
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.names import Kind, search_key

# How far a name vouches for its page. A sense is taken when that and its context's support reach 1.
PHRASE_TRUST = {Kind.TITLE: 1.2, Kind.CATEGORY: 1.1, Kind.REDIRECT: 1.0, Kind.INFLECTED: 0.8}
PHRASE_TRUST |= {Kind.QUALIFIED: 0.5, Kind.PROPER: 0.6, Kind.ACRONYM: 0.8}
WORD_TRUST = {Kind.TITLE: 0.45, Kind.CATEGORY: 0.45, Kind.REDIRECT: 0.2, Kind.QUALIFIED: 0.1, Kind.ACRONYM: 0.4}
COINED = 0.3  # more for a word that everyday English lacks, such as "WordNet" or "beamforming"
CORPUS_WEIGHT = 2.5
MOST_SENSES = 8


class Sense(NamedTuple):
    node: int
    trust: float  # with the corpus's support
    is_plain: bool  # the name alone is enough
    signature: Vector  # without the phrase's own words, which suit every sense alike


class Lookup:
    def __init__(self, graph: Graph, signatures: Signatures, cvalues: CValues, domain: Domain) -> None:
        self._graph, self._signatures, self._cvalues, self._domain = graph, signatures, cvalues, domain

    def senses(self, key: str, in_capitals: bool) -> list[Sense]:
        named = self._phrase(key) if " " in key else self._word(key, in_capitals)
        if not named or is_generic(key):
            return []
        own, senses = terms(key), []
        for node, trust in dict(sorted(named, key=lambda sense: sense[1])).items():
            signature = {word: weight for word, weight in self._signatures.of(node).items() if word not in own}
            senses.append(
                Sense(node, trust + CORPUS_WEIGHT * dot(signature, self._domain.words), trust >= 1, signature)
            )
        return sorted(senses, key=lambda sense: -sense.trust)[:MOST_SENSES]

    def _named(self, key: str) -> list[tuple[int, Kind]]:
        """A page, its category and a redirect of the same name are one subject, so only the most exact is kept."""
        found = self._graph.senses(key)
        exact = min((kind for _, kind in found), default=None)
        return [(node, kind) for node, kind in found if kind is exact or kind >= Kind.QUALIFIED]

    def _phrase(self, key: str) -> list[tuple[int, float]]:
        return [(node, PHRASE_TRUST[kind]) for node, kind in self._named(key)] or self._search(key)

    def _search(self, key: str) -> list[tuple[int, float]]:
        """Ranked search. A longer title is trusted as far as the corpus uses the phrase as a part of that title."""
        found = self._graph.senses(search_key(key))
        if whole := [node for node, kind in found if kind is Kind.INFLECTED]:
            pages = [node for node in whole if not self._graph.is_category[node]]
            return [(node, PHRASE_TRUST[Kind.INFLECTED]) for node in pages or whole]
        uses = {
            node: self._cvalues.frequency(" ".join(map(spelled, self._graph.title(node).split()))) for node, _ in found
        }
        shares = {node: min(count / (self._cvalues.frequency(key) + 1), 1) for node, count in uses.items()}
        return [(node, PHRASE_TRUST[Kind.INFLECTED] * share) for node, share in shares.items() if share >= 0.5]

    def _word(self, key: str, in_capitals: bool) -> list[tuple[int, float]]:
        found, is_coined = self._named(key), not is_english(key)
        if not is_coined:  # "SMART" is not "smart"
            found = [(node, kind) for node, kind in found if (kind is Kind.ACRONYM) == in_capitals]
        senses = [
            (node, WORD_TRUST.get(kind, 0) + COINED * (is_coined and kind is not Kind.QUALIFIED))
            for node, kind in found
        ]
        if in_capitals or is_coined:
            senses += [
                (node, min(0.1 * math.log(uses) + 0.3, 0.9)) for node, uses in self._domain.acronyms.get(key, ())
            ]
        return [(node, trust - 0.4 * (len(key) < 3)) for node, trust in senses if len(key) > 1]
