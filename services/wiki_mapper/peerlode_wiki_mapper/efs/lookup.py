"""The pages that a phrase may mean, ranked, before its sentence is looked at."""

import math
from functools import lru_cache
from typing import NamedTuple

from peerlode_core.text import terms
from peerlode_wiki_mapper.efs.domain import Domain
from peerlode_wiki_mapper.efs.senses import Signatures, Vector, dot, identity, unit
from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.terms.spelling import is_generic, spelled
from peerlode_wiki_mapper.terms.tagging import is_english
from peerlode_wiki_mapper.wikipedia.graph import Graph
from peerlode_wiki_mapper.wikipedia.names import Kind, search_key

# How far a name vouches for its page. A sense is taken when that and its context's support reach 1.
PHRASE_TRUST = {Kind.TITLE: 1.2, Kind.CATEGORY: 1.1, Kind.REDIRECT: 1.0, Kind.INFLECTED: 0.8}
PHRASE_TRUST |= {Kind.QUALIFIED: 0.5, Kind.PROPER: 0.6, Kind.ACRONYM: 0.8}
WORD_TRUST = {Kind.TITLE: 0.5, Kind.CATEGORY: 0.5, Kind.REDIRECT: 0.25, Kind.QUALIFIED: 0.1, Kind.ACRONYM: 0.55}
TECHNICAL = 0.35  # more for a word with one sense that everyday English lacks, or that names a category of the corpus
SHORTEST_TECHNICAL_WORD = 7  # shorter ones, such as "text" and "signal", mean too many things
SHORT_ACRONYM = {2: 0.35, 3: 0.1}  # less, by length
CORPUS_WEIGHT = 2.5
MOST_WEIGHED, MOST_SENSES = 24, 8
LONGEST_SEARCH = 4  # words


class Sense(NamedTuple):
    node: int
    trust: float  # with the corpus's support
    is_plain: bool  # the name alone is enough
    signature: Vector  # without the phrase's own words, which suit every sense alike
    qualifier: list[str]  # the stems of "operating system" in "Kernel (operating system)"


class Lookup:
    def __init__(self, graph: Graph, signatures: Signatures, cvalues: CValues, domain: Domain) -> None:
        self._graph, self._signatures, self._cvalues, self._domain = graph, signatures, cvalues, domain
        self._weighed = lru_cache(1 << 17)(self._weigh)

    def senses(self, key: str, in_capitals: bool) -> list[Sense]:
        """Only words and Wikipedia's own names are remembered, never a manuscript's other phrases."""
        spaces, has_name = key.count(" "), self._graph.has_name
        if not spaces or has_name(key) or (spaces < LONGEST_SEARCH and has_name(search_key(key))):
            return self._weighed(key, in_capitals)
        return []

    def _weigh(self, key: str, in_capitals: bool) -> list[Sense]:
        if " " not in key:
            trusted = self._word(key, in_capitals)
        elif named := self._graph.senses(key):
            trusted = {node: PHRASE_TRUST[kind] for node, kind in _exact(named)}
        else:
            trusted = self._search(key)
        if not trusted or is_generic(key):
            return []
        own, senses = terms(key), []
        for node, trust in trusted.items():
            signature = unit({word: weight for word, weight in self._signatures.of(node).items() if word not in own})
            support = CORPUS_WEIGHT * dot(signature, self._domain.words)
            qualifier = terms(self._graph.title(node).partition(" (")[2])
            senses.append(Sense(node, trust + support, trust >= 1, signature, qualifier))
        return sorted(senses, key=lambda sense: -sense.trust)[:MOST_SENSES]

    def _search(self, key: str) -> dict[int, float]:
        """Ranked search. A longer title is trusted as far as the corpus uses the phrase as a part of that title."""
        graph, trust = self._graph, PHRASE_TRUST[Kind.INFLECTED]
        found = graph.senses(search_key(key))
        if whole := [node for node, kind in found if kind is Kind.INFLECTED]:
            return dict.fromkeys([node for node in whole if not graph.is_category[node]] or whole, trust)
        keys = {node: " ".join(map(spelled, graph.title(node).split())) for node, _ in found}
        shares = {node: self._cvalues.frequency(keys[node]) / (self._cvalues.frequency(key) + 1) for node in keys}
        return {node: trust * min(share, 1) for node, share in shares.items() if share >= 0.5}

    def _word(self, key: str, in_capitals: bool) -> dict[int, float]:
        named, is_coined = self._graph.senses(key), not is_english(key)
        found = [(node, kind) for node, kind in _exact(named) if is_coined or (kind is Kind.ACRONYM) == in_capitals]
        trusted = {node: WORD_TRUST.get(kind, 0) for node, kind in found}  # "SMART" is not "smart"
        if len(trusted) == 1 and found[-1][1] is not Kind.QUALIFIED and len(key) > 3:
            is_home = any(identity(node) in self._domain.words for node, kind in named if kind is Kind.CATEGORY)
            trusted[found[0][0]] += TECHNICAL * (is_coined or (is_home and len(key) >= SHORTEST_TECHNICAL_WORD))
        for node, uses in self._domain.acronyms.get(key, ()) if in_capitals or is_coined else ():
            trusted[node] = min(trusted.get(node, 0) + 0.15 * math.log(uses), 0.95)
        return {node: trust - SHORT_ACRONYM.get(len(key), 0) for node, trust in trusted.items() if len(key) > 1}


def _exact(found: list[tuple[int, Kind]]) -> list[tuple[int, Kind]]:
    """A page, its category and a redirect of the same name are one subject, so only the most exact is kept.

    The most exact come last, so that they win in a dictionary.
    """
    best = min((kind for _, kind in found), default=None)
    return sorted((sense for sense in found if sense[1] is best or sense[1] >= Kind.QUALIFIED), key=lambda s: -s[1])[
        -MOST_WEIGHED:
    ]
